// A game that uses every feature of a description at once, and counts the calls that a load makes into it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/pimpl.hpp>

namespace worlds {

namespace ks = keepsake;

struct game_calls {
    std::size_t steps = 0;
    /// Of setters and adapters.
    std::size_t conversions = 0;
    std::size_t constructions = 0;
    /// Of a unit's `after_load`.
    std::size_t hooks = 0;
};
inline game_calls calls;

/// Lists the live objects of a class, without using the heap, so that a test sees a leak and can break a cycle.
template <class T> class Listed {
public:
    Listed() noexcept : next_(std::exchange(first, this)) {
        if (next_ != nullptr) next_->previous_ = this;
        ++calls.constructions;
    }
    Listed(const Listed& /*other*/) noexcept : Listed() {}
    Listed& operator=(const Listed& /*other*/) noexcept { return *this; }
    ~Listed() {
        (previous_ != nullptr ? previous_->next_ : first) = next_;
        if (next_ != nullptr) next_->previous_ = previous_;
    }

    static std::vector<T*> alive() {
        std::vector<T*> all;
        for (Listed* at = first; at != nullptr; at = at->next_) all.push_back(static_cast<T*>(at));
        return all;
    }

private:
    static inline Listed* first = nullptr;
    Listed* next_;
    Listed* previous_ = nullptr;
};

/// In the context, it makes the `after_load` of the world or of the unit with this name fail.
struct Refusal {
    std::string name;
};

inline ks::result<void> accept(std::string_view name, const ks::context& with) {
    const auto* const refusal = with.find<Refusal>();
    if (refusal != nullptr && !name.empty() && refusal->name == name) return ks::error{.detail = "the game refuses it"};
    return {};
}

/// Saved as its code, by an adapter.
struct Tint {
    explicit Tint(int initial = 0) : code(initial) { ++calls.constructions; }
    int code;
};

struct Skill {
    std::string name;
    int level = 0;
    Tint tint = Tint();
    std::vector<Skill> children;
};
struct SkillV2 {
    std::string name;
    int rank = 0;
    Tint tint = Tint();
    std::vector<Skill> children;
};

struct Banner {
    std::string name;
    int height = 0;
};
struct BannerV1 {
    std::string name;
    int feet = 0;
};

class Unit;

struct Item : Listed<Item> {
    virtual ~Item() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    std::string name;
    int weight = 0;
    Item* near = nullptr;
};

/// A list with no more than `push_back`.
template <class T> class Journal {
public:
    using value_type = T;
    [[nodiscard]] auto begin() const { return lines_.begin(); }
    [[nodiscard]] auto end() const { return lines_.end(); }
    [[nodiscard]] std::size_t size() const { return lines_.size(); }
    void clear() { lines_.clear(); }
    void push_back(T line) { lines_.push_back(std::move(line)); }

private:
    std::vector<T> lines_;
};

/// Its union holds an escort while the task is 1.
struct Errand {
    int task = 0;
    union {
        int rest = 0;
        std::shared_ptr<Unit> escort;
    };

    Errand() {}
    Errand(Errand&& other) noexcept : task(other.task) {
        if (task == 1) std::construct_at(&escort, std::move(other.escort));
    }
    Errand& operator=(Errand&& other) noexcept {
        std::destroy_at(this);
        return *std::construct_at(this, std::move(other));
    }
    ~Errand() {
        if (task == 1) std::destroy_at(&escort);
    }
};

// A unit has its speed through a diamond, and an identity from each side of that.
struct Mover {
    int speed = 0;
};
struct Walker : virtual Mover {};
struct Threat : virtual Mover {};

class Unit : public Listed<Unit>, public Walker, public Threat {
public:
    std::string name;
    Unit* target = nullptr;
    Banner* banner = nullptr;
    std::weak_ptr<Unit> rival;
    std::shared_ptr<Unit> ally;
    std::unique_ptr<Unit> pet;
    std::unique_ptr<Item> held;
    Errand errand;

    [[nodiscard]] int max_hp() const { return max_hp_; }
    void set_max_hp(int most) { ++calls.conversions, max_hp_ = most; }
    /// It depends on `max_hp`, so the order of the setters matters.
    [[nodiscard]] int hp() const { return hp_; }
    void set_hp(int hp) { ++calls.conversions, hp_ = max_hp_ > 0 ? std::min(hp, max_hp_) : hp; }
    [[nodiscard]] Unit* leader() const { return leader_; }
    void set_leader(Unit* leader) { ++calls.conversions, leader_ = leader; }
    [[nodiscard]] std::shared_ptr<Item> charm() const { return charm_; }
    void set_charm(std::shared_ptr<Item> charm) { ++calls.conversions, charm_ = std::move(charm); }
    [[nodiscard]] const std::vector<Skill>& skills() const { return skills_; }
    void set_skills(std::vector<Skill> skills) { ++calls.conversions, skills_ = std::move(skills); }

