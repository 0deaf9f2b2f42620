#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include <keepsake/detail/json/spelling/integer.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/spelling/dialects.hpp>
#include <keepsake/detail/json/spelling/shortest.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/writer/strings.hpp>
#endif

namespace keepsake::detail {

KEEPSAKE_INLINE char* write_boolean(char* p, bool flag) {
    std::memcpy(p, &"false\0\0\0true\0\0\0"[flag ? 8 : 0], 8);
    return p + 5 - static_cast<int>(flag);
}

char* write_float(writer& w, char* p, const float& number);
char* write_float(writer& w, char* p, const double& number);
char* write_character(writer& w, char* p, char c);
char* write_string(writer& w, char* p, std::string_view text);
char* write_char_buffer(writer& w, char* p, std::string_view buffer);
char* write_bytes(writer& w, char* p, std::span<const std::byte> bytes, std::size_t depth);

char* write_enum_by_table(writer& w, char* p, const enum_table& table, std::uint64_t bits);

/// Fails if the number from `position` to `p` is also a name. It will stand in quotes, where a reader prefers the name.
void refuse_if_name(writer& w, std::size_t position, const char* p, const enum_table& table);

template <class E> KEEPSAKE_INLINE char* write_enum(writer& w, char* p, const E& value) {
    constexpr const enum_table& table = enum_table_of<E>;
    if (!table.settings.closed && !w.enum_names) return write_integer(p, load_enum(value));
    return write_enum_by_table(w, p, table, static_cast<std::uint64_t>(+load_enum(value)));
}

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

inline char* write_enum_number(char* p, const enum_table& table, std::uint64_t bits) {
    return table.min < 0 ? write_integer(p, static_cast<std::int64_t>(bits)) : write_integer(p, bits);
}

KEEPSAKE_ONCE void refuse_if_name(writer& w, std::size_t position, const char* p, const enum_table& table) {
    if (w.failed() || table.names.find({w.at(position), w.offset(p) - position}) == name_table::none) return;
    w.fail(w.at(position), errc::lossy_value,
           "this number is also an enumerator's name or alias, and would read back as that; rename the enumerator");
}

inline char* write_flag_name(writer& w, std::size_t position, char* p, std::string_view name) {
    if (!w.failed() &&
        (name.find_first_of("|,") != std::string_view::npos || name.starts_with(' ') || name.ends_with(' '))) {
        w.fail(w.at(position), errc::lossy_value,
               concat({"the flag ", in_quotes(name),
                       " would not read back beside others; give it a name with no |, comma or outer space"}));
    }
    return w.append(p, name);
}

/// The names of the single bits, then any others as one number: `"Fire|Ice|64"`.
inline char* write_flags(writer& w, char* p, const enum_table& table, std::uint64_t bits) {
    const std::size_t position = w.offset(p);
    std::uint64_t rest = bits;
    for (std::size_t i = 0; i < table.values.size(); ++i) {
        const std::uint64_t flag = table.values[i];
        // The top bit of a signed enum is sign-extended.
        const bool single = (flag & (flag - 1)) == 0 || flag == static_cast<std::uint64_t>(table.min);
        if (!single || (rest & flag) == 0) continue;
        p = write_flag_name(w, position, w.append(p, rest == bits ? "\"" : "|"), table.names.name(i));
        rest &= ~flag;
    }
    if (rest == bits) return write_enum_number(p, table, bits);
    if (rest != 0) {
        p = w.append(p, "|");
        const std::size_t number = w.offset(p);
        p = write_enum_number(p, table, rest);
        refuse_if_name(w, number, p, table);
    }
    return put(p, "\"");
}

/// As .NET has them: the largest names that fit, composite ones too, as `"Fire, Frost"`. If they leave a bit over, the
/// whole is a number, as .NET reads no mix of the two.
inline char* write_dotnet_flags(writer& w, char* p, const enum_table& table, std::uint64_t bits) {
    std::array<std::size_t, 64> chosen{};
    std::size_t count = 0;
    std::uint64_t rest = bits;
    for (std::size_t i = table.values.size(); i-- != 0;) {
        const std::uint64_t flag = table.values[i];
        if (flag == 0 || (rest & flag) != flag) continue;
        chosen[count++] = i;
        rest &= ~flag;
    }
    if (count == 0 || rest != 0) return write_enum_number(p, table, bits);
    const std::size_t position = w.offset(p);
    for (std::string_view before = "\""; count != 0; before = ", ") {
        p = write_flag_name(w, position, w.append(p, before), table.names.name(chosen[--count]));
    }
    return put(p, "\"");
}

/// A value that may have a name which was not found. As a number it would load as another once the enumerators move.
KEEPSAKE_COLD inline void judge_far_value(writer& w, const char* p, const enum_table& table, std::uint64_t bits) {
    if (table.settings.open || table.seems_made_of_flags(bits)) return;
    const std::string detail =
        concat({"no name was found for this enum value, which is outside ", std::to_string(table.settings.low), " to ",
                std::to_string(table.settings.high),
                "; give its enumeration(...) an enumerator<...> or a wider .range(), or .open() if it has no name"});
    if (!table.has_far_names || w.options.caller.is_migration) {
        w.warn(w.offset(p), errc::unnamed_value, detail);
    } else {
        w.fail(p, errc::unnamed_value, detail);
    }
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* write_enum_by_table(writer& w, char* p, const enum_table& table,
                                                          std::uint64_t bits) {
    const bool by_name = w.enum_names && !table.settings.as_numbers;
    const std::size_t index = table.index_of(bits);
    if (index != name_table::none) {
        return by_name ? write_string(w, p, table.names.name(index)) : write_enum_number(p, table, bits);
    }
    if (table.settings.closed && !table.knows(bits)) {
        w.fail(p, errc::lossy_value, "no enumerator has this value, so the closed enum would not read it back");
    } else if (by_name && !table.settings.flags && table.may_have_missed(bits)) {
        judge_far_value(w, p, table, bits);
    }
    if (!by_name || !table.settings.flags) return write_enum_number(p, table, bits);
    return (w.options.dialect == dialect::newtonsoft ? write_dotnet_flags : write_flags)(w, p, table, bits);
}

#endif

}  // namespace keepsake::detail
