// Objects that a load cannot simply default-construct and move, and several roots at once.
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene.hpp>
#include <keepsake/schema.hpp>

#include "support/json.hpp"

namespace construction_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

/// It can be neither default-constructed nor assigned, and refuses to be made of nothing.
struct Name {
    explicit Name(std::string given) : text(std::move(given)) { REQUIRE_FALSE(text.empty()); }
    auto operator<=>(const Name&) const = default;
    const std::string text;
};

struct UnitId {
    explicit UnitId(int given) : number(given) {}
    const int number;
};

struct Order {
    UnitId unit;
    int haste = 5;
};

struct Roll {
    Name captain{"nobody"};
    std::vector<Name> crew;
    std::set<Name> banned;
    std::map<Name, Name> rivals;
    std::optional<Name> cook;
    std::unique_ptr<Name> guest;
    std::vector<std::pair<UnitId, int>> orders;
};

struct Village;
struct Serf {
    explicit Serf(Village* home) : village(home) {}
    Village* village;
    int load = 0;
};
struct Village {
    std::vector<Serf> serfs;
    std::map<int, Serf> by_id;
    std::unique_ptr<Serf> elder;
};

struct Crate {
    int coins = 0;
};
struct Recycle {
    void operator()(Crate* crate) const { delete crate; }
};
struct Pool {
    std::array<Crate, 4> crates;
    std::set<Crate*> taken;
};
struct ToPool {
    Crate* create(const ks::context& with) {
        pool = with.find_mutable<Pool>();
        for (Crate& crate : pool->crates) {
            if (pool->taken.insert(&crate).second) return &(crate = {});
        }
        return nullptr;
    }
    void operator()(Crate* crate) const { REQUIRE(pool->taken.erase(crate) == 1); }
    Pool* pool = nullptr;
};
struct Shed {
    std::unique_ptr<Crate, Recycle> recycled;
    std::vector<std::unique_ptr<Crate, ToPool>> pooled;
    std::unique_ptr<const Crate> sealed;
};

class Realm {
public:
    static Realm& get() {
        static Realm realm;
        return realm;
    }
    Realm(const Realm&) = delete;
    Realm& operator=(const Realm&) = delete;
    int day = 1;
    int unsaved = 0;

private:
    friend ks::describe<Realm>;
    Realm() = default;
};

struct Camera {
    Realm* looks_at = nullptr;
    int zoom = 1;
};

}  // namespace construction_test

template <> struct keepsake::describe<construction_test::Name> {
    using T = construction_test::Name;
    static constexpr adapter value{[](const T& name) { return name.text; },
                                   [](std::string text) -> result<T> {
                                       if (text.empty()) return error{.detail = "a name is never empty"};
                                       return T(std::move(text));
                                   }};
};
template <> struct keepsake::describe<construction_test::UnitId> {
    using T = construction_test::UnitId;
    static constexpr adapter value{[](const T& id) { return id.number; }, [](int number) { return T(number); }};
};
template <> struct keepsake::describe<construction_test::Serf> {
    using T = construction_test::Serf;
    static constexpr auto value =
        members(field<&T::village>.skip(), field<&T::load>).construct([](const context& with) {
            REQUIRE(with.find<construction_test::Village>() != nullptr);
            return T(with.find_mutable<construction_test::Village>());
        });
};
template <> struct keepsake::describe<construction_test::Realm> {
    using T = construction_test::Realm;
    static constexpr auto value =
        members(field<&T::day>, field<&T::unsaved>.skip()).construct([] { return T(); }).identity();
};

