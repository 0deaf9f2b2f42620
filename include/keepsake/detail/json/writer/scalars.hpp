#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/spelling/integer.hpp>
#include <keepsake/detail/json/writer/output.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/spelling/newtonsoft.hpp>
#include <keepsake/detail/json/spelling/shortest.hpp>
#include <keepsake/detail/json/spelling/unity.hpp>
#include <keepsake/detail/json/text/float_bits.hpp>
#include <keepsake/detail/json/writer/strings.hpp>
#endif

namespace keepsake::detail {

KEEPSAKE_INLINE char* write_boolean(char* p, bool flag) {
    std::memcpy(p, &"false\0\0\0true\0\0\0"[flag ? 8 : 0], 8);
    return p + 5 - static_cast<int>(flag);
}

template <std::integral T> KEEPSAKE_INLINE char* write_integer(char* p, T number) {
    using wide = std::conditional_t<(sizeof(T) > 4), std::int64_t, std::int32_t>;
    return spell_integer(
        p, static_cast<std::conditional_t<std::is_signed_v<T>, wide, std::make_unsigned_t<wide>>>(number));
}

char* write_float(writer& w, char* p, const float& number);
char* write_float(writer& w, char* p, const double& number);
char* write_character(writer& w, char* p, char c);
char* write_string(writer& w, char* p, std::string_view text);
char* write_char_buffer(writer& w, char* p, std::string_view buffer);
char* write_bytes(writer& w, char* p, std::span<const std::byte> bytes, std::size_t depth);

#if defined(KEEPSAKE_BODIES)

inline char* write_non_finite(writer& w, char* p, std::string_view name) {
    return w.options.dialect == dialect::unity ? w.append(p, name) : write_string(w, p, name);
}

template <std::floating_point F>
KEEPSAKE_NOINLINE char* write_unusual_float(writer& w, char* p, typename float_bits<F>::type bits) {
    if (!float_bits<F>::is_finite(bits)) return write_non_finite(w, p, float_bits<F>::non_finite_name(bits));
    return w.options.dialect == dialect::unity ? spell_unity(p, bits) : spell_newtonsoft(p, bits);
}

template <std::floating_point F> KEEPSAKE_INLINE char* write_any_float(writer& w, char* p, const F& number) {
    const auto bits = float_bits<F>::load(number);
    if (w.options.dialect == dialect::native && float_bits<F>::is_finite(bits)) [[likely]] {
        return spell_shortest(p, bits);
    }
    return write_unusual_float<F>(w, p, bits);
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* write_float(writer& w, char* p, const float& number) {
    return write_any_float(w, p, number);
}
KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* write_float(writer& w, char* p, const double& number) {
    return write_any_float(w, p, number);
}

KEEPSAKE_ONCE char* write_character(writer& w, char* p, char c) {
    std::array<char, 4> text{};
    const char* const end = encode_utf8(text.data(), static_cast<unsigned char>(c));
    return write_string(w, p, {text.data(), static_cast<std::size_t>(end - text.data())});
}

KEEPSAKE_ONCE char* write_bytes(writer& w, char* p, std::span<const std::byte> bytes, std::size_t depth) {
    if (w.options.dialect != dialect::unity) return write_base64(w, p, bytes);
    if (!w.may_open(p, depth)) return p;
    *p++ = '[';
    for (const std::byte byte : bytes) {
        p = write_integer(w.room(p), std::to_integer<unsigned>(byte));
        *p++ = ',';
    }
    return close_items(w, p, !bytes.empty(), ']');
}

#endif

}  // namespace keepsake::detail
