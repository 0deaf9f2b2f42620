// Random values of the struct that has every shape.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>

#include "support/everything.hpp"

namespace everything {

/// `Engine` gives 64 random bits a call.
template <class Engine> class generator {
public:
    explicit generator(Engine engine) : engine_(std::move(engine)) {}

    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(engine_() % bound); }

    /// Every length of number is as likely as another.
    template <class T> T number() { return static_cast<T>((engine_() >> below(64)) * (below(2) == 0 ? 1 : ~0ULL)); }

    template <class F> F real() {
        using bits = keepsake::detail::float_bits<F>;
        if (below(2) == 0) return static_cast<F>(number<std::int16_t>()) / static_cast<F>(1 + below(1000));
        const auto pattern = static_cast<typename bits::type>(engine_());
        const bool normal = bits::is_finite(pattern) && (pattern & bits::infinity) != 0;
        return normal ? std::bit_cast<F>(pattern) : F{};
    }

    std::string text() {
        static constexpr std::array pieces{"a",  "keys",  "some longer words ", "\"", "\\", "\n", "\x01", "é", "扉",
                                           "🔥", "\u2028"};
        std::string out;
        for (std::size_t n = below(below(4) == 0 ? 30 : 4); n > 0; --n)
            out += pieces[below(below(2) == 0 ? 3 : pieces.size())];
        return out;
    }

    Node node(int depth) {
        Node made{number<int>(), {}};
        for (std::size_t n = depth > 0 ? below(3) : 0; n > 0; --n) made.children.push_back(node(depth - 1));
        return made;
    }

    All all() {
        All a;
        a.flag = below(2) == 0;
        a.tiny = number<std::int8_t>();
        a.small = number<std::uint16_t>();
        a.large = number<std::int64_t>();
        a.seed = number<std::uint64_t>();
        a.single = real<float>();
        a.precise = real<double>();
        a.letter = number<char>();
        a.text = text();
        a.mood = mood();
        a.elements = static_cast<Element>(below(2) == 0 ? below(4) : below(256));
        a.cell = {number<std::int16_t>(), number<std::int16_t>()};
        a.tuple = {number<int>(), text()};
        if (below(3) == 0) a.loose = number<int>();
        if (below(3) == 0) a.loose = text();
        a.bits = below(32);
        a.time += std::chrono::milliseconds(number<std::int64_t>() % 60'000'000'000'000);
        a.tree = node(2);
        for (std::size_t n = below(4); n > 0; --n) add_elements(a);
        return a;
    }

private:
    Mood mood() { return static_cast<Mood>(static_cast<int>(below(6)) - 3); }

    void add_elements(All& a) {
        const Potion potion{text(), real<float>()};
        a.switches.push_back(below(2) == 0);
        a.queue.push_back(below(2) == 0 ? std::nullopt : std::optional(number<int>()));
        a.seen.insert(text());
        a.lists[text()].push_back(number<int>());
        a.by_number[number<int>()] = mood();
        a.entries[mood()] = true;
        a.parallel[number<int>()] = text();
        a.potions[potion.name] = potion;
        a.items.push_back(below(2) == 0 ? Item(potion) : Item(Sword{number<int>()}));
        a.blob.push_back(std::byte{number<std::uint8_t>()});
    }

    Engine engine_;
};

/// Each layout, dialect and style of enum in turn.
inline keepsake::write_options style(int round) {
    keepsake::write_options options{.pretty = round % 2 == 1, .dialect = static_cast<keepsake::dialect>(round / 2 % 3)};
    if (round % 5 == 0) options.enums = static_cast<keepsake::enum_style>(round / 5 % 2);
    return options;
}

}  // namespace everything
