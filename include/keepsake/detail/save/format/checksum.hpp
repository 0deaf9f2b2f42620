#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Compiled in, so that there is nothing to link. xxhash.h allows this even after it was included without.
#if defined(XXH_INLINE_ALL)
#include <xxhash.h>
#else
#define XXH_INLINE_ALL
#include <xxhash.h>
#undef XXH_INLINE_ALL
#endif

namespace keepsake::detail {

/// Spells `number` in lower case, with leading zeros.
inline std::string sixteen_hex_digits(std::uint64_t number) {
    std::string text(16, '0');
    for (unsigned i = 0; i < 16; ++i) text[i] = "0123456789abcdef"[(number >> (60 - 4 * i)) & 15U];
    return text;
}

/// XXH3's 64-bit hash of the parts that are added, one after another.
class checksum {
public:
    checksum() { XXH3_64bits_reset(&state_); }

    checksum& add(std::string_view bytes) {
        XXH3_64bits_update(&state_, bytes.data(), bytes.size());
        return *this;
    }

    [[nodiscard]] std::string hex() const { return sixteen_hex_digits(XXH3_64bits_digest(&state_)); }

private:
    XXH3_state_t state_{};
};

/// Tells one file's content from another's.
inline std::uint64_t fingerprint_of(std::string_view bytes, std::uint64_t seed = 0) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace keepsake::detail