    ks::result<void> loaded(const ks::context& with) { return ++calls.hooks, accept(name, with); }

private:
    int max_hp_ = 0;
    int hp_ = 0;
    Unit* leader_ = nullptr;
    std::shared_ptr<Item> charm_;
    std::vector<Skill> skills_;
};

// A test turns the mod off by changing "Mod" in the tags of a save, so that this build does not know them.
inline constexpr std::string_view gem_tag = "Game.Gem, Game";
inline constexpr std::string_view bag_tag = "Game.Bag, Game";
inline constexpr std::string_view wand_tag = "Mod.Wand, Mod";
inline constexpr std::string_view coin_tag = "Game.Coin, Game";
inline constexpr std::string_view spell_tag = "Mod.Spell, Mod";

struct Gem : Item {
    [[nodiscard]] std::string_view tag() const override { return gem_tag; }
    int carats = 0;
    unsigned cut : 24 = 0;
};
/// It deletes what it owns, as the wand does.
struct Bag : Item {
    ~Bag() override {
        for (const Item* const inside : contents) delete inside;
    }
    [[nodiscard]] std::string_view tag() const override { return bag_tag; }
    std::vector<Item*> contents;
    std::shared_ptr<Item> strap;
    std::weak_ptr<Item> match;
};
struct Wand : Item {
    ~Wand() override { delete core; }
    [[nodiscard]] std::string_view tag() const override { return wand_tag; }
    int charges = 0;
    Item* twin = nullptr;
    Unit* victim = nullptr;
    std::shared_ptr<Item> tip;
    Item* core = nullptr;
    std::shared_ptr<Unit> familiar;
    std::vector<Skill> lore;
};
struct UnknownItem : Item {
    [[nodiscard]] std::string_view tag() const override { return {}; }
    ks::value kept;
};

struct Coin {
    std::string name;
    int cents = 0;
};
struct Spell {
    std::string name;
    Threat* victim = nullptr;
    Item* focus = nullptr;
};
using Loot = std::variant<Coin, Spell, ks::value>;

struct BySpeed {
    bool operator()(const Unit* a, const Unit* b) const {
        return b != nullptr && (a == nullptr || a->speed < b->speed);
    }
};

struct World {
    int gold = 0;
    Unit* selected = nullptr;
    std::set<Unit*, BySpeed> turns;
    std::vector<Loot> loot;
    Unit hero;
    std::vector<Unit> crowd;
    std::map<std::string, Unit> named;
    std::unique_ptr<Unit> boss;
    Journal<std::shared_ptr<Unit>> party;
    std::vector<std::shared_ptr<Item>> items;
    Journal<Skill> school;
    Skill talent;
    std::vector<Banner> banners;
    Banner standard;
};

/// Each step adds this to its object's number, so a step that is missed or repeated gives a wrong one.
inline constexpr int step_gain = 1000;

/// A number that the save lacks stays 0.
inline int raised(int number) { return number > 0 && number < 1'000'000'000 ? number + step_gain : number; }

/// A step that edits a value. It holds on to one member while it adds another.
inline void raise_member(ks::value& object, std::string_view old_key, std::string_view key) {
    ++calls.steps;
    const ks::value* const old = object.find(old_key);
    if (old == nullptr) return;
    ks::value& next = object[key];
    const auto number = old->get<int>();
    next = number ? ks::value(raised(*number)) : ks::value(*old);
    if (key != old_key) object.erase(old_key);
}

inline ks::result<Skill> upgrade_skill(SkillV2 old) {
    ++calls.steps;
    if (old.rank < 0) return ks::error{.detail = "the rank is negative"};
    return Skill{std::move(old.name), raised(old.rank), old.tint, std::move(old.children)};
}

inline Banner upgrade_banner(const BannerV1& old) { return ++calls.steps, Banner{old.name, raised(old.feet)}; }

}  // namespace worlds

template <> struct keepsake::describe<worlds::Tint> {
    static constexpr adapter value{[](const worlds::Tint& tint) { return ++worlds::calls.conversions, tint.code; },
                                   [](int code) { return ++worlds::calls.conversions, worlds::Tint(code); }};
};
template <> struct keepsake::describe<worlds::Skill> {
    static constexpr auto value = record().versioned(1, "v");
    static constexpr int version = 3;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& skill) { worlds::raise_member(skill, "rank", "rank"); }),
                        from_version<2>(worlds::upgrade_skill));
};
template <> struct keepsake::describe<worlds::Banner> {
    static constexpr auto value = record().identity().versioned();
    static constexpr int version = 3;
    static constexpr auto migrations = migration_chain(
        from_version<1>(worlds::upgrade_banner),
        from_version<2>([](keepsake::value& banner) { worlds::raise_member(banner, "height", "height"); }));
};
template <> struct keepsake::describe<worlds::Item> {
    using Item = worlds::Item;
    static constexpr auto value =
        members(field<&Item::name>, field<&Item::weight>, field<&Item::near>).partial().identity().versioned();
    static constexpr auto subclasses = tagged(tag<worlds::Gem>(worlds::gem_tag), tag<worlds::Bag>(worlds::bag_tag))
                                           .open()
                                           .key("$type")
                                           .otherwise<worlds::UnknownItem>()
                                           .told_by(&Item::tag);
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& item) { worlds::raise_member(item, "kilos", "weight"); }));
};
template <> struct keepsake::describe<worlds::Gem> {
    static int cut(const worlds::Gem& gem) { return gem.cut; }
    static void set_cut(worlds::Gem& gem, int bits) { gem.cut = static_cast<unsigned>(bits) & 0xFFFFFFU; }
    static constexpr auto value =
        members(base<worlds::Item>, field<&worlds::Gem::carats>, bit_field<&cut, &set_cut>("cut")).versioned(1, "$gem");
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& gem) { worlds::raise_member(gem, "carats", "carats"); }));
};
template <> struct keepsake::describe<worlds::Bag> {
    using Bag = worlds::Bag;
    static constexpr auto value =
        members(base<worlds::Item>, field<&Bag::contents>.owning(), field<&Bag::strap>, field<&Bag::match>);
};
template <> struct keepsake::describe<worlds::Wand> {
    using Wand = worlds::Wand;
    static constexpr auto value =
        members(base<worlds::Item>, field<&Wand::charges>, field<&Wand::twin>, field<&Wand::victim>, field<&Wand::tip>,
                field<&Wand::core>.owning(), field<&Wand::familiar>, field<&Wand::lore>);
};
template <> struct keepsake::describe<worlds::UnknownItem> {
    static constexpr auto value = members(base<worlds::Item>, field<&worlds::UnknownItem::kept>);
};
template <> struct keepsake::describe<worlds::Loot> {
    static constexpr auto value = tagged(tag<worlds::Coin>(worlds::coin_tag), tag<worlds::Spell>(worlds::spell_tag))
                                      .key("$type")
                                      .otherwise<keepsake::value>();
};
template <> struct keepsake::describe<worlds::Errand> {
    using Errand = worlds::Errand;
    static constexpr auto value = members(
        field<&Errand::escort>.name("with").selected_by<&Errand::task>(when<1, &Errand::escort>), field<&Errand::task>);
};
template <> struct keepsake::describe<worlds::Walker> {
    static constexpr auto value = members(base<worlds::Mover>).identity();
};
template <> struct keepsake::describe<worlds::Threat> {
    static constexpr auto value = members(base<worlds::Mover>).identity();
};
template <> struct keepsake::describe<worlds::Unit> {
    using Unit = worlds::Unit;
    static constexpr auto value =
        members(field<&Unit::name>, base<worlds::Walker>, base<worlds::Threat>,
                property<&Unit::max_hp, &Unit::set_max_hp>("max_hp"), property<&Unit::hp, &Unit::set_hp>("hp"),
                field<&Unit::target>, field<&Unit::banner>, field<&Unit::rival>, field<&Unit::ally>,
                field<&Unit::pet>.via(pimpl), field<&Unit::held>, field<&Unit::errand>,
                property<&Unit::leader, &Unit::set_leader>("leader"), property<&Unit::charm, &Unit::set_charm>("charm"),
                property<&Unit::skills, &Unit::set_skills>("skills"))
            .partial()
            .versioned()
            .after_load(&Unit::loaded);
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& unit) { worlds::raise_member(unit, "pace", "speed"); }));
};
template <> struct keepsake::describe<worlds::World> {
    static constexpr auto value = record().versioned().after_load(
        [](worlds::World& /*world*/, const context& with) { return worlds::accept("world", with); });
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& world) { worlds::raise_member(world, "gold", "gold"); }));
};

namespace worlds {

/// The mod adds its class at run time.
inline const ks::subclass_registry<Item>& mod_items() {
    static const ks::subclass_registry<Item> items = [] {
        ks::subclass_registry<Item> made;
        if (!made.add<Wand>(wand_tag)) std::abort();
        return made;
    }();
    return items;
}

}  // namespace worlds