namespace construction_test {

constexpr std::string_view roll_text =
    R"({"captain":"Ada","crew":["Bo","Cy"],"banned":["Di"],"rivals":{"Ed":"Flo"},"cook":"Gus","guest":"Hal","orders":[[4,5]]})";

TEST_CASE("an adapter makes an object that has no default constructor and no assignment") {
    const auto roll = ks::from_json<Roll>(roll_text);
    REQUIRE(roll);
    CHECK(*ks::to_json(*roll) == roll_text);
    CHECK(*ks::to_json(*support::read_unpredicted<Roll>(roll_text)) == roll_text);
    CHECK(*ks::to_json(*ks::from_binary<Roll>(*ks::to_binary(*roll))) == roll_text);
    Roll live;
    for (int time = 0; time != 2; ++time) REQUIRE(ks::from_json_into(live, roll_text));
    CHECK(*ks::to_json(live) == roll_text);
    CHECK(ks::from_json<Roll>(R"({"rivals":{"a":"b","a":"c"}})")->rivals.at(Name("a")).text == "c");
}

TEST_CASE("such an object may be the root") {
    CHECK(ks::from_json<Name>(R"("Ada")")->text == "Ada");
    CHECK(failure_of(ks::from_json<Name>(R"("Ada" 1)")) == place(errc::syntax, ""));
    Name live("Bo");
    REQUIRE(ks::from_json_into(live, R"("Cy")"));
    CHECK_FALSE(ks::from_json_into(live, R"("")"));
    CHECK(live.text == "Cy");
}

TEST_CASE("salvage leaves out what an adapter will not make") {
    const auto roll = ks::from_json<Roll>(
        R"({"captain":"","crew":["","Bo"],"banned":[1],"rivals":{"":"a","b":""},"cook":"","guest":"","orders":[["x",1]]})",
        {.salvage = true});
    REQUIRE(roll);
    CHECK(roll.warnings().size() == 8);
    CHECK(*ks::to_json(*roll) ==
          R"({"captain":"nobody","crew":["Bo"],"banned":[],"rivals":{},"cook":null,"guest":null,"orders":[]})");
}

TEST_CASE("a struct whose member has no default constructor loads, but only with that member") {
    constexpr std::string_view text = R"([{"unit":4},{"haste":1},{"unit":"x"}])";
    CHECK(failure_of(ks::from_json<std::vector<Order>>(text)) == place(errc::missing_field, "/1/unit"));
    const auto orders = ks::from_json<std::vector<Order>>(text, {.salvage = true});
    REQUIRE(orders);
    CHECK(*ks::to_json(*ks::from_binary<std::vector<Order>>(*ks::to_binary(*orders))) == R"([{"unit":4,"haste":5}])");
}

TEST_CASE("construct gets the context of the load") {
    Village village;
    const auto belongs = [&] {
        return village.serfs.at(0).village == &village && village.by_id.at(3).village == &village &&
               village.elder->village == &village && village.elder->load == 3;
    };
    REQUIRE(ks::from_json_into(village, R"({"serfs":[{"load":1}],"by_id":{"3":{"load":2}},"elder":{"load":3}})",
                               {.context = {village}}));
    CHECK(belongs());
    const std::string bytes = *ks::to_binary(village);
    village = {};
    REQUIRE(ks::from_binary_into(village, bytes, {.context = {village}}));
    CHECK(belongs());

    ks::scene world;
    const ks::saveable handle = *world.add("village", {{"Village", village}});
    const std::string body = *world.capture();
    village = {};
    REQUIRE(world.restore(body, {.context = {village}}));
    CHECK(belongs());
    CHECK(ks::json_schema<Village>().contains("properties"));
    CHECK(ks::context(std::as_const(village)).find_mutable<Village>() == nullptr);
}

TEST_CASE("a unique_ptr may have a deleter, or lead to a const object") {
    constexpr std::string_view text = R"({"recycled":{"coins":1},"pooled":[{"coins":2},null],"sealed":{"coins":3}})";
    Pool pool;
    Shed shed;
    shed.sealed = std::make_unique<const Crate>();
    REQUIRE(ks::from_json_into(shed, text, {.context = {pool}}));
    REQUIRE(ks::from_binary_into(shed, *ks::to_binary(shed), {.context = {pool}}));
    CHECK(*ks::to_json(shed) == text);
    CHECK_FALSE(ks::from_json_into(shed, R"({"pooled":[{},{"coins":"x"}]})", {.context = {pool}}));
    CHECK(pool.taken == std::set{shed.pooled[0].get()});
}

TEST_CASE("several roots are saved as a list, and load in their places, an immovable one too") {
    Realm& realm = Realm::get();
    for (const ks::body_format format : {ks::body_format::json, ks::body_format::binary}) {
        ks::save_store store(std::make_shared<ks::memory_storage>(), {.threads = false, .body = format});
        realm.day = 9;
        Camera camera{&realm, 4};
        REQUIRE(store.save(1, std::tie(std::as_const(camera), realm)));
        camera = {};
        realm.day = realm.unsaved = 5;
        REQUIRE(store.load_into(1, std::tie(camera, realm)));
        CHECK(camera.looks_at == &realm);
        CHECK(realm.unsaved == 5);
        CHECK(*ks::to_json(std::tie(camera, realm)) == R"([{"looks_at":{"$ref":"1"},"zoom":4},{"$id":"1","day":9}])");
    }
}

TEST_CASE("tied roots all change or none, and keep the fields that the text lacks") {
    Realm& realm = Realm::get();
    realm.day = 2;
    Camera camera{nullptr, 3};
    CHECK(failure_of(ks::from_json_into(std::tie(camera, realm), R"([{"zoom":8},{"day":"x"}])")) ==
          place(errc::type_mismatch, "/1/day"));
    CHECK(failure_of(ks::from_json_into(std::tie(camera, realm), R"([{"zoom":8}])")) == place(errc::wrong_length, ""));
    CHECK(camera.zoom == 3);
    REQUIRE(ks::from_json_into(std::tie(camera, realm), R"([{},{"day":6}])"));
    CHECK(camera.zoom == 3);
    CHECK(realm.day == 6);
}

}  // namespace construction_test
