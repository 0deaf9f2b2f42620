// A struct with every shape of the model, for the property tests and the fuzzers.
#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#include <keepsake/json.hpp>

namespace everything {

enum class Mood : std::int8_t { Calm, Angry, Asleep = -3 };
enum class Element : std::uint8_t { None = 0, Fire = 1, Ice = 2, Bolt = 128 };

struct Sword {
    int damage = 1;
    bool operator==(const Sword&) const = default;
};
struct Potion {
    std::string name;
    float strength = 0.5F;
    bool operator==(const Potion&) const = default;
};
using Item = std::variant<Sword, Potion>;

struct Node {
    int id{};
    std::vector<Node> children;
    bool operator==(const Node&) const = default;
};

struct All {
    bool flag{};
    std::int8_t tiny{};
    std::uint16_t small{};
    std::int64_t large{};
    std::uint64_t seed{};
    float single{};
    double precise{};
    char letter{};
    std::string text;
    Mood mood{};
    Element elements{};
    std::vector<bool> switches;
    std::deque<std::optional<int>> queue;
    std::array<std::int16_t, 2> cell{};
    std::set<std::string> seen;
    std::map<std::string, std::vector<int>> lists;
    std::unordered_map<int, Mood> by_number;
    std::map<Mood, bool> entries;
    std::map<int, std::string> parallel;
    std::map<std::string, Potion> potions;
    std::tuple<int, std::string> tuple;
    std::vector<Item> items;
    std::variant<std::monostate, int, std::string> loose;
    std::vector<std::byte> blob;
    std::bitset<5> bits;
    std::chrono::sys_time<std::chrono::milliseconds> time;
    Node tree;
    bool operator==(const All&) const = default;
};

}  // namespace everything

template <> struct keepsake::describe<everything::Element> {
    static constexpr auto value = enumeration().flags();
};
template <> struct keepsake::describe<everything::Item> {
    static constexpr auto value =
        tagged(tag<everything::Sword>("sword"), tag<everything::Potion>("potion").alias("flask")).key("$type");
};
template <> struct keepsake::describe<everything::All> {
    using All = everything::All;
    static constexpr auto value = record(field<&All::flag>.required(), field<&All::entries>.via(entry_list<"k", "v">),
                                         field<&All::parallel>.via(parallel_lists<>),
                                         field<&All::potions>.via(keyed_by<&everything::Potion::name>));
};
