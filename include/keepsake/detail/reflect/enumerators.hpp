#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <magic_enum/magic_enum.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/reflect/describe_enum.hpp>

// The only header that uses magic_enum::detail. The public way to set a range is a specialization, which is the user's.

namespace keepsake::detail {

/// An enum with its type erased. Values are `enum_bits`.
struct enum_table {
    name_table names;
    std::span<const std::uint64_t> values;  ///< In the order of the names, which is ascending as unsigned.
    enum_settings settings;                 ///< `low` and `high` are the range that was scanned.
    bool complete;                          ///< Every value was tried, or the description states the range.
    std::int64_t min;                       ///< Of the underlying type.
    std::uint64_t max;

    [[nodiscard]] constexpr std::size_t index_of(std::uint64_t bits) const {
        if (bits < values.size() && values[static_cast<std::size_t>(bits)] == bits) {
            return static_cast<std::size_t>(bits);
        }
        std::size_t low = 0;
        std::size_t high = values.size();
        while (low < high) {
            const std::size_t middle = (low + high) / 2;
            if (values[middle] < bits) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < values.size() && values[low] == bits ? low : name_table::none;
    }

    /// Whether this is an enumerator or, for flags, made of enumerators.
    [[nodiscard]] constexpr bool knows(std::uint64_t bits) const {
        if (!settings.flags) return index_of(bits) != name_table::none;
        std::uint64_t covered = 0;
        for (const std::uint64_t value : values) covered |= (value & bits) == value ? value : 0;
        return covered == bits;
    }

    /// Whether no name was looked for at this value. A declared range does not rule one out, as enums outgrow them.
    [[nodiscard]] constexpr bool may_have_missed(std::uint64_t bits) const {
        const auto number = static_cast<std::int64_t>(bits);
        return number < settings.low || number > settings.high;
    }
};

template <class E> constexpr auto enum_description_of() {
    if constexpr (described_enum<E>) {
        return describe<E>::value;
    } else {
        return enumeration();
    }
}

template <class E> class enumerators_of {
    using underlying = std::underlying_type_t<E>;
    using subtype = magic_enum::detail::enum_subtype;
    static constexpr auto description = enum_description_of<E>();
    static constexpr auto min = static_cast<std::int64_t>(+(std::numeric_limits<underlying>::min)());
    static constexpr auto max = static_cast<std::uint64_t>((std::numeric_limits<underlying>::max)());

    static constexpr enum_settings settings = [] {
        enum_settings out = description.settings;
        if (!out.has_range) {
            out.low = sizeof(E) == 1 ? -128 : magic_enum::detail::range_min<E>::value;
            out.high = sizeof(E) == 1 ? 255 : magic_enum::detail::range_max<E>::value;
        }
        if (out.low < min) out.low = static_cast<int>(min);
        if (std::cmp_greater(out.high, max)) out.high = static_cast<int>(max);
        return out;
    }();

    static constexpr auto scan_range() {
        constexpr std::int64_t size = std::int64_t{settings.high} - settings.low + 1;
        constexpr bool fits = size > 0 && size <= 4096;
        static_assert(fits, "keepsake: an enum's range spans 1 to 4096 values; list far ones with enumerator<...>");
        return magic_enum::detail::values<E, subtype::common, fits ? static_cast<std::size_t>(size) : 1,
                                          settings.low>();
    }

    static constexpr auto scan_bits() {
        if constexpr (settings.flags) {
            return magic_enum::detail::values<E, subtype::flags, sizeof(E) * 8, 0>();
        } else {
            return std::array<E, 0>{};
        }
    }

    static constexpr auto in_range = scan_range();
    static constexpr auto single_bits = scan_bits();

    struct sorted_list {
        static constexpr std::size_t capacity = in_range.size() + single_bits.size() + description.listed.size();
        std::array<std::uint64_t, capacity> values{};
        std::array<std::string_view, capacity> names{};
        std::size_t size{};

        constexpr void add(std::uint64_t value, std::string_view name) {
            std::size_t at = size;
            while (at > 0 && values[at - 1] > value) --at;
            if (at > 0 && values[at - 1] == value) return;
            for (std::size_t i = size++; i > at; --i) {
                values[i] = values[i - 1];
                names[i] = names[i - 1];
            }
            values[at] = value;
            names[at] = name;
        }
    };

    template <const auto& Found, std::size_t... I>
    static constexpr void add_found([[maybe_unused]] sorted_list& list, std::index_sequence<I...> /*indices*/) {
        const std::array<std::string_view, sizeof...(I)> names{magic_enum::enum_name<Found[I]>()...};
        for (std::size_t i = 0; i < names.size(); ++i) list.add(enum_bits(Found[i]), names[i]);
    }

    template <auto... Listed> static constexpr sorted_list collect(const enum_description<Listed...>& /*listed*/) {
        static_assert((std::is_same_v<decltype(Listed), E> && ...),
                      "keepsake: an enumerator<...> in this describe<T> belongs to another enum");
        sorted_list list;
        add_found<in_range>(list, std::make_index_sequence<in_range.size()>{});
        add_found<single_bits>(list, std::make_index_sequence<single_bits.size()>{});
        (list.add(enum_bits(Listed), magic_enum::enum_name<Listed>()), ...);
        return list;
    }

    static constexpr sorted_list found = collect(description);

    template <auto... Listed> static constexpr auto rename(const enum_description<Listed...>& listed) {
        const std::array<std::uint64_t, sizeof...(Listed)> listed_values{enum_bits(Listed)...};
        std::array<spellings, found.size> out{};
        for (std::size_t i = 0; i != found.size; ++i) {
            for (std::size_t k = 0; k < listed_values.size(); ++k) {
                if (listed_values[k] == found.values[i]) out[i] = listed.listed[k];
            }
            if (out[i].unnamed()) out[i].name = found.names[i];
        }
        return out;
    }

public:
    static constexpr auto names() { return rename(description); }

    static constexpr enum_table table() {
        return {names_of<enumerators_of>::table,
                std::span<const std::uint64_t>(found.values).first(found.size),
                settings,
                settings.has_range || sizeof(E) == 1,
                min,
                max};
    }
};

template <class E> inline constexpr enum_table enum_table_of = enumerators_of<E>::table();

/// Whether an enumerator that the enum's table lacks has a value from `Low` to `High`.
template <class E, std::int64_t Low, std::int64_t High> constexpr bool has_missed_name() {
    constexpr const enum_table& table = enum_table_of<E>;
    constexpr auto low = (std::max<std::int64_t>)({Low, table.min, INT_MIN});
    constexpr auto high = (std::min)(High, static_cast<std::int64_t>((std::min<std::uint64_t>)(table.max, INT_MAX)));
    if constexpr (low <= high) {
        constexpr auto common = magic_enum::detail::enum_subtype::common;
        for (const E found : magic_enum::detail::values<E, common, std::size_t{high - low + 1}, int{low}>()) {
            if (!table.knows(enum_bits(found))) return true;
        }
    }
    return false;
}

/// A `.range()` is a promise that nothing keeps, so look a little way past each end of it.
template <class E> constexpr bool outgrows_range() {
    constexpr enum_settings declared = enum_table_of<E>.settings;
    constexpr std::int64_t margin = 128;
    if constexpr (declared.has_range) {
        return has_missed_name<E, declared.low - margin, std::int64_t{declared.low} - 1>() ||
               has_missed_name<E, std::int64_t{declared.high} + 1, declared.high + margin>();
    } else {
        return false;
    }
}

// An enum with no fixed underlying type may hold bits that it would be undefined to load as the enum, so both
// directions go through memory.

template <class E> KEEPSAKE_INLINE std::underlying_type_t<E> load_enum(const E& from) {
    std::underlying_type_t<E> number;
    std::memcpy(&number, &from, sizeof number);
    return number;
}

template <class E> KEEPSAKE_INLINE void store_enum(E& to, std::uint64_t bits) {
    const auto number = static_cast<std::underlying_type_t<E>>(bits);
    std::memcpy(&to, &number, sizeof number);
}

}  // namespace keepsake::detail
