#include <string>
#include <utility>
#include <vector>

#include <save/types.hpp>

namespace edits_test {

using namespace saves;

struct Camp {
    int gold = 0;
    ks::value tents;
};

inline ks::value kept;
inline std::vector<const ks::value*> tents_seen;

inline void first(ks::value& json) {
    kept = json["tents"];
    json.rename("coins", "gold");
    tents_seen = {json.find("tents")};
    if (json.erase("bury")) json["tents"] = ks::value::object{{"in", ks::value::object{{"in", json["tents"]}}}};
}

inline ks::result<ks::value> second(ks::value json) {
    tents_seen.push_back(json.find("tents"));
    if (json.contains("fail")) return ks::error{.code = errc::invalid_value, .detail = "asked to"};
    json["gold"] = json["gold"].get<int>().value_or(0) * 2;
    return json;
}

}  // namespace edits_test

template <> struct keepsake::describe<edits_test::Camp> {
    static constexpr int version = 5;
    static constexpr auto migrations =
        migration_chain(from_version<1>(edits_test::first), from_version<2>(edits_test::second), from_version<3>(),
                        from_version<4>([](value& json) { json["gold"] = json["gold"].get<int>().value_or(0) + 1; }));
};

namespace edits_test {

ks::result<Camp> load(std::string body, const ks::read_options& options = {}) {
    return ks::from_save<Camp>({.header = {.version = 1}, .body = std::move(body)}, options);
}

TEST_CASE("edits share one value, and what they leave alone arrives whole") {
    const auto camp = load(R"({"coins":7,"tents":[ {"name":"\u00e9", "size":1.50} ]})");
    REQUIRE(camp);
    CHECK(camp->gold == 15);
    CHECK(*ks::to_json(camp->tents) == R"([{"name":"é","size":1.50}])");
    CHECK(tents_seen.at(0) == tents_seen.at(1));
}

TEST_CASE("a part that an edit keeps outlives the load, and is written as any other value") {
    REQUIRE(load(R"({"tents":[ {"name":"\u00e9"} ]})"));
    CHECK(*ks::to_json(std::exchange(kept, {})) == R"([{"name":"é"}])");
}

TEST_CASE("faults in text that no edit looks into are still reported") {
    const auto cut = load(R"({"coins":7,"tents":[1,,2]})");
    CHECK(cut.error().code == errc::syntax);
    CHECK(cut.error().column == 23);

    const auto twice = load(R"({"coins":7,"tents":[{"a":1,"a":2}]})");
    REQUIRE(twice.warnings().size() == 1);
    CHECK(twice.warnings()[0].path == "/tents/0/a");
    CHECK(twice.warnings()[0].code == errc::duplicate_key);

    CHECK(load(R"({"coins":7,"tents":[1, /* spare */ 2,]})")->tents.size() == 2);
}

TEST_CASE("an edit that fails is named, and text that an edit moves is held to the limit on depth") {
    CHECK(load(R"({"fail":true})").error().detail.starts_with("in the migration from version 2 to 3"));
    CHECK(load(R"({"tents":[[1]]})", {.limits = {.max_depth = 4}}));
    CHECK(load(R"({"bury":true,"tents":[[1]]})", {.limits = {.max_depth = 4}}).error().code == errc::migration_failed);
}

}  // namespace edits_test
