#pragma once

// One type with every shape that needs snapshot format 2, and with those that only look new.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <queue>
#include <random>
#include <string_view>
#include <variant>
#include <vector>

#include <keepsake/adapters/queues.hpp>
#include <keepsake/adapters/random.hpp>
#include <keepsake/json.hpp>

namespace linked {

struct town {
    int people = 0;
};

struct actor {
    virtual ~actor() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int hp = 1;
};
struct hero : actor {
    [[nodiscard]] std::string_view tag() const override { return "Game.Hero"; }
    int mana = 0;
};
struct beast : actor {
    [[nodiscard]] std::string_view tag() const override { return "Beast"; }
    std::shared_ptr<actor> rider;
};
struct modded : actor {
    [[nodiscard]] std::string_view tag() const override { return {}; }
    keepsake::value kept;
};

using spell = std::variant<int, keepsake::value>;
enum class skill : std::uint8_t { sword, bow };

template <std::size_t Count> struct buttons {
    std::array<int, Count> keys{};
    std::array<std::byte, Count> mask{};
};

class wallet {
public:
    [[nodiscard]] int gold() const { return gold_; }
    void set_gold(int gold) { gold_ = gold; }

private:
    int gold_ = 3;
};

struct world {
    town capital{9};
    town* home = nullptr;
    std::vector<std::shared_ptr<actor>> actors;
    std::weak_ptr<actor> boss;
    spell cast;
    buttons<2> pad;
    std::array<int, 2> xp{};
    wallet purse;
    std::queue<int> turns;
    std::minstd_rand dice;
};

inline constexpr std::string_view filled = R"({"capital":{"$id":"1","people":7},"home":{"$ref":"1"},
    "actors":[{"$id":"2","$type":"Game.Hero","hp":4,"mana":5},{"$id":"3","$type":"Beast","hp":6,"rider":{"$ref":"2"}},
              {"$ref":"2"},null,{"$id":"4","$type":"Ghost","hp":1,"howl":8}],
    "boss":{"$ref":"3"},"cast":{"curse":{"turns":2}},"pad":{"keys":[1,2],"mask":"AQI="},"xp":{"sword":1,"bow":2},
    "purse":{"gold":9},"turns":[3,1],"dice":[77]})";

}  // namespace linked

template <> struct keepsake::describe<linked::town> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<linked::actor> {
    static constexpr auto value = members(field<&linked::actor::hp>).identity();
    static constexpr auto subclasses = tagged(tag<linked::hero>("Game.Hero"), tag<linked::beast>("Beast"))
                                           .key("$type")
                                           .otherwise<linked::modded>()
                                           .told_by(&linked::actor::tag);
};
template <> struct keepsake::describe<linked::hero> {
    static constexpr auto value = members(base<linked::actor>, field<&linked::hero::mana>);
};
template <> struct keepsake::describe<linked::beast> {
    static constexpr auto value = members(base<linked::actor>, field<&linked::beast::rider>);
};
template <> struct keepsake::describe<linked::modded> {
    static constexpr auto value = members(base<linked::actor>, field<&linked::modded::kept>);
};
template <> struct keepsake::describe<linked::spell> {
    static constexpr auto value = tagged().otherwise<keepsake::value>();
};
template <std::size_t Count> struct keepsake::describe<linked::buttons<Count>> {
    using T = linked::buttons<Count>;
    static constexpr auto value =
        keepsake::record(keepsake::field<&T::keys>.any_length(), keepsake::field<&T::mask>.any_length());
};
template <> struct keepsake::describe<linked::wallet> {
    static constexpr auto value = members(property<&linked::wallet::gold, &linked::wallet::set_gold>("gold"));
};
template <> struct keepsake::describe<linked::world> {
    static constexpr auto value = record(field<&linked::world::xp>.via(indexed_by<linked::skill>));
};
