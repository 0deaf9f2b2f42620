#pragma once

#include <algorithm>
#include <locale>
#include <sstream>
#include <string>
#include <vector>

#include <keepsake/adapters/random.hpp>
#include <keepsake/core/text.hpp>

// An engine's state is reached only through its stream operators. The standard says what they print: the generator's
// last values, oldest first, then whatever the adaptors add. libstdc++ prints its buffer and a position instead.

namespace keepsake::detail {

inline std::vector<std::uint64_t> printed_numbers(const engine_facts& type, const void* engine) {
    std::stringstream text;
    text.imbue(std::locale::classic());
    type.print(text, engine);
    std::vector<std::uint64_t> numbers;
    for (std::uint64_t number = 0; text >> number;) numbers.push_back(number);
    return numbers;
}

/// Undoes the steps of a twister that has filled its buffer ahead of `position`.
inline void untwist(const generator_facts& twister, std::uint64_t* words, std::size_t position) {
    const std::size_t count = twister.lag;
    // The upper bits of the word that step `k` replaced, and the lower bits of the next one.
    const auto source_of_step = [&](std::size_t k) {
        const std::uint64_t mixed = words[k % count] ^ words[(k + twister.shift) % count];
        return mixed > twister.most / 2 ? (mixed ^ twister.xor_mask) << 1U | 1U : mixed << 1U;
    };
    for (std::size_t k = count; k-- > position;) {
        words[k] = (source_of_step(k) & ~twister.lower_bits) | (source_of_step(k + count - 1) & twister.lower_bits);
    }
}

inline error unknown_engine_text() {
    return {errc::invalid_value, "this standard library prints a random engine in a way that is not known"};
}

KEEPSAKE_ONCE result<void> get_engine_state(const engine_facts& type, const void* engine,
                                            std::span<std::uint64_t> state) {
    const generator_facts& generator = type.generator;
    std::vector<std::uint64_t> numbers = printed_numbers(type, engine);
    if (numbers.size() == state.size() + 1 && numbers[generator.size] <= generator.lag) {
        const auto position = static_cast<std::size_t>(numbers[generator.size]);
        numbers.erase(numbers.begin() + static_cast<std::ptrdiff_t>(generator.size));
        if (generator.is_twister()) untwist(generator, numbers.data(), position);
        std::rotate(numbers.data(), numbers.data() + position, numbers.data() + generator.lag);
    }
    if (numbers.size() != state.size()) return unknown_engine_text();
    std::copy(numbers.begin(), numbers.end(), state.begin());
    return {};
}

inline result<void> check_engine_state(const engine_facts& type, std::span<const std::uint64_t> state) {
    const generator_facts& generator = type.generator;
    std::uint64_t live_bits = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        const word_range range = type.range_at(i);
        if (state[i] < range.least || state[i] > range.most) {
            error fault{errc::out_of_range, "this is no state of the random engine",
                        concat({"an integer from ", std::to_string(range.least), " to ", std::to_string(range.most)}),
                        std::to_string(state[i])};
            fault.path = concat({"/", std::to_string(i)});
            return fault;
        }
        if (i < generator.size) live_bits |= i == 0 ? state[i] & ~generator.lower_bits : state[i];
    }
    if (live_bits != 0 || generator.lag == 0) return {};
    return error{errc::invalid_value, "the random engine's state is all zeros, so it would give nothing else"};
}

KEEPSAKE_ONCE result<void> set_engine_state(const engine_facts& type, void* engine,
                                            std::span<const std::uint64_t> state) {
    if (result<void> checked = check_engine_state(type, state); !checked) return checked;
    const generator_facts& generator = type.generator;
    std::vector<std::uint64_t> numbers(state.begin(), state.end());
    if (printed_numbers(type, engine).size() == state.size() + 1) {
        // A twister's buffer is then used up, and a ring starts at its oldest value.
        numbers.insert(numbers.begin() + static_cast<std::ptrdiff_t>(generator.size),
                       generator.is_twister() ? generator.lag : 0);
    }
    std::stringstream text;
    text.imbue(std::locale::classic());
    for (const std::uint64_t number : numbers) text << number << ' ';
    type.scan(text, engine);
    if (text.fail()) return unknown_engine_text();
    return {};
}

}  // namespace keepsake::detail
