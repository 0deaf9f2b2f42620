// `everything::All` after a patch that changes most of it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <keepsake/json.hpp>

namespace patched {

enum class Mood : std::int16_t { Asleep, Bored, Angry, Calm };

struct Sword {
    double damage = 0;
    bool cursed = true;
};
struct Potion {
    double power = 0;
};
using Item = std::variant<Potion, Sword>;

struct Node {
    std::vector<Node> children;
    std::int16_t id{};
};

struct All {
    Node tree;
    std::vector<Item> items;
    std::int64_t tiny{};
    double single{};
    std::optional<std::string> words;
    int added = 7;
    std::vector<std::optional<std::int64_t>> queue;
    std::array<int, 2> cell{};
    std::map<std::string, std::vector<double>> lists;
    std::map<std::int64_t, Mood> by_number;
    std::map<std::int64_t, std::string> parallel;
    std::vector<Potion> potions;
    keepsake::value seen;
    std::vector<std::byte> blob;
};

}  // namespace patched

template <> struct keepsake::describe<patched::Mood> {
    static constexpr auto value = enumeration().fallback(patched::Mood::Bored);
};
template <> struct keepsake::describe<patched::Potion> {
    static constexpr auto value = record(field<&patched::Potion::power>.alias("strength"));
};
template <> struct keepsake::describe<patched::Item> {
    static constexpr auto value = tagged(tag<patched::Potion>("potion"), tag<patched::Sword>("sword")).key("$type");
};
template <> struct keepsake::describe<patched::All> {
    static constexpr auto value = record(field<&patched::All::words>.name("text"));
};
