// Components that move with their handle are noticed, and handles that move alone are left in peace.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "scene/game.hpp"

namespace moves_test {

using namespace scene_game;

struct state_first {
    health life;
    ks::saveable handle;
};

struct handle_first {
    ks::saveable handle;
    health life;
};

struct far_apart {
    health life;
    std::array<char, 5000> mesh{};
    ks::saveable handle;
};

struct self_registering {
    self_registering(ks::scene& world, const std::string& id) : handle(*world.add(id, {{"Health", life}})) {}
    health life;
    ks::saveable handle;
};

template <class T> void enter(ks::scene& world, T& one, int number) {
    one.handle = *world.add(std::to_string(number), {{"Health", one.life}});
}

bool refuses(ks::scene& world) {
    const auto saved = world.capture();
    return !saved && saved.error().detail.find("has moved") != std::string::npos && !world.restore(body_with("{}"));
}

TEST_CASE_TEMPLATE("with no owner, a vector that moves its objects is noticed", T, state_first, handle_first,
                   far_apart) {
    ks::scene world;
    std::vector<T> all(3);
    for (int i = 0; T & one : all) enter(world, one, i++);
    REQUIRE(world.capture());
    SUBCASE("when it grows") { all.reserve(100); }
    SUBCASE("when it closes a gap") { all.erase(all.begin()); }
    CHECK(refuses(world));
    all.clear();
    CHECK(world.capture());
}

TEST_CASE_TEMPLATE("with no owner, the move of one object is noticed", T, state_first, handle_first) {
    ks::scene world;
    T first;
    enter(world, first, 1);
    T second = std::move(first);
    CHECK(refuses(world));
    CHECK_FALSE(second.handle.unload());
    first = std::move(second);
    CHECK(world.capture());
}

TEST_CASE("with no owner, an object that registers in its constructor, or by functions, is noticed too") {
    ks::scene world;
    std::vector<self_registering> made;
    std::vector<state_first> captured(3);
    SUBCASE("constructor") {
        made.reserve(3);
        for (const char* id : {"a", "b", "c"}) made.emplace_back(world, id);
        made.reserve(100);
    }
    SUBCASE("functions") {
        for (state_first& one : captured) {
            one.handle = *world.add(world.generate_id(),
                                    {{"Health", [&one] { return one.life; }, [&one](health to) { one.life = to; }}});
        }
        captured.reserve(100);
    }
    CHECK(refuses(world));
}

TEST_CASE("a rebind does not pass for having moved what a function captured") {
    ks::scene world;
    std::vector<state_first> all(1);
    state_first& one = all[0];
    one.handle = *world.add("a", {{"Health", [&one] { return one.life; }, [](health) {}}}, {.owner = &one});
    all.reserve(100);
    all[0].handle.rebind(all[0]);
    CHECK(refuses(world));
}

TEST_CASE("handles that are kept apart from their components move freely") {
    struct boxed {
        std::unique_ptr<health> life;
        ks::saveable handle;
    };
    ks::scene world;
    std::array<health, 200> on_stack{};
    std::vector<ks::saveable> handles;
    std::vector<boxed> boxes;
    for (health& life : on_stack) {
        health beside;
        ks::saveable local = *world.add(world.generate_id(), {{"Health", beside}});
        const ks::saveable moved = std::move(local);
        handles.push_back(*world.add(world.generate_id(), {{"Health", life}}));
        boxed& box = boxes.emplace_back();
        box.life = std::make_unique<health>();
        box.handle = *world.add(world.generate_id(), {{"Health", *box.life}});
        REQUIRE(world.capture());
    }
    std::ranges::reverse(handles);
    std::ranges::reverse(boxes);
    handles.erase(handles.begin());
    boxes.erase(boxes.begin());
    CHECK(world.capture());
}

}  // namespace moves_test
