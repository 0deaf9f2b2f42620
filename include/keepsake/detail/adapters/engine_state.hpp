#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <span>

#include <keepsake/core/result.hpp>

// A random engine with its type erased. Its state is the numbers that the standard defines for it.

namespace keepsake::detail {

struct word_range {
    std::uint64_t least;
    std::uint64_t most;
};

/// The engine inside all adaptors. Its numbers come first.
struct generator_facts {
    std::size_t size{};
    /// How many of them are past values in a buffer.
    std::size_t lag{};
    /// The rest is of a Mersenne twister.
    std::size_t shift{};
    std::uint64_t most{};
    std::uint64_t xor_mask{};
    std::uint64_t lower_bits{};

    [[nodiscard]] constexpr bool is_twister() const { return shift != 0; }
};

struct engine_facts {
    generator_facts generator;
    word_range (*range_at)(std::size_t index);
    void (*print)(std::ostream& to, const void* engine);
    void (*scan)(std::istream& from, void* engine);
};

result<void> get_engine_state(const engine_facts& type, const void* engine, std::span<std::uint64_t> state);
result<void> set_engine_state(const engine_facts& type, void* engine, std::span<const std::uint64_t> state);

}  // namespace keepsake::detail
