#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>
#include <keepsake/scene.hpp>

namespace before_delete_test {

namespace ks = keepsake;

struct Ledger {
    int alive = 0;
    /// Objects that ended with no call of `before_delete`, or with more than one.
    int missed = 0;
    int repeated = 0;
};
inline Ledger ledger;

/// It has no move constructor, so a move of it would be a copy.
struct Chest {
    Chest() { ++ledger.alive; }
    Chest(const Chest& other) : gold(other.gold) { ++ledger.alive; }
    Chest& operator=(const Chest&) = default;
    ~Chest() {
        --ledger.alive;
        ledger.missed += calls == 0 ? 1 : 0;
        ledger.repeated += calls > 1 ? 1 : 0;
    }

    int gold = 0;
    int calls = 0;
};

struct Town {
    Chest hall;
    std::unique_ptr<Chest> bank;
    std::shared_ptr<Chest> guild = std::make_shared<Chest>();
    std::shared_ptr<Chest> temple;
    std::optional<Chest> toll;
    std::array<Chest, 2> gates;
    std::vector<Chest> houses = std::vector<Chest>(1);
    std::map<int, Chest> farms;
    std::variant<int, std::unique_ptr<Chest>> prize;
    int day = 0;
};

struct OldCart {
    Chest load;
};
struct Cart {
    Chest cargo;
};

struct IronChest : Chest {};

struct Safe {
    [[nodiscard]] int code() const { return dial; }
    void set_code(int number) { dial = number; }
    int dial = 0;
    int tries = 0;
};
struct Bank {
    std::optional<Safe> safe;
};

inline bool refuses = false;

}  // namespace before_delete_test

template <> struct keepsake::describe<before_delete_test::Chest> {
    using T = before_delete_test::Chest;
    static constexpr auto value = members(field<&T::gold>, field<&T::calls>.skip()).identity();
    static void before_delete(T& chest) { ++chest.calls; }
};
template <> struct keepsake::describe<before_delete_test::IronChest> : describe<before_delete_test::Chest> {
    static constexpr auto value = members(base<before_delete_test::Chest>);
};
template <> struct keepsake::describe<before_delete_test::Safe> {
    using T = before_delete_test::Safe;
    static constexpr auto value =
        members(property<&T::code, &T::set_code>("code"), field<&T::dial>.skip(), field<&T::tries>.skip());
    static void before_delete(T& safe) { safe.tries = -1; }
};
template <> struct keepsake::describe<before_delete_test::Bank> {
    static constexpr auto value = record().after_load([](before_delete_test::Bank& /*bank*/) -> result<void> {
        if (before_delete_test::refuses) return error{.detail = "the game refuses it"};
        return {};
    });
};
template <> struct keepsake::describe<decltype(before_delete_test::Town::prize)> {
    static constexpr auto value = tagged(tag<int>("gold"), tag<std::unique_ptr<before_delete_test::Chest>>("chest"));
};
template <> struct keepsake::describe<before_delete_test::Town> {
    static constexpr auto value = record().after_load([](before_delete_test::Town& /*town*/) -> result<void> {
        if (before_delete_test::refuses) return error{.detail = "the game refuses it"};
        return {};
    });
};
template <> struct keepsake::describe<before_delete_test::Cart> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(
        from_version<1>([](const before_delete_test::OldCart& old) { return before_delete_test::Cart{old.load}; }));
};

