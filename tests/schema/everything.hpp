#pragma once

// One type with every shape in it, for the schema's tests and the snapshot's.

#include <array>
#include <bitset>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <keepsake/json.hpp>

namespace everything {

enum class mood : std::uint8_t { calm, angry };
enum class element : std::uint8_t { fire = 1, ice = 2 };

struct sword {
    int damage = 3;
};
struct bow {
    int arrows = 20;
};
using weapon = std::variant<sword, bow>;
using setting = std::variant<bool, std::string>;

struct quest {
    std::string id;
    std::vector<quest> steps;
};

struct save {
    std::uint8_t level = 1;
    std::uint64_t seed = 0;
    float speed = 1.5F;
    double time = 0;
    char grade = 'A';
    std::string name = "Ada";
    std::array<std::byte, 4> key{};
    mood feeling = mood::calm;
    element resists = element::fire;
    std::optional<sword> spare;
    sword heirloom{9};
    std::array<bool, 2> doors{};
    std::tuple<int, std::string> mark;
    std::set<int> seen;
    std::map<mood, int> counts;
    std::map<int, bool> visible;
    std::map<std::string, int> stats;
    std::map<std::string, quest> quests;
    weapon hand;
    setting option;
    std::chrono::duration<std::int32_t> played{};
    std::bitset<3> switches;
    keepsake::value extra;
};

inline save filled() {
    save out;
    out.seed = 18446744073709551557U;
    out.speed = 3.4028235e38F;
    out.grade = '\xE9';
    out.resists = static_cast<element>(67);
    out.spare.emplace();
    out.seen = {1, 2};
    out.counts = {{mood::angry, 2}};
    out.visible = {{-4, true}};
    out.stats = {{"luck", 7}};
    out.quests = {{"main", {"main", {{"first", {}}}}}};
    out.hand = bow{};
    out.option = "on";
    out.extra = keepsake::value::array{1, "two"};
    return out;
}

}  // namespace everything

template <> struct keepsake::describe<everything::mood> {
    static constexpr auto value = enumeration(enumerator<everything::mood::angry>.alias("cross")).closed();
};
template <> struct keepsake::describe<everything::element> {
    static constexpr auto value = enumeration().flags();
};
template <> struct keepsake::describe<everything::weapon> {
    static constexpr auto value =
        tagged(tag<everything::sword>("sword").alias("blade"), tag<everything::bow>("bow")).key("$type");
};
template <> struct keepsake::describe<everything::save> {
    using T = everything::save;
    static constexpr auto value =
        record(field<&T::level>.alias("rank").required(), field<&T::seen>.drop_unknown(),
               field<&T::visible>.via(entry_list<"item", "shown">), field<&T::stats>.via(parallel_lists<>),
               field<&T::quests>.via(keyed_by<&everything::quest::id>));
};
