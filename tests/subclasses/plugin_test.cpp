#include "subclasses/plugin.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <string>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>

#if defined(KEEPSAKE_TEST_PLUGIN)
#include <dlfcn.h>

namespace colony {

TEST_CASE("a plug-in adds classes, which point into the game's, and can be unloaded") {
    job_registry jobs;
    REQUIRE(add_mining(jobs));
    void* const plugin = dlopen(KEEPSAKE_TEST_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plugin != nullptr);
    auto* const turn = reinterpret_cast<plugin_switch*>(dlsym(plugin, "switch_plugin"));
    REQUIRE(turn(jobs, true));
    CHECK(!turn(jobs, true));

    const std::string text = R"({"queue":[{"$id":"1","$type":"dig","priority":1,"after":{"$ref":"2"},"depth":3},)"
                             R"({"$id":"2","$type":"brew","priority":1,"after":{"$ref":"1"},)"
                             R"("fetch":{"$id":"3","$type":"patrol","priority":1,"after":null,"distance":8}}],)"
                             R"("errand":{"$ref":"3"},"watched":{"$ref":"3"}})";
    ks::save_store store(std::make_shared<ks::memory_storage>(), {.context = {jobs}, .body = ks::body_format::binary});
    {
        Colony colony;
        REQUIRE(ks::from_json_into(colony, text, {.context = {jobs}}));
        CHECK(colony.queue[0]->after == colony.queue[1].get());
        CHECK(colony.queue[1]->after == colony.queue[0].get());
        CHECK(colony.errand.use_count() == 2);
        REQUIRE(store.save(1, colony));
        REQUIRE(store.load_into(1, colony));
        CHECK(ks::to_json(colony, {.context = {jobs}}).value_or("") == text);

        // The game has a `type_info` of its own for this class.
        colony.errand = std::make_shared<Patrol>();
        REQUIRE(store.save(2, colony));
        CHECK(store.load<Colony>(2)->errand->tag() == "patrol");
    }
    REQUIRE(turn(jobs, false));
    REQUIRE(dlclose(plugin) == 0);

    CHECK(store.load<Colony>(1).error().code == ks::errc::unknown_name);
    Colony without;
    REQUIRE(ks::from_json_into(without, R"({"queue":[{"$type":"dig"},{"$type":"brew"}]})", {.context = {jobs}}));
    CHECK(without.queue[0]->tag() == "dig");
    CHECK(without.queue[1]->tag().empty());
    CHECK(store.save(1, without));
    CHECK(store.remove(2));
}

}  // namespace colony
#endif
