#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace entry_lists_test {
namespace ks = keepsake;
using ks::errc;

enum class ItemName : std::uint8_t { None, Key, Lamp, Rope };

struct Quest {
    std::string id;
    int stage = 1;
    bool operator==(const Quest&) const = default;
};

struct Save {
    std::map<ItemName, bool> visibility;
    std::unordered_map<std::string, int> coins;
    std::unordered_map<std::string, Quest> quests;
    std::map<int, int> plain;
    bool operator==(const Save&) const = default;
};

}  // namespace entry_lists_test

template <> struct keepsake::describe<entry_lists_test::Save> {
    using Save = entry_lists_test::Save;
    static constexpr auto value = record(field<&Save::visibility>.via(entry_list<"itemName", "visible">).drop_unknown(),
                                         field<&Save::coins>.via(parallel_lists<>),
                                         field<&Save::quests>.via(keyed_by<&entry_lists_test::Quest::id>));
};

namespace entry_lists_test {

void check_error(std::string_view text, errc code, std::string_view path, const ks::read_options& options = {}) {
    CAPTURE(text);
    const auto loaded = ks::from_json<Save>(text, options);
    REQUIRE_FALSE(loaded);
    CHECK(loaded.error().code == code);
    CHECK(loaded.error().path == path);
}

TEST_CASE("a map is stored in the form that its field declares") {
    const Save state{{{ItemName::Lamp, true}, {ItemName::Key, false}},
                     {{"gold", 5}, {"gems", 2}},
                     {{"well", {"well", 2}}, {"cave", {"cave", 3}}},
                     {{7, 8}}};
    const std::string shared = R"("coins":{"keys":["gems","gold"],"values":[2,5]},)"
                               R"("quests":[{"id":"cave","stage":3},{"id":"well","stage":2}],)";
    CHECK(*ks::to_json(state, {.dialect = ks::dialect::unity}) ==
          R"({"visibility":[{"itemName":1,"visible":false},{"itemName":2,"visible":true}],)" + shared +
              R"("plain":[{"key":7,"value":8}]})");
    CHECK(*ks::to_json(state) ==
          R"({"visibility":[{"itemName":"Key","visible":false},{"itemName":"Lamp","visible":true}],)" + shared +
              R"("plain":{"7":8}})");
    for (const auto dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        for (const bool pretty : {false, true}) {
            CHECK(*ks::from_json<Save>(*ks::to_json(state, {.pretty = pretty, .dialect = dialect})) == state);
            CHECK(*ks::from_json<Save>(*ks::to_json(Save{}, {.pretty = pretty, .dialect = dialect})) == Save{});
        }
    }
}

TEST_CASE("the order of a hashed map's entries does not depend on how it was filled") {
    Save forward;
    Save backward;
    backward.coins.reserve(5000);
    for (int i = 0; i < 200; ++i) {
        forward.coins[std::to_string(i)] = i;
        backward.coins[std::to_string(199 - i)] = 199 - i;
    }
    CHECK(*ks::to_json(forward) == *ks::to_json(backward));
}

TEST_CASE("a key that the file lacks stays absent, and no old one survives") {
    Save state;
    state.visibility[ItemName::Rope] = true;
    REQUIRE(ks::from_json_into(state, R"({"visibility":[{"itemName":2,"visible":false}]})"));
    CHECK(state.visibility == std::map<ItemName, bool>{{ItemName::Lamp, false}});
}

TEST_CASE("an entry's keys may come in any order, and a map in any form") {
    const auto loaded =
        ks::from_json<Save>(R"({"visibility":[{"visible":true,"itemName":"Rope"}],)"
                            R"("coins":{"values":[1,2],"keys":["a","b"]},"plain":{"keys":[1],"values":[2]}})");
    REQUIRE(loaded);
    CHECK(loaded.warnings().empty());
    CHECK(*loaded == Save{{{ItemName::Rope, true}}, {{"a", 1}, {"b", 2}}, {}, {{1, 2}}});
    CHECK(ks::from_json<Save>(R"({"visibility":{"Key":true}})")->visibility.at(ItemName::Key));
}

TEST_CASE("half an entry is an error, never a default") {
    check_error(R"({"visibility":[{"itemName":2}]})", errc::missing_field, "/visibility/0/visible");
    check_error(R"({"visibility":[{"visible":true}]})", errc::missing_field, "/visibility/0/itemName");
    check_error(R"({"coins":{"keys":[]}})", errc::missing_field, "/coins/values");
}

TEST_CASE("parallel lists of unequal length are an error") {
    check_error(R"({"coins":{"keys":["a","b"],"values":[1]}})", errc::wrong_length, "/coins");
    check_error(R"({"coins":{"keys":["a"],"values":[1,2]}})", errc::wrong_length, "/coins");
    check_error(R"({"coins":{"keys":["a","b"],"values":[1,"x"]}})", errc::type_mismatch, "/coins/values/1");
}

TEST_CASE("a key that is given twice is reported in each form, and the last value wins") {
    const auto check = [](std::string_view text, std::string_view path, const Save& expected) {
        const auto loaded = ks::from_json<Save>(text);
        CHECK(*loaded == expected);
        REQUIRE(loaded.warnings().size() == 1);
        CHECK(loaded.warnings()[0].code == errc::duplicate_key);
        CHECK(loaded.warnings()[0].path == path);
        check_error(text, errc::duplicate_key, path, {.duplicate_keys = ks::key_policy::reject});
    };
    check(R"({"visibility":[{"itemName":1,"visible":false},{"itemName":"Key","visible":true}]})", "/visibility/1",
          {{{ItemName::Key, true}}, {}, {}, {}});
    check(R"({"coins":{"keys":["a","a"],"values":[1,2]}})", "/coins/keys/1", {{}, {{"a", 2}}, {}, {}});
    check(R"({"quests":[{"id":"a","stage":5},{"id":"a"}]})", "/quests/1", {{}, {}, {{"a", {"a", 1}}}, {}});
}

TEST_CASE("the entry of a removed enumerator is dropped, where declared") {
    const auto loaded =
        ks::from_json<Save>(R"({"visibility":[{"itemName":"Gone","visible":true},{"itemName":"Key","visible":true}]})");
    CHECK(loaded->visibility.size() == 1);
    CHECK(loaded.warnings().at(0).path == "/visibility/0");
}

TEST_CASE("a value whose own key is not its key in the map is not saved") {
    Save state;
    state.quests["well"] = {"cave"};
    const auto text = ks::to_json(state);
    CHECK((text.error().code == errc::invalid_value && text.error().path == "/quests/0"));
}

}  // namespace entry_lists_test
