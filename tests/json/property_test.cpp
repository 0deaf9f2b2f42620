#include <bit>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include "support/everything.hpp"
#include "support/json.hpp"

namespace property_test {

namespace ks = keepsake;
using namespace everything;

class generator {
public:
    explicit generator(unsigned seed) : engine_(seed) {}

    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(engine_() % bound); }

    /// Every length of number is as likely as another.
    template <class T> T number() { return static_cast<T>((engine_() >> below(64)) * (below(2) == 0 ? 1 : ~0ULL)); }

    template <class F> F real() {
        using bits = ks::detail::float_bits<F>;
        if (below(2) == 0) return static_cast<F>(number<std::int16_t>()) / static_cast<F>(1 + below(1000));
        const auto pattern = static_cast<typename bits::type>(engine_());
        const bool normal = bits::is_finite(pattern) && (pattern & bits::infinity) != 0;
        return normal ? std::bit_cast<F>(pattern) : F{};
    }

    std::string text() {
        static constexpr std::array pieces{"a",  "keys",  "some longer words ", "\"", "\\", "\n", "\x01", "é", "扉",
                                           "🔥", "\u2028"};
        std::string out;
        for (std::size_t n = below(below(4) == 0 ? 30 : 4); n > 0; --n)
            out += pieces[below(below(2) == 0 ? 3 : pieces.size())];
        return out;
    }

    Node node(int depth) {
        Node made{number<int>(), {}};
        for (std::size_t n = depth > 0 ? below(3) : 0; n > 0; --n) made.children.push_back(node(depth - 1));
        return made;
    }

    All all() {
        All a;
        a.flag = below(2) == 0;
        a.tiny = number<std::int8_t>();
        a.small = number<std::uint16_t>();
        a.large = number<std::int64_t>();
        a.seed = number<std::uint64_t>();
        a.single = real<float>();
        a.precise = real<double>();
        a.letter = number<char>();
        a.text = text();
        a.mood = mood();
        a.elements = static_cast<Element>(below(2) == 0 ? below(4) : below(256));
        a.cell = {number<std::int16_t>(), number<std::int16_t>()};
        a.tuple = {number<int>(), text()};
        if (below(3) == 0) a.loose = number<int>();
        if (below(3) == 0) a.loose = text();
        a.bits = below(32);
        a.time += std::chrono::milliseconds(number<std::int64_t>() % 60'000'000'000'000);
        a.tree = node(2);
        for (std::size_t n = below(4); n > 0; --n) add_elements(a);
        return a;
    }

    std::string mutate(std::string json) {
        static constexpr std::array tokens{"\"",   ",",    ":",  "{", "}",   "[",  "]",    " ",
                                           "\n",   "0",    "-",  ".", "e",   "1",  "\\",   "null",
                                           "true", "\xC3", "\t", "|", "1e2", "00", "\"\"", "A"};
        for (std::size_t n = 1 + below(2); n > 0 && !json.empty(); --n) {
            const std::size_t at = below(json.size());
            switch (below(6)) {
                case 0: json.erase(at, 1); break;
                case 1: json.insert(at, tokens[below(tokens.size())]); break;
                case 2: json.replace(at, 1, tokens[below(tokens.size())]); break;
                case 3: json.insert(at, json.substr(below(json.size()), below(20))); break;
                case 4: json[at] = static_cast<char>(json[at] ^ (1 << below(8))); break;
                default: json.erase(at, json.find(',', at + 1) - at); break;
            }
        }
        return json;
    }

private:
    Mood mood() { return static_cast<Mood>(static_cast<int>(below(6)) - 3); }

