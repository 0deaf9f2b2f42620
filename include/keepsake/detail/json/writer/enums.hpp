#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/json/writer/scalars.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>

namespace keepsake::detail {

char* write_enum_by_table(writer& w, char* p, const enum_table& table, std::uint64_t bits);

/// The number from `position` to `p` will stand in quotes, where a name outranks it.
void refuse_if_name(writer& w, std::size_t position, const char* p, const enum_table& table);

template <class E> KEEPSAKE_INLINE char* write_enum(writer& w, char* p, const E& value) {
    constexpr const enum_table& table = enum_table_of<E>;
    if (!table.settings.closed && !w.enum_names) return write_integer(p, load_enum(value));
    return write_enum_by_table(w, p, table, static_cast<std::uint64_t>(+load_enum(value)));
}

#if defined(KEEPSAKE_BODIES)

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
