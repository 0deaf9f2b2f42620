#include <filesystem>
#include <string>

#include <doctest/doctest.h>

#include "support/corpus.hpp"
#include "support/everything.hpp"
#include "support/json.hpp"
#include "workloads.hpp"

namespace corpus_test {

namespace ks = keepsake;

TEST_CASE("JSONTestSuite passes, as documents and as skipped values" * doctest::skip(support::no_corpus())) {
    int count = 0;
    for (const auto& file : std::filesystem::directory_iterator(support::corpus("json-test-suite"))) {
        const std::string name = file.path().filename().string();
        const std::string text = support::read_file(file.path());
        INFO(name);
        const auto document = ks::from_json<ks::value>(text);
        const auto skipped = ks::from_json<everything::Sword>(R"({"old":)" + text + R"(,"damage":2})");
        if (name.starts_with("y_")) {
            REQUIRE(document);
            CHECK(*ks::from_json<ks::value>(*ks::to_json(*document)) == *document);
            CHECK((skipped && skipped->damage == 2));
        } else if (name.starts_with("n_")) {
            REQUIRE_FALSE(document);
            CHECK_FALSE(support::mentions(document.error(), "the text is not JSON"));
            CHECK_FALSE(skipped);
        }
        ++count;
    }
    CHECK(count > 300);
}

TEST_CASE("a player and a world of 1,000 units are written and read back, on the predicted pass") {
    const game::PlayerData player = game::make_player();
    CHECK(*support::read_predicted<game::PlayerData>(*ks::to_json(player, {.pretty = true})).value() == player);
    const game::SaveGame world = game::make_world();
    const std::string text = *ks::to_json(world);
    CHECK((*support::read_predicted<game::SaveGame>(text).value() == world));
    CHECK((*support::read_unpredicted<game::SaveGame>(text) == world));
}

}  // namespace corpus_test
