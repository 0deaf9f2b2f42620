#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "shared_library/mod.hpp"

namespace ks = keepsake;

// The mod has types that are spelled as these are.
namespace {
struct secret {};
}  // namespace

static bool with_local(const ks::context& others) {
    struct local {};
    const local one;
    const std::vector<local> many;
    ks::context with = others;
    with.add(one);
    with.add(many);
    // It has no assignment, so Clang shows that it is local only with RTTI.
    struct fixed {
        const int number = 0;
    };
    const fixed other;
    if (ks::detail::has_rtti) with.add(other);
    REQUIRE(with.find<local>() == &one);
    return mod::finds_local(with);
}

TEST_CASE("a context is searched from another binary") {
    REQUIRE(mod::address_of_key() != static_cast<const void*>(&ks::detail::type_key<mod::wolf>));
    const mod::wolf one;
    const secret ours;
    CHECK(mod::finds_wolf({ours, one}));
    CHECK(!mod::finds_wolf({ours, one.state}));
    CHECK(!mod::finds_incomplete({ours, one}));
    CHECK(!mod::finds_anonymous({ours}));
    CHECK(!with_local({}));
}

TEST_CASE("owners, components and references of one type come from two binaries") {
    for (const bool mod_first : {false, true}) {
        ks::scene world;
        mod::wolf ours;
        mod::wolf theirs;
        if (mod_first) REQUIRE(mod::add(world, "theirs", theirs));
        ours.handle = *world.add("ours", {{"Hunt", ours.state}}, {.owner = &ours});
        if (!mod_first) REQUIRE(mod::add(world, "theirs", theirs));
        CHECK(world.find<mod::wolf>("theirs") == &theirs);
        CHECK(world.find<mod::hunt>("theirs") == nullptr);
        theirs.handle.rebind(theirs);

        ours.state.leader = {world, "theirs"};
        theirs.state = {7, {world, "ours"}};
        const std::string body = *world.capture();
        ours.state = theirs.state = {};
        theirs.handle.unregister();
        world.set_spawn_missing([&](const ks::spawn_request& request) {
            CHECK(mod::hp_ahead(request) == 7);
            CHECK(mod::add(world, "theirs", theirs));
        });
        REQUIRE(world.restore(body));
        CHECK(ours.state.leader.get() == &theirs);
        CHECK(theirs.state.leader.get() == &ours);
    }
}