    void add_elements(All& a) {
        const Potion potion{text(), real<float>()};
        a.switches.push_back(below(2) == 0);
        a.queue.push_back(below(2) == 0 ? std::nullopt : std::optional(number<int>()));
        a.seen.insert(text());
        a.lists[text()].push_back(number<int>());
        a.by_number[number<int>()] = mood();
        a.entries[mood()] = true;
        a.parallel[number<int>()] = text();
        a.potions[potion.name] = potion;
        a.items.push_back(below(2) == 0 ? Item(potion) : Item(Sword{number<int>()}));
        a.blob.push_back(std::byte{number<std::uint8_t>()});
    }

    std::mt19937_64 engine_;
};

ks::write_options style(int round) {
    ks::write_options options{.pretty = round % 2 == 1, .dialect = static_cast<ks::dialect>(round / 2 % 3)};
    if (round % 5 == 0) options.enums = static_cast<ks::enum_style>(round / 5 % 2);
    return options;
}

TEST_CASE("what is written reads back equal, on both paths, in every dialect") {
    generator make(1);
    for (int round = 0; round < 600; ++round) {
        const All original = make.all();
        const auto text = ks::to_json(original, style(round));
        REQUIRE(text);
        INFO(*text);
        CHECK(text.warnings().empty());
        const auto read = support::read_unpredicted<All>(*text);
        REQUIRE(read);
        CHECK(read.warnings().empty());
        CHECK(*read == original);
        CHECK(*ks::from_json<All>(*text) == original);
        CHECK(*ks::to_json(*ks::from_json<ks::value>(*text), style(round)) == *text);
    }
}

TEST_CASE("the predicted pass takes what the writer writes") {
    generator make(2);
    for (int round = 0; round < 100; ++round) {
        All original = make.all();
        original.elements = static_cast<Element>(round % 4);
        const std::string text = *ks::to_json(original, {.pretty = round % 2 == 1});
        INFO(text);
        CHECK(support::read_predicted<All>(text) == original);
    }
}

TEST_CASE("on mutated text the predicted pass accepts nothing that the reader refuses, and gives the same value") {
    generator make(3);
    int predicted_count = 0;
    int refused_count = 0;
    for (int round = 0; round < 120; ++round) {
        const std::string clean = *ks::to_json(make.all(), style(round));
        for (int i = 0; i < 40; ++i) {
            const std::string text = make.mutate(clean);
            const auto predicted = support::read_predicted<All>(text);
            const auto read = support::read_unpredicted<All>(text);
            INFO(ks::printable(text));
            // A text that the syntax check passes is one that `value` reads, and no other.
            const bool is_json = !ks::detail::syntax_checker::first_fault(text, {});
            CHECK(static_cast<bool>(ks::from_json<ks::value>(text)) == is_json);
            CHECK((is_json || !read));
            if (!read) {
                ++refused_count;
                CHECK(read.error().line > 0);
                CHECK_FALSE(support::mentions(read.error(), "the text is not JSON"));
            }
            if (!predicted) continue;
            ++predicted_count;
            REQUIRE(read);
            CHECK(read.warnings().empty());
            CHECK(*read == *predicted);
        }
    }
    CHECK(predicted_count > 200);
    CHECK(refused_count > 2000);
}

TEST_CASE("decimal text gives the nearest float and double") {
    generator make(4);
    for (int round = 0; round < 20000; ++round) {
        std::string number = std::to_string(make.number<std::int32_t>());
        if (make.below(5) != 0)
            number += "." + std::to_string(make.number<std::uint64_t>()).substr(0, 1 + make.below(15));
        INFO(number);
        const std::string text = number + "                        ";
        CHECK(*ks::from_json<float>(text) == std::strtof(number.c_str(), nullptr));
        CHECK(*ks::from_json<double>(text) == std::strtod(number.c_str(), nullptr));
    }
    // As doubles these fall exactly between two floats, and rounding twice would go the wrong way.
    for (const char* number : {"1.00000661611557", "1.00001460313797", "1.00002783536911"}) {
        CHECK(*ks::from_json<float>(number + std::string(24, ' ')) == std::strtof(number, nullptr));
    }
}

}  // namespace property_test
