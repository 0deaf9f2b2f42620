// What rescue keeps of a save with subclasses, pointers and versions must load, and run no migration.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/binary/rescue.hpp>

namespace rescued_graphs {

namespace ks = keepsake;

inline int steps_run = 0;
inline constexpr auto count_step = [](ks::value& /*object*/) { ++steps_run; };
struct second_version {
    static constexpr int version = 2;
    static constexpr auto migrations = ks::migration_chain(ks::from_version<1>(count_step));
};

struct Purse {
    int cents = 0;
    std::string owner;
};
struct Coin {
    int worth = 0;
    std::int16_t year = 0;
};
struct Gem : Coin {
    int carats = 0;
};
using Loot = std::variant<Purse, Coin>;
using Prize = std::variant<Purse, bool>;

enum class tags : std::uint8_t { dollar_key, own_key, wrapped };

template <tags Style> struct Item {
    virtual ~Item() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int weight = 0;
    Item* twin = nullptr;
};
template <tags Style> struct Sword : Item<Style> {
    [[nodiscard]] std::string_view tag() const override { return "Game.Sword, Game"; }
    int damage = 0;
};
template <tags Style> struct Bag : Item<Style> {
    [[nodiscard]] std::string_view tag() const override { return "Game.Bag, Game"; }
    std::unique_ptr<Item<Style>> inside;
};

template <tags Style> struct Save {
    using item = Item<Style>;
    int gold = 0;
    item* selected = nullptr;
    std::map<item*, std::unique_ptr<item>> spares;
    Purse purse;
    std::vector<std::shared_ptr<item>> items;
    std::unique_ptr<item> held;
    std::weak_ptr<item> seen;
    item* last = nullptr;
};

/// It has no pointers, so binary stores none of it as JSON.
struct Vault {
    std::int64_t opened = 0;
    Purse purse;
    std::vector<Coin> coins;
    std::vector<Gem> gems;
    std::vector<Loot> loot;
    Prize prize;
    std::map<std::string, Purse> accounts;
    std::map<std::string, bool> doors;
    Coin lucky;
};

}  // namespace rescued_graphs

template <> struct keepsake::describe<rescued_graphs::Purse> : rescued_graphs::second_version {
    static constexpr auto value = record().versioned(1, "v");
};
template <> struct keepsake::describe<rescued_graphs::Coin> : rescued_graphs::second_version {
    static constexpr auto value = record().versioned(1, "mint");
};
template <> struct keepsake::describe<rescued_graphs::Gem> : rescued_graphs::second_version {
    static constexpr auto value =
        members(base<rescued_graphs::Coin>, field<&rescued_graphs::Gem::carats>).versioned(1, "$gem");
};
template <> struct keepsake::describe<rescued_graphs::Loot> {
    static constexpr auto value =
        tagged(tag<rescued_graphs::Purse>("purse"), tag<rescued_graphs::Coin>("coin")).key("kind");
};
template <> struct keepsake::describe<rescued_graphs::Prize> {
    static constexpr auto value = tagged(tag<rescued_graphs::Purse>("purse"));
};
template <rescued_graphs::tags Style>
struct keepsake::describe<rescued_graphs::Item<Style>> : rescued_graphs::second_version {
    using T = rescued_graphs::Item<Style>;
    static constexpr auto value = keepsake::members(field<&T::weight>, field<&T::twin>).identity().versioned();
    static constexpr auto subclasses = [] {
        constexpr auto wrapped = keepsake::tagged(tag<rescued_graphs::Sword<Style>>("Game.Sword, Game"),
                                                  tag<rescued_graphs::Bag<Style>>("Game.Bag, Game"))
                                     .told_by(&T::tag);
        if constexpr (Style == rescued_graphs::tags::wrapped) {
            return wrapped;
        } else {
            return wrapped.key(Style == rescued_graphs::tags::own_key ? "kind" : "$type");
        }
    }();
};
template <rescued_graphs::tags Style>
struct keepsake::describe<rescued_graphs::Sword<Style>> : rescued_graphs::second_version {
    static constexpr auto value =
        keepsake::members(base<rescued_graphs::Item<Style>>, field<&rescued_graphs::Sword<Style>::damage>)
            .versioned(1, "edge");
};
template <rescued_graphs::tags Style> struct keepsake::describe<rescued_graphs::Bag<Style>> {
    static constexpr auto value =
        keepsake::members(base<rescued_graphs::Item<Style>>, field<&rescued_graphs::Bag<Style>::inside>);
};
template <rescued_graphs::tags Style>
struct keepsake::describe<rescued_graphs::Save<Style>> : rescued_graphs::second_version {
    static constexpr auto value = keepsake::record().versioned(1, "rev");
};
template <> struct keepsake::describe<rescued_graphs::Vault> {
    static constexpr auto value = record(field<&rescued_graphs::Vault::doors>.via(entry_list<"door", "open">));
};

