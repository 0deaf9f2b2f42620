#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/text/block.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

namespace keepsake::detail {

/// The keys that a read has skipped, and which followed which. Objects of one kind nearly always repeat them, so the
/// next key is then one compare with the text of an earlier one. That needs no validation, and its size is known before
/// its bytes are, so the processor can go on to the value at once.
///
/// A link is only a guess, so it does no harm that it may be stale.
class key_trail {
public:
    /// The number of a key. 0 is none.
    using link = std::uint16_t;

    struct key {
        /// The fields of which it is known to be none, if any.
        const name_table* unknown_to = nullptr;
        /// Its text runs from the comma or the brace to the value, white space included.
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
        link next = 0;
        /// The first key of an object that is its value, or is in that list.
        link inner = 0;
    };

    /// The longest text of a key that is remembered, and how much must be readable to compare one.
    static constexpr std::ptrdiff_t reach = 2 * string_step;

    KEEPSAKE_INLINE key& operator[](link number) { return keys_[number]; }

    /// The link to the first unknown key of a record. Types may share one.
    link& first_in(const name_table& names) {
        return first_[(reinterpret_cast<std::uintptr_t>(&names) * 0x9E3779B1U >> 16U) % first_.size()];
    }

    /// Whether the key is at `p`, with no more white space after it.
    [[nodiscard]] KEEPSAKE_INLINE static bool is_at(const key& known, std::string_view text, const char* p) {
        if (text.data() + text.size() - p <= reach) return false;
        const char* const was = text.data() + known.offset;
        const std::size_t alike = alike_bytes(p, was);
        const std::size_t last = known.size - 1;
        return (last < alike ||
                (alike == string_step && last < alike + alike_bytes(p + string_step, was + string_step))) &&
               static_cast<unsigned char>(p[known.size]) > ' ';
    }

    /// Remembers the key from `p` to its value, in place of the oldest once there are many.
    link add(std::string_view text, const char* p, const char* value, key like) {
        const auto offset = static_cast<std::size_t>(p - text.data());
        const bool fits = value - p <= reach && text.data() + text.size() - p > reach && offset <= UINT32_MAX;
        like.offset = fits ? static_cast<std::uint32_t>(offset) : 0;
        like.size = fits ? static_cast<std::uint32_t>(value - p) : 0;
        newest_ = static_cast<link>(newest_ % most_keys + 1);
        if (newest_ == keys_.size()) keys_.emplace_back();
        keys_[newest_] = like;
        return newest_;
    }

private:
    static constexpr unsigned most_keys = 511;

    KEEPSAKE_INLINE static std::size_t alike_bytes(const char* a, const char* b) {
        return bytes_before(block(a).other_than(block(b)), block(a + block::size).other_than(block(b + block::size)));
    }

    std::vector<key> keys_ = std::vector<key>(1);
    std::array<link, 32> first_{};
    link newest_ = 0;
};

}  // namespace keepsake::detail
