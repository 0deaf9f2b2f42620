#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <random>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "support/generator.hpp"
#include "support/json.hpp"

namespace property_test {

namespace ks = keepsake;
using everything::All;
using everything::Element;
using everything::style;

using generator = everything::generator<std::mt19937_64>;

std::string mutate(generator& make, std::string json) {
    static constexpr std::array tokens{"\"", ",", ":",  "{",    "}",    "[",    "]",  " ", "\n",  "0",  "-",    ".",
                                       "e",  "1", "\\", "null", "true", "\xC3", "\t", "|", "1e2", "00", "\"\"", "A"};
    for (std::size_t n = 1 + make.below(2); n > 0 && !json.empty(); --n) {
        const std::size_t at = make.below(json.size());
        switch (make.below(6)) {
            case 0: json.erase(at, 1); break;
            case 1: json.insert(at, tokens[make.below(tokens.size())]); break;
            case 2: json.replace(at, 1, tokens[make.below(tokens.size())]); break;
            case 3: json.insert(at, json.substr(make.below(json.size()), make.below(20))); break;
            case 4: json[at] = static_cast<char>(json[at] ^ (1 << make.below(8))); break;
            default: json.erase(at, json.find(',', at + 1) - at); break;
        }
    }
    return json;
}

TEST_CASE("what is written reads back equal, on both paths, in every dialect") {
    generator make(std::mt19937_64(1));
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
    generator make(std::mt19937_64(2));
    for (int round = 0; round < 100; ++round) {
        All original = make.all();
        original.elements = static_cast<Element>(round % 4);
        const std::string text = *ks::to_json(original, {.pretty = round % 2 == 1});
        INFO(text);
        CHECK(*support::read_predicted<All>(text).value() == original);
    }
}

TEST_CASE("on mutated text the predicted pass accepts nothing that the reader refuses, and gives the same value") {
    generator make(std::mt19937_64(3));
    int predicted_count = 0;
    int refused_count = 0;
    for (int round = 0; round < 120; ++round) {
        const std::string clean = *ks::to_json(make.all(), style(round));
        for (int i = 0; i < 40; ++i) {
            const std::string text = mutate(make, clean);
            const auto predicted = support::read_predicted<All>(text);
            const auto read = support::read_unpredicted<All>(text);
            INFO(ks::printable(text));
            // A text that the syntax check passes is one that `value` reads, and no other.
            const bool is_json = static_cast<bool>(ks::check_json(text));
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
            CHECK(support::messages_of(read) == support::messages_of(*predicted));
            CHECK(*read == **predicted);
        }
    }
    CHECK(predicted_count > 200);
    CHECK(refused_count > 2000);
}

/// What patches and other writers do to the objects of a save: keys move, go, come, and change their case.
void disturb(generator& make, ks::value& json, std::size_t one_in) {
    if (ks::value::array* const elements = json.as_array()) {
        for (ks::value& element : *elements) disturb(make, element, one_in);
    }
    ks::value::object* const members = json.as_object();
    if (members == nullptr || members->empty()) return;
    for (ks::value::member& member : *members) disturb(make, member.value, one_in);
    const auto any = [&] {
        return std::next(members->begin(), static_cast<std::ptrdiff_t>(make.below(members->size())));
    };
    if (make.below(one_in) == 0) {
        const auto one = any();
        const auto other = any();
        const std::string first = one->key;
        const std::string second = other->key;
        std::swap(one->value, other->value);
        members->rename(first, "swapping");
        members->rename(second, first);
        members->rename("swapping", second);
    }
    if (std::string key = any()->key; make.below(one_in) == 0 && !key.empty() && key[0] >= 'a' && key[0] <= 'z')
        members->rename(key, static_cast<char>(key[0] ^ 0x20) + key.substr(1));
    if (make.below(one_in) == 0)
        (*members)["added"] = ks::value::array{1.5, "x", nullptr, ks::value::object{{"a", true}}};
    if (make.below(one_in) == 0) members->erase(any()->key);
}

TEST_CASE("the predicted pass takes moved, missing and unknown keys, with the reader's value and warnings") {
    generator make(std::mt19937_64(5));
    int predicted_count = 0;
    int warned_count = 0;
    for (int round = 0; round < 500; ++round) {
        ks::value json = *ks::to_value(make.all());
        json["tree"]["children"] = ks::value::array(3, json["tree"]);
        disturb(make, json["tree"], 2);
        disturb(make, json, 12);
        const std::string text = *ks::to_json(json, {.pretty = round % 3 == 0});
        INFO(text);
        const ks::read_options options{.unknown_keys = static_cast<ks::key_policy>(round % 7 % 3),
                                       .limits = {.max_warnings = round % 2 == 0 ? 2U : 100U}};
        const auto predicted = support::read_predicted<All>(text, options);
        if (!predicted) continue;
        const auto read = support::read_unpredicted<All>(text, options);
        REQUIRE(read);
        CHECK(support::messages_of(read) == support::messages_of(*predicted));
        CHECK(*read == **predicted);
        ++predicted_count;
        warned_count += static_cast<int>(!read.warnings().empty());
    }
    CHECK(predicted_count > 100);
    CHECK(warned_count > 80);
}

TEST_CASE("decimal text gives the nearest float and double") {
    generator make(std::mt19937_64(4));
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
