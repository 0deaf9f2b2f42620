#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include "support/json.hpp"

namespace skipping_test {

namespace ks = keepsake;
using support::messages_of;

struct Pet {
    int age = 0;
    bool operator==(const Pet&) const = default;
};
struct Unit {
    int level = 0;
    Pet pet;
    bool operator==(const Unit&) const = default;
};

/// Makes lists of units that are much alike, and have many keys that `Unit` lacks.
class maker {
public:
    explicit maker(unsigned seed) : random_(seed), space_(spaces[seed % std::size(spaces)]) {}

    std::string units(int count) {
        std::string text = "[";
        for (int i = 0; i < count; ++i) {
            text += "{" + members(0) + key("level") + std::to_string(i) + "," + members(1) + key("pet") + "{" +
                    members(2) + key("age") + "3," + key("level") + "7}," + key("age") + value(0, 2) + "},";
        }
        text.back() = ']';
        return text;
    }

    std::string spoilt(std::string text) {
        constexpr std::string_view bytes = "[]{},:\"\\ 0-.et\n\x01\xC3";
        const std::size_t at = random_() % text.size();
        return text.replace(at, random_() % 2, random_() % 3 == 0 ? 0 : 1, bytes[random_() % bytes.size()]);
    }

private:
    static constexpr std::string_view spaces[]{"", "", " ", "\r\n\t", "\n                                        "};

    std::string key(std::string_view name) {
        const std::string space(space_);
        return space + "\"" + std::string(name) + "\":" + (random_() % 16 == 0 ? space : space.substr(0, 1));
    }

    /// A key is sometimes left out, and sometimes one of its own, as in a map.
    std::string members(std::size_t kind, int depth = 0) {
        constexpr std::string_view names[]{"a", "ab", "語", "x\\n", "", "a key that is longer than two blocks are"};
        std::string text;
        for (std::size_t i = kind % 3; i < std::size(names); i += 1 + kind % 2) {
            if (random_() % 8 == 0) continue;
            text += key(random_() % 16 == 0 ? std::to_string(random_()) : std::string(names[i])) +
                    value(depth, random_() % 8 == 0 ? random_() : kind + i) + ",";
        }
        return text;
    }

    std::string value(int depth, std::size_t kind) {
        constexpr std::string_view scalars[]{"0",
                                             "-0",
                                             "10",
                                             "-0.25",
                                             "1e5",
                                             "1.5E-3",
                                             "12345678901234567890",
                                             "true",
                                             "false",
                                             "null",
                                             "\"\"",
                                             "\"é\\\"\"",
                                             "[]",
                                             "{ }",
                                             "\"thirty-two bytes of plain text..\"",
                                             "0.1234567890123"};
        if (depth > 1 || kind % 4 < 2) return std::string(scalars[random_() % std::size(scalars)]);
        if (kind % 4 == 2) return "{" + members(kind, depth + 1) + key("z") + "1" + std::string(space_) + "}";
        return "[" + value(depth + 1, 2) + "," + std::string(space_) + value(depth + 1, random_()) + "]";
    }

    std::mt19937 random_;
    std::string_view space_;
};

TEST_CASE("keys that are skipped again and again give what the reader gives, and each has its warning") {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const std::string text = maker(seed).units(seed == 0 ? 400 : 12);
        const ks::read_options options{.limits = {.max_warnings = seed * 20}};
        const auto predicted = support::read_predicted<std::vector<Unit>>(text, options);
        const auto read = support::read_unpredicted<std::vector<Unit>>(text, options);
        REQUIRE(predicted);
        CHECK((**predicted)[11] == Unit{11, {3}});
        CHECK(**predicted == *read);
        CHECK(messages_of(*predicted) == messages_of(read));
        CHECK(ks::from_json<std::vector<Unit>>(text, {.unknown_keys = ks::key_policy::ignore}).warnings().empty());
    }
}

TEST_CASE("a fault in what is skipped is found, however like the text before it that is") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        maker make(seed);
        const std::string whole = make.units(4);
        for (int round = 0; round < 150; ++round) {
            const std::string text = make.spoilt(whole);
            const ks::read_options options{.unknown_keys = ks::key_policy::ignore};
            const auto predicted = support::read_predicted<std::vector<Unit>>(text, options);
            INFO(text);
            REQUIRE((!predicted || **predicted == *support::read_unpredicted<std::vector<Unit>>(text, options)));
            REQUIRE(support::read_predicted<Pet>(R"({"old":)" + text + "}").has_value() ==
                    static_cast<bool>(ks::check_json(R"({"old":)" + text + "}")));
        }
    }
}

TEST_CASE("what is skipped counts against the depth") {
    const std::string rest = R"(,"another key, so that the text is long":0})";
    for (const std::string nested : {"[[[]]]", "[[{}]]", R"([{"a":{"a":1}}])"}) {
        CHECK(ks::from_json<Pet>(R"({"old":)" + nested + rest, {.limits = {.max_depth = 4}}));
        CHECK(ks::from_json<Pet>(R"({"old":)" + nested + rest, {.limits = {.max_depth = 3}}).error().code ==
              ks::errc::too_deep);
    }
}

}  // namespace skipping_test
