// A game that is described by annotations alone. C++20 compilers get keep_descriptions.inc, which was printed from
// them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
namespace keep {

enum class Item {
    Junk KEEPSAKE_ANNOTATE(=ks::fallback),
    Lamp KEEPSAKE_ANNOTATE(=ks::rename("Lantern"), =ks::alias("OldLamp")),
    Crown = 543210,
    First = Junk,
};
enum class KEEPSAKE_ANNOTATE(=ks::saved.flags()) Ward : std::uint8_t { Fire = 1, Ice = 2 };
enum class KEEPSAKE_ANNOTATE(=ks::saved.closed()) Skill : std::uint8_t { Mining, Fishing };
enum class Quest : std::int64_t { None, Far = 7'000'000'123 };

struct KEEPSAKE_ANNOTATE(=ks::tag("key"), =ks::alias("pick")) Key {
    int teeth = 3;
};
using Loot = std::variant<int, Key>;

inline constexpr ks::adapter in_tenths{[](float x) { return static_cast<int>(x * 10); },
                                       [](int x) { return static_cast<float>(x) / 10; }};

struct Placed {
    std::int16_t x = 0;
};

class KEEPSAKE_ANNOTATE(=ks::saved.identity()) Fixture : public Placed {
public:
    virtual ~Fixture() = default;
    [[nodiscard]] virtual std::string_view kind() const = 0;

    Fixture* wired_to = nullptr;
};

class KEEPSAKE_ANNOTATE(=ks::tag("door"), =ks::alias("gate"), =ks::saved.versioned(1, "v")) Door : public Fixture {
public:
    explicit Door(bool locked) : locked_(locked) {}
    [[nodiscard]] std::string_view kind() const override { return "door"; }

    [[nodiscard]] int shown() const { return shown_; }
    void wear(unsigned dents, int tilt) { dents_ = dents & 7U, tilt_ = tilt < 0 ? -8 : tilt & 7; }

private:
    friend ks::describe<Door>;
    KEEPSAKE_ANNOTATE(=ks::construct) static Door make() { return Door(false); }
    KEEPSAKE_ANNOTATE(=ks::after_load) void show() { shown_ = locked_ ? 2 : 1; }

    KEEPSAKE_ANNOTATE(=ks::rename("locked"), =ks::alias("shut")) bool locked_;
    KEEPSAKE_ANNOTATE(=ks::skip) int shown_ = 0;
    KEEPSAKE_ANNOTATE(=ks::rename("dents")) unsigned dents_ : 3 = 0;
    int tilt_ : 4 = 0;
    KEEPSAKE_ANNOTATE(=ks::skip) [[maybe_unused]] bool is_lit_ : 1 = false;
};

/// Version 1 had `open`.
inline void turn_open_to_locked(ks::value& door) {
    door["locked"] = !door["open"].get<bool>().value_or(true);
    door.erase("open");
}

template <class Content> struct KEEPSAKE_ANNOTATE(=ks::tag("chest")) Chest final : Fixture {
    Chest() = default;
    Chest(const Chest&) = delete;
    ~Chest() override { delete spare; }
    [[nodiscard]] std::string_view kind() const override { return "chest"; }

    std::vector<Content> loot;
    KEEPSAKE_ANNOTATE(=ks::owning) Key* spare = nullptr;
};

class Guard {
public:
    enum class Doing : std::uint8_t { Idle, Walking, Running, Resting };

    void walk(int steps) { doing_ = Doing::Running, task_.steps = steps, armed_ = true, sword = 9; }

private:
    friend ks::describe<Guard>;
    union Task {
        int steps;
        float hours;
    };

    Doing doing_ = Doing::Idle;
    KEEPSAKE_ANNOTATE(=ks::selected_by<&Guard::doing_>(ks::when<Doing::Walking, &Task::steps>.name("way").alias("path"),
                                                       ks::when<Doing::Running, &Task::steps>,
                                                       ks::when<Doing::Resting, &Task::hours>.via(in_tenths)))
    Task task_{};
    union {
        KEEPSAKE_ANNOTATE(=ks::selected_by<"armed_">(), =ks::rename("hand"), =ks::held_when<true>) int sword;
        KEEPSAKE_ANNOTATE(=ks::held_when<false>, =ks::rename("bread")) std::int16_t food = 1;
    };
    bool armed_ = false;
};

struct Keep {
    KEEPSAKE_ANNOTATE(=ks::required) std::string name;
    std::vector<std::unique_ptr<Fixture>> fixtures;
    std::array<Item, 3> items{};
    Ward wards{};
    Quest quest{};
    KEEPSAKE_ANNOTATE(=ks::drop_unknown) std::vector<Skill> taught;
    KEEPSAKE_ANNOTATE(=ks::via(ks::indexed_by<Skill>)) int xp[2] = {};
    KEEPSAKE_ANNOTATE(=ks::any_length) std::array<int, 2> towers{};
    KEEPSAKE_ANNOTATE(=ks::via(ks::entry_list<"at", "gold">)) std::map<int, int> hoards;
    KEEPSAKE_ANNOTATE(=ks::via(in_tenths)) float tax = 0;
    std::array<Guard, 2> guards{};
    KEEPSAKE_ANNOTATE(=ks::unknown_keys) ks::value::object rest;
};

}  // namespace keep
// clang-format on

#if defined(KEEPSAKE_REFLECTION)
template <> struct keepsake::describe<keep::Fixture> {
    static constexpr auto subclasses =
        tagged(tag<keep::Door>(), tag<keep::Chest<keep::Loot>>()).key("$type").told_by(&keep::Fixture::kind);
};
template <> struct keepsake::describe<keep::Door> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(keep::turn_open_to_locked));
};
#endif

#include "keep_descriptions.inc"
