// A game with a mod turned off loads and saves worlds that were made with it on.
#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>

#include "support/json.hpp"

#if defined(KEEPSAKE_RTTI)

namespace mods_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

/// A build of the game: whether the mod is on, and how items are tagged.
template <bool On, bool Keyed> struct build {
    static constexpr bool on = On, keyed = Keyed;
};

template <class B> struct Item {
    virtual ~Item() = default;
    int serial = 0;
    std::unique_ptr<Item> socket;
};
template <class B> struct Gem : Item<B> {
    std::shared_ptr<Item<B>> shared;
    Item<B>* raw = nullptr;
};
template <class B> struct Unknown : Item<B> {
    ks::value kept;
};

struct Unit {
    std::string name;
    int hp = 10;
};

/// The mod's own hierarchy has no identity, and a tag key that the game does not know.
struct Spell {
    virtual ~Spell() = default;
};
struct Curse : Spell {
    Unit* victim = nullptr;
};
template <class B> struct Wand : Item<B> {
    Item<B>* raw = nullptr;
    std::weak_ptr<Item<B>> weak;
    std::shared_ptr<Item<B>> shared;
    std::vector<std::unique_ptr<Item<B>>> owned;
    std::unique_ptr<Spell> spell;
    Unit* user = nullptr;
};

template <class B> struct World {
    std::vector<std::shared_ptr<Item<B>>> items;
    std::vector<std::unique_ptr<Item<B>>> chest;
    std::vector<Unit> units;
    std::vector<std::shared_ptr<Item<B>>> more;
};

template <class B> constexpr auto item_tags() {
    if constexpr (B::on) {
        return ks::tagged(ks::tag<Gem<B>>("Game.Gem, Game"), ks::tag<Wand<B>>("Mod.Wand, Mod"));
    } else {
        return ks::tagged(ks::tag<Gem<B>>("Game.Gem, Game")).template otherwise<Unknown<B>>();
    }
}

/// A world whose units are held in each way but by a `shared_ptr`.
struct Camp {
    Unit chief;
    std::vector<Unit> units;
    std::vector<std::unique_ptr<Unit>> boxed;
    ks::value::object extra;
};

/// A record with no identity, to which a mod has added some.
struct Tent {
    int size = 0;
    ks::value::object extra;
};
struct Field {
    std::vector<Unit> units;
    std::vector<Tent> tents;
    ks::value notes;
};

struct Guards {
    std::array<Unit, 2> pair;
    ks::value notes;
};

}  // namespace mods_test

template <class B> struct keepsake::describe<mods_test::Item<B>> {
    using Item = mods_test::Item<B>;
    static constexpr auto value = members(field<&Item::serial>, field<&Item::socket>).identity();
    static constexpr auto subclasses = B::keyed ? mods_test::item_tags<B>().key("kind") : mods_test::item_tags<B>();
};
template <class B> struct keepsake::describe<mods_test::Gem<B>> {
    using Gem = mods_test::Gem<B>;
    static constexpr auto value = members(base<mods_test::Item<B>>, field<&Gem::shared>, field<&Gem::raw>);
};
template <class B> struct keepsake::describe<mods_test::Unknown<B>> {
    static constexpr auto value = members(base<mods_test::Item<B>>, field<&mods_test::Unknown<B>::kept>);
};
template <class B> struct keepsake::describe<mods_test::Wand<B>> {
    using Wand = mods_test::Wand<B>;
    static constexpr auto value =
        members(base<mods_test::Item<B>>, field<&Wand::raw>, field<&Wand::weak>, field<&Wand::shared>,
                field<&Wand::owned>, field<&Wand::spell>, field<&Wand::user>);
};
template <> struct keepsake::describe<mods_test::Spell> {
    static constexpr auto value = members();
    static constexpr auto subclasses = tagged(tag<mods_test::Curse>("Mod.Curse, Mod")).key("school");
};
template <> struct keepsake::describe<mods_test::Curse> {
    static constexpr auto value = members(base<mods_test::Spell>, field<&mods_test::Curse::victim>);
};
template <> struct keepsake::describe<mods_test::Unit> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<mods_test::Camp> {
    static constexpr auto value = record(field<&mods_test::Camp::extra>.unknown_keys());
};
template <> struct keepsake::describe<mods_test::Tent> {
    static constexpr auto value = record(field<&mods_test::Tent::extra>.unknown_keys());
};

