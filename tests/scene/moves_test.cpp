// A handle that may have moved with its components stops saves, and one that is known to move alone does not.
#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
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

struct optional_handle {
    health life;
    std::optional<ks::saveable> handle;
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

TEST_CASE_TEMPLATE("with no owner, every move of an object is noticed", T, state_first, handle_first, far_apart,
                   optional_handle) {
    ks::scene world;
    std::vector<T> all(2);
    std::vector<T> others;
    enter(world, all[1], 1);
    REQUIRE(world.capture());
    SUBCASE("a vector grows") { all.reserve(100); }
    SUBCASE("a vector closes a gap") { all.erase(all.begin()); }
    SUBCASE("it is pushed") { others.push_back(std::move(all[1])); }
    SUBCASE("it is swapped") { std::swap(all[0], all[1]); }
    CHECK(refuses(world));
    all.clear();
    others.clear();
    CHECK(world.capture());
}

TEST_CASE("a result that is still in scope hides no move") {
    ks::scene world;
    optional_handle first;
    auto added = world.add("a", {{"Health", first.life}});
    first.handle = std::move(*added);
    REQUIRE(world.capture());
    optional_handle second = std::move(first);
    CHECK(refuses(world));
    CHECK_FALSE(second.handle->unload());
}

TEST_CASE("with no owner, an object that registers in its constructor, or by functions, is noticed too") {
    ks::scene world;
    std::vector<self_registering> made;
    std::vector<state_first> captured(3);
    SUBCASE("constructor") {
        made.reserve(3);
        made.emplace_back(world, "a");
        REQUIRE(world.capture());
        made.reserve(100);
    }
    SUBCASE("constructor of a temporary") { made.push_back({world, "a"}); }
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

TEST_CASE("a vector of handles moves them freely, however they came into it") {
    ks::scene world;
    std::array<state_first, 40> things{};
    std::vector<ks::saveable> handles(1);
    for (state_first& one : things) {
        const auto add = [&] { return world.add(world.generate_id(), {{"Health", one.life}}); };
        handles.push_back(*add());
        auto named = add();
        handles.insert(handles.begin(), std::move(*named));
        handles.emplace_back() = *add();
        one.handle = *add();
        handles.push_back(std::move(one.handle));
    }
    std::ranges::reverse(handles);
    std::ranges::make_heap(handles, {}, &ks::saveable::id);
    std::ranges::sort(handles, {}, &ks::saveable::id);
    CHECK(std::erase_if(handles, [](const ks::saveable& handle) { return !handle; }) == 1);
    handles.erase(handles.begin());
    std::vector<ks::saveable> taken = std::move(handles);
    taken.shrink_to_fit();
    CHECK(world.size() == 159);
    CHECK(complaints(world.capture()).empty());

    state_first member;
    member.handle = std::move(taken.back());
    REQUIRE(world.capture());
    const state_first moved = std::move(member);
    CHECK(refuses(world));
}

TEST_CASE("the way from add to a handle's first place is no move") {
    ks::scene world;
    health life;
    const auto add = [&] { return world.add(world.generate_id(), {{"Health", life}}); };
    std::map<int, ks::saveable> handles;
    handles[0] = *add();
    handles.emplace(1, *add());
    handles.insert({2, *add()});
    handles[3] = add().value_or({});
    auto first = add();
    auto passed_on = std::move(first);
    handles[4] = std::move(*passed_on);
    const auto left_in_result = add();
    CHECK(world.size() == 6);
    CHECK(complaints(world.capture()).empty());
}

TEST_CASE("an owner that stays where it is lets the handle move") {
    struct boxed {
        std::unique_ptr<health> life = std::make_unique<health>();
        ks::saveable handle;
    };
    ks::scene world;
    std::vector<boxed> boxes(1);
    boxes[0].handle = *world.add("a", {{"Health", *boxes[0].life}}, {.owner = boxes[0].life.get()});
    boxes.reserve(100);
    CHECK(complaints(world.capture()).empty());
}

}  // namespace moves_test