namespace before_delete_test {

const std::string full =
    R"({"hall":{"$id":"1","gold":1},"bank":{"$id":"2","gold":2},"guild":{"$id":"3","gold":3},"temple":{"$ref":"3"},)"
    R"("toll":{"$id":"4","gold":4},"gates":[{"$id":"5","gold":5},{"$id":"6","gold":6}],)"
    R"("houses":[{"$id":"7","gold":7},{"$id":"8","gold":8}],"farms":{"1":{"$id":"9","gold":9}},)"
    R"("prize":{"chest":{"$id":"10","gold":10}},"day":1})";
const std::string bare =
    R"({"bank":null,"guild":null,"temple":null,"toll":null,"houses":[],"farms":{},"prize":{"gold":1}})";

/// The game's own objects are never disarmed, so each of those counts as missed when it ends.
template <class Loads> void check_loads(Loads loads) {
    ledger = {};
    int kept = 0;
    {
        Town town;
        loads(town);
        CHECK(ledger.missed == 0);
        kept = ledger.alive;
    }
    CHECK(ledger.missed == kept);
    CHECK(ledger.repeated == 0);
    CHECK(ledger.alive == 0);
}

TEST_CASE("before_delete is called once for each object that a load replaces, wherever it is held") {
    check_loads([](Town& town) {
        for (const std::string& text : {full, full, bare, full}) REQUIRE(ks::from_json_into(town, text));
        CHECK(ks::to_json(town).value_or({}) == full);
        REQUIRE(ks::from_binary_into(town, *ks::to_binary(town)));
        CHECK(ks::to_json(town).value_or({}) == full);
    });
}

TEST_CASE("before_delete is called once for each object of a load that fails, wherever it fails") {
    check_loads([](Town& town) {
        REQUIRE(ks::from_json_into(town, full));
        const auto bytes = *ks::to_binary(town);
        for (std::size_t size = 0; size != full.size(); ++size)
            REQUIRE_FALSE(ks::from_json<Town>(full.substr(0, size)));
        for (auto cut = bytes; !cut.empty();) {
            cut.pop_back();
            REQUIRE_FALSE(ks::from_binary_into(town, cut));
        }
        refuses = true;
        for (const std::string& text : {full, bare}) CHECK_FALSE(ks::from_json_into(town, text));
        refuses = false;
        CHECK(ks::to_json(town).value_or({}) == full);
    });
}

TEST_CASE("before_delete is called once for each object around a value that does not fit") {
    for (std::size_t at = 0; (at = full.find(R"("gold":)", at)) != std::string::npos; ++at) {
        std::string text = full;
        text.insert(at + 7, R"([],"gold":)");
        std::string wrong = full;
        wrong.insert(wrong.find('}', at), ".5");
        INFO(wrong);
        check_loads([&](Town& town) {
            CHECK_FALSE(ks::from_json_into(town, wrong));
            CHECK(ks::from_json_into(town, wrong, {.salvage = true}));
            CHECK(ks::from_json_into(town, text, {.duplicate_keys = ks::key_policy::ignore, .salvage = true}));
        });
    }
}

TEST_CASE("a before_delete that a description inherits is called once") {
    IronChest chest;
    ledger = {};
    REQUIRE(ks::from_json_into(chest, R"({"gold":1})"));
    CHECK((ledger.missed == 0 && ledger.repeated == 0));
}

TEST_CASE("an optional that cannot be moved is filled through its setters, and a refused load puts it back") {
    Bank bank;
    REQUIRE(ks::from_json_into(bank, R"({"safe":{"code":4}})"));
    bank.safe.value().tries = 7;
    refuses = true;
    CHECK(!ks::from_json_into(bank, R"({"safe":null})"));
    refuses = false;
    CHECK((bank.safe.value().code() == 4 && bank.safe.value().tries == 7));
}

TEST_CASE("before_delete is called for the structs of a step, and for what a restore function leaves") {
    Cart cart;
    int restored = 0;
    check_loads([&](Town& town) {
        ks::save_store store(std::make_shared<ks::memory_storage>());
        ks::scene scene;
        REQUIRE(ks::from_json_into(cart, R"({"load":{"gold":5}})"));
        const auto capture = [&]() -> const Cart& { return cart; };
        const auto restore = [&](const Cart& saved) { restored = saved.cargo.gold; };
        const auto handle = scene.add("cart", {{"Cart", capture, restore}, {"Town", town}});
        REQUIRE(scene.save_all(store, 1));
        REQUIRE(scene.load_all(store, 1));
    });
    CHECK(restored == 5);
}

}  // namespace before_delete_test