namespace rescued_graphs {
namespace {

template <tags Style> Save<Style> sample() {
    const auto sword = [](int damage) {
        auto made = std::make_unique<Sword<Style>>();
        made->weight = made->damage = damage;
        return made;
    };
    Save<Style> save{.gold = 5, .purse = {250, "Ada"}, .held = sword(9)};
    auto bag = std::make_shared<Bag<Style>>();
    bag->inside = sword(3);
    save.items = {sword(1), bag, nullptr, sword(2), bag};
    save.items[0]->twin = save.selected = save.held.get();
    save.last = bag->inside.get();
    save.seen = save.items[3];
    save.spares[save.items[0].get()] = sword(4);
    save.spares[save.items[3].get()] = sword(5);
    bag->twin = save.spares[save.items[3].get()].get();
    return save;
}

Vault vault() {
    Vault made{.opened = 7, .purse = {250, "Ada"}, .prize = Purse{30, "Bo"}, .lucky = {9, 1999}};
    for (int i = 1; i != 5; ++i) {
        made.coins.push_back({i, 1990});
        made.gems.push_back({{i, 1991}, 10 * i});
        made.loot.push_back(i % 2 == 0 ? Loot(Coin{i, 1992}) : Loot(Purse{i, "Cy"}));
        made.accounts[std::to_string(i)] = {100 * i, "Di"};
        made.doors[std::to_string(i)] = true;
    }
    return made;
}

using loader = ks::result<void> (*)(std::string_view json);
template <class T> ks::result<void> load(std::string_view json) {
    T target;
    return ks::from_json_into(target, json, {.lenient = true});
}

/// Each cut, and a gap at each byte, whose sizes take turns. `first` is where the data starts.
void check_damage(const std::string& whole, loader load_as_type, std::size_t first = 0) {
    constexpr std::array<std::size_t, 7> sizes{1, 4, 9, 20, 45, 100, 300};
    std::size_t kept_count = 0;
    std::string faults;
    for (std::size_t at = first; at != whole.size(); ++at) {
        for (const bool is_cut : {true, false}) {
            const ks::byte_range gap{at, (std::min)(whole.size(), at + sizes[at % sizes.size()])};
            std::string bytes = whole.substr(0, is_cut ? at : whole.size());
            if (!is_cut) bytes.replace(at, gap.end - at, gap.end - at, '\0');
            const ks::rescue_options options{.cut_short = is_cut};
            const auto kept = ks::is_binary(whole) ? ks::rescue_binary(bytes, {&gap, is_cut ? 0U : 1U}, options)
                                                   : ks::rescue_json(bytes, options);
            if (!kept) continue;
            ++kept_count;
            steps_run = 0;
            const ks::result<void> loaded = load_as_type(*kept);
            if ((!loaded || steps_run != 0) && faults.size() < 2000)
                faults += *kept + "\n  " + (loaded ? "is migrated" : loaded.error().message()) + "\n";
        }
    }
    CHECK(faults == "");
    CHECK(kept_count > (whole.size() - first) * 3 / 2);
}

template <class T> void check_every_form(const T& save, bool with_rows) {
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::newtonsoft, ks::dialect::unity}) {
        if (with_rows || dialect == ks::dialect::native)
            check_damage(*ks::to_json(save, {.dialect = dialect}), load<T>);
    }
    const std::string bytes = *ks::to_binary(save);
    std::size_t data = 0;
    while (!ks::rescue_binary(bytes.substr(0, data), {}, {.cut_short = true})) ++data;
    check_damage(bytes, load<T>, data - 8);
}

}  // namespace

TEST_CASE("what is kept of subclasses and pointers loads, and is not migrated") {
    check_every_form(sample<tags::dollar_key>(), true);
    check_every_form(sample<tags::own_key>(), false);
    check_every_form(sample<tags::wrapped>(), false);
}

TEST_CASE("what is kept of versioned structs, variants and entry lists loads, and is not migrated") {
    check_every_form(vault(), true);
    check_damage(*ks::to_json(vault(), {.pretty = true}), load<Vault>);
}

TEST_CASE("a root that may have lost its version is kept only if the caller knows it") {
    std::string text = *ks::to_json(Purse{250, "Ada"});
    text.replace(1, 4, 4, '\0');
    CHECK(ks::rescue_json(text).error().code == ks::errc::missing_field);
    CHECK(*ks::rescue_json(text, {.knows_version = true}) == R"({"cents":250,"owner":"Ada"})");

    const std::string bytes = *ks::to_binary(Coin{3, 1990});
    const ks::byte_range version{bytes.size() - 10, bytes.size() - 6};
    CHECK(ks::rescue_binary(bytes, {&version, 1}).error().code == ks::errc::missing_field);
    CHECK(*ks::rescue_binary(bytes, {&version, 1}, {.knows_version = true}) == R"({"worth":3,"year":1990})");
}

TEST_CASE("the placeholder of a lost struct has the version of the others") {
    const std::string bytes = *ks::to_binary(std::vector<Coin>{{1, 10}, {2, 20}, {3, 30}});
    const ks::byte_range first{bytes.size() - 30, bytes.size() - 29};
    CHECK(*ks::rescue_binary(bytes, {&first, 1}) ==
          R"([{"mint":2},{"mint":2,"worth":2,"year":20},{"mint":2,"worth":3,"year":30}])");
}

}  // namespace rescued_graphs
