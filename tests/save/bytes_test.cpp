#include <map>
#include <string>

#include <keepsake/scene.hpp>
#include <save/types.hpp>

namespace bytes_test {

using namespace saves;

TEST_CASE_FIXTURE(with_store, "settings keep bytes that are not UTF-8, also when two copies are merged") {
    ks::prefs mine(shared, "prefs.json");
    ks::prefs theirs(shared, "prefs.json");
    mine.set("Ren\xE9", std::string("\xFF\x80"));
    theirs.set("Ren\xE8", std::string("\xFE"));
    CHECK(theirs.save());
    CHECK(mine.save().warnings().empty());
    const ks::prefs next(shared, "prefs.json");
    CHECK(*next.get<std::string>("Ren\xE9") == "\xFF\x80");
    CHECK(*next.get<std::string>("Ren\xE8") == "\xFE");
}

TEST_CASE("a scene keeps them, in a live component and in kept data") {
    ks::scene world;
    std::map<std::string, std::string> notes{{"Ren\xE9", "\xFF\x80"}};
    const auto saved = notes;
    const auto handle = world.add("diary", {ks::component("Notes", notes)});
    ks::scene empty;
    REQUIRE(empty.restore(*world.capture()));
    notes.clear();
    REQUIRE(world.restore(*empty.capture()));
    CHECK(notes == saved);
}

}  // namespace bytes_test
