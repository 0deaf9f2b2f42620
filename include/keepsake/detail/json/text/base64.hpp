#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace keepsake::detail {

inline constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline constexpr auto base64_values = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(0xFF);
    for (std::uint8_t i = 0; i < 64; ++i) values[static_cast<unsigned char>(base64_digits[i])] = i;
    return values;
}();

/// Stores four characters for each three bytes, padded as RFC 4648 asks.
inline char* encode_base64(char* out, std::span<const std::byte> bytes) {
    for (std::size_t i = 0; i < bytes.size(); i += 3, out += 4) {
        const std::size_t left = bytes.size() - i;
        const auto at = [&](std::size_t k) { return k < left ? std::to_integer<std::uint32_t>(bytes[i + k]) : 0U; };
        const std::uint32_t group = at(0) << 16U | at(1) << 8U | at(2);
        out[0] = base64_digits[group >> 18U];
        out[1] = base64_digits[group >> 12U & 63U];
        out[2] = left > 1 ? base64_digits[group >> 6U & 63U] : '=';
        out[3] = left > 2 ? base64_digits[group & 63U] : '=';
    }
    return out;
}

/// Valid base64, with or without its padding.
class base64_text {
public:
    static std::optional<base64_text> parse(std::string_view text) {
        if (text.size() % 4 == 0 && text.ends_with('=')) text.remove_suffix(text.ends_with("==") ? 2 : 1);
        unsigned seen = 0;
        for (const char c : text) seen |= base64_values[static_cast<unsigned char>(c)];
        if (seen > 63 || text.size() % 4 == 1) return std::nullopt;
        return base64_text(text);
    }

    [[nodiscard]] std::size_t size() const { return digits_.size() / 4 * 3 + digits_.size() % 4 * 3 / 4; }

    /// `out` has room for `size()` bytes.
    void decode(void* out) const {
        auto* byte = static_cast<unsigned char*>(out);
        std::uint32_t pending = 0;
        unsigned count = 0;
        for (const char c : digits_) {
            pending = pending << 6U | base64_values[static_cast<unsigned char>(c)];
            count += 6;
            if (count >= 8) {
                count -= 8;
                *byte++ = static_cast<unsigned char>(pending >> count);
            }
        }
    }

private:
    explicit base64_text(std::string_view digits) : digits_(digits) {}

    std::string_view digits_;
};

}  // namespace keepsake::detail
