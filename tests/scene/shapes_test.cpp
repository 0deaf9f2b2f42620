#include <doctest/doctest.h>

#include <memory>
#include <utility>

#include <keepsake/scene.hpp>

namespace scene_shapes_test {

namespace ks = keepsake;

struct body {
    int hp = 0;
};
struct ear {
    int heard = 0;
};
struct sentry : body, ear {
    bool is_digging = false;
    union {
        int steps;
        float depth;
    } detail{};
};
struct post {
    std::shared_ptr<sentry> on_duty;
    std::shared_ptr<ear> listener;
};

}  // namespace scene_shapes_test

template <> struct keepsake::describe<scene_shapes_test::body> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<scene_shapes_test::ear> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<scene_shapes_test::sentry> {
    using T = scene_shapes_test::sentry;
    using U = decltype(T::detail);
    static constexpr auto value =
        members(base<scene_shapes_test::body>, base<scene_shapes_test::ear>, field<&T::is_digging>,
                field<&T::detail>.selected_by<&T::is_digging>(when<false, &U::steps>, when<true, &U::depth>));
};

namespace scene_shapes_test {

TEST_CASE("a scene restores a union and a second identity, and refuses one object in two components by either") {
    for (const ks::body_format format : {ks::body_format::json, ks::body_format::binary}) {
        ks::save_store store(std::make_shared<ks::memory_storage>(), {.body = format});
        ks::scene scene;
        post gate{std::make_shared<sentry>(), nullptr};
        post tower;
        gate.listener = gate.on_duty;
        gate.on_duty->is_digging = true;
        gate.on_duty->detail.depth = 2.5F;
        const auto handle = scene.add("castle", {{"Gate", gate}, {"Tower", tower}});
        REQUIRE(scene.save_all(store, "slot"));
        gate = {};
        REQUIRE(scene.load_all(store, "slot"));
        REQUIRE(gate.on_duty != nullptr);
        CHECK(gate.on_duty->detail.depth == 2.5F);
        CHECK(gate.listener.get() == gate.on_duty.get());

        tower.listener = std::move(gate.listener);
        const auto twice = scene.save_all(store, "slot");
        REQUIRE_FALSE(twice);
        CHECK(twice.error().code == ks::errc::lossy_value);
    }
}

}  // namespace scene_shapes_test