namespace mods_test {

using On = build<true, true>;
using Off = build<false, true>;

/// Makes a world with every kind of pointer between the game's objects and the mod's.
template <class B> class world_maker {
public:
    explicit world_maker(unsigned seed) : random_(seed) {}

    World<B> make() {
        World<B> world;
        for (std::size_t n = below(4); n > 0; --n) world.units.push_back({below(2) == 0 ? "orc" : ""});
        for (std::size_t n = 1 + below(4); n > 0; --n) world.items.push_back(shared_item(0, true));
        for (std::size_t n = below(3); n > 0; --n) world.chest.push_back(new_item(0, true));
        for (std::size_t n = below(3); n > 0; --n) world.more.push_back(shared_item(0, true));
        // The game's own raw pointers are null, with the mod off, if only the mod owns their object.
        for (Gem<B>* const gem : gems_) gem->raw = any_of(games_own_);
        for (Wand<B>* const wand : wands_) {
            wand->raw = any_of(all_);
            wand->weak = any_of(shared_);
            if (world.units.empty()) continue;
            wand->user = &world.units[below(world.units.size())];
            if (below(2) != 0) continue;
            auto curse = std::make_unique<Curse>();
            curse->victim = &world.units[below(world.units.size())];
            wand->spell = std::move(curse);
        }
        return world;
    }

private:
    std::size_t below(std::size_t bound) { return random_() % bound; }
    template <class T> T any_of(const std::vector<T>& all) {
        return all.empty() || below(4) == 0 ? T() : all[below(all.size())];
    }

    /// An object is shared only once it is complete, so there is no cycle of owners.
    std::shared_ptr<Item<B>> shared_item(int depth, bool is_games) {
        if (!shared_.empty() && below(3) == 0) return shared_[below(shared_.size())];
        std::shared_ptr<Item<B>> item = new_item(depth, is_games);
        shared_.push_back(item);
        return item;
    }

    std::unique_ptr<Item<B>> new_item(int depth, bool is_games) {
        const auto goes_on = [&] { return depth < 4 && below(2) == 0; };
        std::unique_ptr<Item<B>> item;
        if (below(2) == 0) {
            auto gem = std::make_unique<Gem<B>>();
            if (goes_on()) gem->shared = shared_item(depth + 1, is_games);
            gems_.push_back(gem.get());
            item = std::move(gem);
        } else {
            auto wand = std::make_unique<Wand<B>>();
            if (goes_on()) wand->shared = shared_item(depth + 1, false);
            for (int i = 0; i < 2 && goes_on(); ++i) wand->owned.push_back(new_item(depth + 1, false));
            wands_.push_back(wand.get());
            item = std::move(wand);
        }
        if (goes_on() && goes_on()) item->socket = new_item(depth + 1, is_games);
        item->serial = static_cast<int>(all_.size());
        all_.push_back(item.get());
        if (is_games) games_own_.push_back(item.get());
        return item;
    }

    std::mt19937 random_;
    std::vector<Item<B>*> all_, games_own_;
    std::vector<std::shared_ptr<Item<B>>> shared_;
    std::vector<Gem<B>*> gems_;
    std::vector<Wand<B>*> wands_;
};

/// The three dialects, and binary.
constexpr std::size_t formats = 4;

template <class T> std::string saved(const T& world, std::size_t format) {
    constexpr std::array dialects{ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft};
    auto written = format < dialects.size() ? ks::to_json(world, {.dialect = dialects[format]}) : ks::to_binary(world);
    REQUIRE(failure_of(written) == failure_of(ks::result<void>()));
    for (const ks::warning& note : written.warnings()) CHECK(note.code != errc::broken_reference);
    return std::move(*written);
}

template <class T> T loaded(const std::string& bytes) {
    INFO(bytes.substr(0, 8000));
    auto read = bytes.starts_with('{') ? ks::from_json<T>(bytes) : ks::from_binary<T>(bytes);
    REQUIRE(failure_of(read) == failure_of(ks::result<void>()));
    CHECK(warnings_of(read) == "");
    return std::move(*read);
}

template <bool Keyed> void check_random_worlds() {
    using on = build<true, Keyed>;
    for (unsigned seed = 0; seed < 100; ++seed) {
        const World<on> world = world_maker<on>(seed).make();
        const std::string right = saved(world, 0);
        for (std::size_t first = 0; first < formats; ++first) {
            std::mt19937 random(seed);
            std::string bytes = saved(world, first);
            for (unsigned round = 0; round < 3; ++round) {
                const std::size_t format = (round == 0 ? seed : random()) % formats;
                INFO("seed ", seed, ", from format ", first, ", round ", round, " to format ", format);
                bytes = saved(loaded<World<build<false, Keyed>>>(bytes), format);
                REQUIRE(saved(loaded<World<on>>(bytes), 0) == right);
            }
        }
    }
}

TEST_CASE("random worlds outlast saves with the mod off, from any format to any other") {
    check_random_worlds<true>();
    check_random_worlds<false>();
}

TEST_CASE("a chain of a mod's rows takes no depth, and the text stays as long as it was") {
    constexpr std::size_t count = 3000;
    World<On> world;
    world.items.push_back(std::make_shared<Wand<On>>());
    auto& rails = static_cast<Wand<On>&>(*world.items[0]).owned;
    for (std::size_t i = 0; i < count; ++i) {
        auto rail = std::make_unique<Wand<On>>();
        rail->raw = i != 0 ? rails.back().get() : nullptr;
        rails.push_back(std::move(rail));
    }
    std::ranges::reverse(rails);
    const std::string rows = saved(world, 1);
    std::string bytes = rows;
    for (const std::size_t format : {1U, 0U, 3U, 0U, 1U}) {
        bytes = saved(loaded<World<Off>>(bytes), format);
        CHECK(bytes.size() < 2 * rows.size());
        CHECK(saved(loaded<World<On>>(bytes), 1) == rows);
    }
}

std::string row(std::size_t id, const std::string& data) {
    return R"({"rid":)" + std::to_string(id) + R"(,"type":{"class":"Wand","ns":"Mod","asm":"Mod"},"data":)" + data +
           "}";
}
std::string with_rows(const std::string& rows) {
    return R"({"items":[{"rid":1}],"references":{"version":2,"RefIds":[)" + rows + "]}}";
}

TEST_CASE("rows that own each other in a long ring are kept, and freed") {
    constexpr std::size_t count = 30000;
    std::string rows = row(1, R"({"shared":{"rid":2}})");
    for (std::size_t id = 2; id <= count; ++id)
        rows += "," + row(id, R"({"shared":{"rid":)" + std::to_string(id < count ? id + 1 : 2) + "}}");
    const std::string unity = saved(loaded<World<Off>>(with_rows(rows)), 1);
    CHECK(unity.find(R"({"rid":)" + std::to_string(999 + count) + ",") != std::string::npos);
    const std::string native = saved(loaded<World<Off>>(unity), 0);
    CHECK(saved(loaded<World<Off>>(native), 0) == native);
}

TEST_CASE("a row whose data is a reference to itself is kept as it is") {
    const auto world = loaded<World<Off>>(with_rows(row(1, R"({"shared":{"rid":2}})") + "," + row(2, R"({"rid":2})")));
    CHECK(saved(world, 0).find(R"("$type":"Mod.Wand, Mod","rid":2})") != std::string::npos);
}

TEST_CASE("a row whose owner the game has removed does not cost the save") {
    auto world = loaded<World<Off>>(R"({"items":[{"rid":1},{"rid":2}],"references":{"version":2,"RefIds":[)" +
                                    row(1, R"({"raw":{"rid":3}})") + "," + row(2, R"({"owned":[{"rid":3}]})") + "," +
                                    row(3, "{}") + "]}}");
    world.items.pop_back();
    for (const std::size_t format : {0U, 1U}) {
        const auto read = ks::from_json<World<On>>(saved(world, format));
        REQUIRE(read);
        CHECK(read.warnings().size() == 1);
        CHECK(static_cast<const Wand<On>&>(*read->items.at(0)).raw == nullptr);
    }
}

TEST_CASE("a shared object that the game has dropped leaves null inside its tag") {
    using wrapped = World<build<false, false>>;
    auto world = loaded<wrapped>(
        saved(loaded<wrapped>(
                  R"({"items":[{"Mod.Wand, Mod":{"shared":{"Game.Gem, Game":{"$id":"1"}}}}],"more":[{"$ref":"1"}]})"),
              0));
    world.more.clear();
    const auto text = ks::to_json(world);
    CHECK(text.warnings().size() == 1);
    using on = build<true, false>;
    CHECK(static_cast<const Wand<on>&>(*loaded<World<on>>(*text).items.at(0)).shared == nullptr);
}

TEST_CASE("a mod's object whose tag key is in another letter case can be saved") {
    const auto world = ks::from_json<World<Off>>(R"({"chest":[{"user":null,"Kind":"Mod.Wand, Mod"}]})");
    REQUIRE(world);
    CHECK(saved(*world, 0).find(R"({"$id":"1","kind":"Mod.Wand, Mod","serial":0,"socket":null,"user":null})") !=
          std::string::npos);
}

/// The names of the units that the kept key `marks` leads to, with a dash for each null.
std::string marked(const Camp& camp) {
    const auto text = ks::to_json(camp);
    const ks::value json = *ks::from_json<ks::value>(*text);
    std::map<std::string, std::string> names;
    const auto note = [&](const ks::value& unit) {
        names[*unit.find("$id")->as_string()] = *unit.find("name")->as_string();
    };
    note(*json.find("chief"));
    for (const char* list : {"units", "boxed"}) std::ranges::for_each(*json.find(list)->as_array(), note);
    std::string all;
    for (const ks::value& mark : *json.find("marks")->as_array())
        all += mark.is_null() ? "-" : names.at(*mark.find("$ref")->as_string());
    CHECK(std::cmp_equal(text.warnings().size(), std::ranges::count(all, '-')));
    return all;
}

TEST_CASE("a kept pointer follows its object, or becomes null, and never leads to another") {
    Camp camp;
    REQUIRE(ks::from_json_into(camp, R"({"chief":{"$id":"1","name":"C"},"units":[{"$id":"2","name":"a"},)"
                                     R"({"$id":"3","name":"b"}],"boxed":[{"$id":"4","name":"r"}],)"
                                     R"("marks":[{"$ref":"1"},{"$ref":"2"},{"$ref":"3"},{"$ref":"4"}]})"));
    CHECK(marked(camp) == "Cabr");
    SUBCASE("erased") {
        camp.units.erase(camp.units.begin());
        CHECK(marked(camp) == "C-br");
    }
    SUBCASE("another at the same address") {
        *camp.boxed[0] = Unit{"p"};
        CHECK(marked(camp) == "Cab-");
    }
    SUBCASE("sorted, and in a larger list") {
        std::ranges::reverse(camp.units);
        CHECK(marked(camp) == "Cabr");
        camp.units.resize(100);
        CHECK(marked(camp) == "Cabr");
    }
    SUBCASE("copied") {
        const Camp copy{camp.chief, camp.units, {}, camp.extra};
        CHECK(marked(copy) == "Cab-");
    }
    SUBCASE("changed, in a world that has moved") {
        Camp moved = std::move(camp);
        moved.chief = {"D", 1};
        moved.units[0].hp = moved.boxed[0]->hp = 1;
        CHECK(marked(moved) == "Dabr");
        std::ranges::reverse(moved.units);
        CHECK(marked(moved) == "D-br");
    }
}

TEST_CASE("a copy of a mod's object gets its own copy of what that owns") {
    auto world = loaded<World<Off>>(R"({"items":[{"$id":"1","kind":"Mod.Wand, Mod","raw":{"$ref":"2"},)"
                                    R"("owned":[{"$id":"2","kind":"Game.Gem, Game"}]}]})");
    const auto copy = std::make_shared<Unknown<Off>>();
    copy->kept = static_cast<const Unknown<Off>&>(*world.items[0]).kept;
    world.more.push_back(copy);
    for (std::size_t format = 0; format < formats; ++format) {
        const auto on = loaded<World<On>>(saved(world, format));
        CHECK(static_cast<const Wand<On>&>(*on.items.at(0)).raw != nullptr);
        CHECK(static_cast<const Wand<On>&>(*on.more.at(0)).owned.at(0) != nullptr);
    }
}

TEST_CASE("each warning has the path of its own pointer") {
    auto camp = loaded<Camp>(R"({"units":[{"$id":"1","name":"a"},{"$id":"2","name":"b"}],)"
                             R"("marks":[{"$ref":"2"},{"$ref":"1"},{"$ref":"2"}],"last":{"$ref":"1"}})");
    camp.units.erase(camp.units.begin());
    CHECK(warnings_of(ks::to_json(camp)) ==
          place(errc::broken_reference, "/marks/1") + place(errc::broken_reference, "/last"));
}

TEST_CASE("a twin does not pass for the one whose place it has taken") {
    auto camp = loaded<Camp>(R"({"units":[{"$id":"1","name":"a"},{"$id":"2","name":"a"}],"marks":[{"$ref":"1"}]})");
    camp.units[1].hp = 1;
    CHECK(marked(camp) == "a");
    camp.units[1].hp = camp.units[0].hp;
    camp.units.erase(camp.units.begin());
    CHECK(marked(camp) == "-");
}

TEST_CASE("twins in the root's own bytes are told apart after it has moved") {
    const std::string text =
        R"({"pair":[{"$id":"1","name":"","hp":1},{"$id":"2","name":"","hp":1}],"notes":{"$ref":"2"}})";
    CHECK(saved(loaded<Guards>(text), 0) == text);
}

TEST_CASE("an id among unknown keys is given anew, and one that links nothing stays the user's text") {
    auto field = loaded<Field>(R"({"tents":[{"$id":"1","size":2}],)"
                               R"("notes":[{"$ref":"1"},{"$id":"urn:a","b":{"$ref":"#/c"}}]})");
    field.units.emplace_back();
    field.tents.push_back(field.tents[0]);
    CHECK(saved(field, 0) == R"({"units":[{"$id":"1","name":"","hp":10}],"tents":[{"size":2,"$id":"2"},{"size":2}],)"
                             R"("notes":[{"$ref":"2"},{"$id":"urn:a","b":{"$ref":"#/c"}}]})");
}

}  // namespace mods_test

#endif
