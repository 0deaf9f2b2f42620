#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <keepsake/core/compiler.hpp>
#include <keepsake/reflect/name_table.hpp>

namespace keepsake::detail {

/// The field that each key named, by its position, in the last object of a type. Objects of one type nearly always
/// share an order, so a key is then found by one compare. A guess is always checked, so types may share a place in the
/// table.
class key_order {
public:
    /// Stands for an object's type and how many keys it has had so far.
    using place = std::size_t;

    [[nodiscard]] KEEPSAKE_INLINE static place start(const name_table& names) {
        return reinterpret_cast<std::uintptr_t>(names.entries.data()) * 0x9E3779B1U >> 16U;
    }

    /// As `names.find_written(key)`. Moves `at` on.
    [[nodiscard]] KEEPSAKE_INLINE std::size_t find(const name_table& names, place& at, std::string_view key) {
        std::uint8_t& guess = guesses_[at++ % guesses_.size()];
        if (guess < names.count && names.name(guess).size() == key.size() &&
            same_bytes(names.name(guess).data(), key.data(), key.size())) [[likely]] {
            return guess;
        }
        const std::size_t index = names.find_written(key);
        guess = static_cast<std::uint8_t>(index);
        return index;
    }

private:
    std::array<std::uint8_t, 1024> guesses_{};
};

}  // namespace keepsake::detail
