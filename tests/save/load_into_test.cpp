#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/binary.hpp>
#include <save/types.hpp>

namespace load_into_test {

using namespace saves;

struct OldPet {
    int age = 0;
};
struct OldGame {
    int gold = 0;
    OldPet pet;
    std::optional<OldPet> guest;
};

struct Pet {
    int age = 0;
    int tricks = 1;
    int texture = 0;
};
struct Game {
    int gold = 0;
    Pet pet{.tricks = 2};
    std::optional<Pet> guest;
    std::unique_ptr<Pet> stray;
    std::vector<std::string> flags{"new"};
    int luck = 7;

    [[nodiscard]] int get_luck() const { return luck; }
    void set_luck(int next) { luck = next; }
};

struct Locked {
    std::mutex lock;
    int count = 1;
};
/// An optional of a `Locked` cannot be moved, so this is read in its place.
struct Vault {
    int gold = 0;
    bool opened = false;
    std::optional<Locked> spare;
    std::optional<Locked> gone;
    std::optional<Locked> given{std::in_place};
};
struct Bank {
    std::unique_ptr<Vault> vault;
};

struct Member {
    int level = 1;
};
struct Party {
    Member hero;
    const Member* leader = &hero;
    std::vector<Member*> order{&hero};
};

}  // namespace load_into_test

template <> struct keepsake::describe<load_into_test::Pet> {
    static constexpr auto value = record(field<&load_into_test::Pet::texture>.skip());
};
template <> struct keepsake::describe<load_into_test::Game> {
    using T = load_into_test::Game;
    static constexpr auto value = members(field<&T::gold>, field<&T::pet>, field<&T::guest>, field<&T::stray>,
                                          field<&T::flags>, property<&T::get_luck, &T::set_luck>("luck"));
};
template <> struct keepsake::describe<load_into_test::Member> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<load_into_test::Locked> {
    static constexpr auto value = record(field<&load_into_test::Locked::lock>.skip());
};

namespace load_into_test {

inline Game played() { return {900, {9, 9, 41}, Pet{9, 9, 42}, std::make_unique<Pet>(), {"boss"}, 99}; }

TEST_CASE_FIXTURE(with_store, "load_into gives what load gives, and leaves the members that are not saved") {
    for (const ks::body_format body : {ks::body_format::json, ks::body_format::binary}) {
        ks::save_store each(shared, {.body = body});
        REQUIRE(each.save(1, OldGame{5, {3}, OldPet{4}}));
        Game live = played();
        REQUIRE(each.load_into(1, live));
        CHECK(*ks::to_json(live) == *ks::to_json(*each.load<Game>(1)));
        CHECK((live.gold == 5 && live.pet.tricks == 2 && !live.stray && live.luck == 7));
        CHECK((live.pet.texture == 41 && live.guest->texture == 42));
    }
}

TEST_CASE_FIXTURE(with_store, "a field that salvage drops keeps nothing of the game before") {
    REQUIRE(store.save_text(1, R"({"gold":[]})"));
    Game live = played();
    REQUIRE(store.load_into(1, live, {.salvage = true}));
    CHECK(live.gold == 0);
}

TEST_CASE_FIXTURE(with_store, "absent fields get their initialisers where a part cannot be moved") {
    REQUIRE(store.save_text(1, R"({"gold":5})"));
    Vault live;
    live.opened = true;
    live.spare.emplace();
    live.gone.emplace();
    live.given.reset();
    REQUIRE(store.load_into(1, live));
    CHECK(*ks::to_json(live) == R"({"gold":5,"opened":false,"spare":null,"gone":null,"given":{"count":1}})");

    REQUIRE(store.save_text(2, R"({"vault":{"gold":6}})"));
    Bank bank{std::make_unique<Vault>()};
    bank.vault->opened = true;
    bank.vault->gone.emplace();
    REQUIRE(store.load_into(2, bank));
    CHECK((bank.vault->gold == 6 && !bank.vault->opened && !bank.vault->gone));
}

TEST_CASE_FIXTURE(with_store, "an initialiser that points into its own object points into the live one") {
    REQUIRE(store.save_text(ks::autosave, R"({"hero":{"level":3}})"));
    Party live{.leader = nullptr, .order = {}};
    REQUIRE(store.load_into(ks::autosave, live));
    CHECK((live.hero.level == 3 && live.leader == &live.hero && live.order == std::vector{&live.hero}));
}

TEST_CASE("from_json_into and from_binary_into merge") {
    Game live = played();
    REQUIRE(ks::from_json_into(live, R"({"gold":5})"));
    REQUIRE(ks::from_binary_into(live, *ks::to_binary(OldGame{6, {3}, {}})));
    CHECK((live.gold == 6 && live.pet.tricks == 9 && live.stray && live.luck == 99));
}

}  // namespace load_into_test
