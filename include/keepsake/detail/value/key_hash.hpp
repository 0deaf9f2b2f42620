#pragma once

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

namespace keepsake::detail {

/// Hashes keys that come from a file. Its multiplier depends on an address and on the time, so a file cannot be made of
/// keys that collide, even on a platform whose addresses are the same in every run.
class key_hash {
public:
    key_hash() {
        seed_ = mix(mix(reinterpret_cast<std::uintptr_t>(this)) ^ static_cast<std::uint64_t>(std::time(nullptr))) | 1U;
    }

    KEEPSAKE_INLINE std::uint64_t operator()(std::string_view key) const {
        const char* const p = key.data();
        const std::size_t size = key.size();
        std::uint64_t hash = seed_ * (2 * size + 1);
        std::uint64_t last = 0;
        if (size >= 8) {
            for (std::size_t at = 0; at + 8 < size; at += 8) hash = mix(hash ^ load_word<std::uint64_t>(p + at));
            last = load_word<std::uint64_t>(p + size - 8);
        } else if (size >= 4) {
            last = std::uint64_t{load_word<std::uint32_t>(p)} << 32U | load_word<std::uint32_t>(p + size - 4);
        } else {
            for (const char c : key) last = last << 8U | static_cast<unsigned char>(c);
        }
        return mix(hash ^ last);
    }

private:
    [[nodiscard]] KEEPSAKE_INLINE std::uint64_t mix(std::uint64_t bits) const {
        bits *= seed_;
        bits = (bits ^ bits >> 32U) * seed_;
        return bits ^ bits >> 32U;
    }

    std::uint64_t seed_ = 0x9E3779B97F4A7C15U;
};

}  // namespace keepsake::detail
