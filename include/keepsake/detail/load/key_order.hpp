#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

namespace keepsake::detail {

/// Whether the text at `p` is `"name":`. A declared name needs no escape.
KEEPSAKE_INLINE bool is_plain_key(const char* p, const char* end, std::string_view name) {
    return static_cast<std::size_t>(end - p) >= name.size() + 3 && *p == '"' &&
           std::memcmp(p + 1 + name.size(), "\":", 2) == 0 && same_bytes(p + 1, name.data(), name.size());
}

/// The field that each key named, by its position, in the last object of a type. Objects of one type nearly always
/// share an order, so a key is then found by one compare. A guess is always checked, so types may share an entry of the
/// table.
class key_order {
public:
    /// A turn stands for an object's type and how many keys it has had so far.
    [[nodiscard]] KEEPSAKE_INLINE static std::size_t start(const name_table& names) {
        return reinterpret_cast<std::uintptr_t>(names.entries.data()) * 0x9E3779B1U >> 16U;
    }

    /// It may be no field at all.
    [[nodiscard]] KEEPSAKE_INLINE std::size_t guess(std::size_t turn) const { return guesses_[turn % guesses_.size()]; }

    KEEPSAKE_INLINE std::size_t learn(std::size_t turn, std::size_t field) {
        guesses_[turn % guesses_.size()] = static_cast<std::uint8_t>(field);
        return field;
    }

private:
    std::array<std::uint8_t, 1024> guesses_{};
};

}  // namespace keepsake::detail
