// A store asks a type's table what a file holds that the type has no place for. The reader must agree with the answer.
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <keepsake/save.hpp>
#include <storage/helpers.hpp>

#include "support/classes.hpp"
#include "support/generator.hpp"

namespace surplus_test {

using namespace saves;

template <class T> std::size_t surplus_in(std::string_view json) {
    return ks::detail::checked_version<T>().probe.surplus_in(json).values.size();
}

/// Adds a member to each object in turn. The type has no place for it exactly if the reader says so.
template <class T> void check_against_reader(const std::string& json) {
    INFO(json);
    CHECK(surplus_in<T>(json) == 0);
    for (ks::json_cursor at(json); !at.at_end();) {
        if (at.next() != "}") continue;
        const std::size_t end = json.rfind('}', json.size() - at.rest().size() - 1);
        const bool is_first = json[json.find_last_not_of(" \n", end - 1)] == '{';
        const std::string more = std::string(json).insert(end, is_first ? R"("pets":[7])" : R"(,"pets":[7])");
        const auto read = ks::from_json<T>(more, {.lenient = true});
        // A load that fails says so itself.
        if (!read) continue;
        INFO(more);
        CHECK((surplus_in<T>(more) != 0) == warns(read, errc::unknown_key));
    }
}

TEST_CASE("a struct of every shape has a place for what it writes, and none for a key that it skips") {
    everything::generator make(std::mt19937_64(1));
    for (int round = 0; round < 200; ++round) {
        const std::string json = *ks::to_json(make.all(), everything::style(round));
        CHECK(surplus_in<everything::All>(json) == 0);
        if (round < 12) check_against_reader<everything::All>(json);
    }
}

struct Chest {
    std::vector<std::unique_ptr<classes::Item>> items;
};

TEST_CASE("so have classes with pointers and subclasses, in every dialect") {
    using namespace classes;
    World world;
    world.crowd.resize(2);
    world.shared.push_back(std::make_shared<Unit>());
    world.hero.ally = world.shared[0];
    world.hero.target = world.selected = &world.crowd[1];
    world.named["Bo"].held = std::make_unique<Sword>();
    auto bag = std::make_unique<Bag>();
    bag->contents.push_back(std::make_unique<Sword>());
    bag->contents.push_back(nullptr);
    world.hero.held = std::move(bag);
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::newtonsoft}) {
        check_against_reader<World>(*ks::to_json(world, {.dialect = dialect}));
    }
    Chest chest;
    chest.items.push_back(std::move(world.hero.held));
    check_against_reader<Chest>(*ks::to_json(chest, {.dialect = ks::dialect::unity}));
}

enum class Pet { Cat, Dog };
struct Home {
    Pet pet{};
    std::int8_t rooms{};
    std::array<int, 2> cell{};
    std::map<Pet, int> fed;
};

TEST_CASE("a name, a number, an element or a kind of value that does not fit is surplus") {
    CHECK(surplus_in<Home>(R"({"PET":"dog", /* a comment */ "rooms":127,"cell":[1,2,],"fed":{"Cat":1}})") == 0);
    for (const char* json : {R"({"pet":"Dragon"})", R"({"rooms":128})", R"({"rooms":"many"})", R"({"cell":[1,2,3]})",
                             R"({"fed":{"Dragon":1}})", R"({"cell":{"x":1}})", R"({"rooms":1,"ROOMS":2})",
                             R"({"references":[]})", "[1]", "7"}) {
        CHECK(surplus_in<Home>(json) == 1);
    }
}

enum class Harm { Burn = 1, Chill = 2 };

}  // namespace surplus_test

template <> struct keepsake::describe<surplus_test::Harm> {
    static constexpr auto value = enumeration(enumerator<surplus_test::Harm::Burn>.name("Fire Damage")).flags();
};

namespace surplus_test {

TEST_CASE("flags are parted where the reader parts them, which is not at a space") {
    for (const char* json : {R"("Fire Damage|Chill")", R"("chill, Fire Damage")", R"("Chill|4")", R"("")", "3",
                             R"("Chill Chill")", R"("Chill|Acid")"}) {
        INFO(json);
        CHECK((surplus_in<Harm>(json) == 0) == static_cast<bool>(ks::from_json<Harm>(json)));
    }
}

TEST_CASE("text that was saved unchecked does not hold a store up") {
    for (const char* rubbish : {"{:::", R"({"cell":[,,}})", "{\"fed\":[{{{{", "]]]", ""}) {
        ks::save_store store(std::make_shared<ks::memory_storage>());
        REQUIRE(store.save_text(1, rubbish, {1}, {.check_text = false}));
        for (int i = 0; i < 3; ++i) CHECK(store.save(1, Home{}));
    }
}

}  // namespace surplus_test
