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

#include <keepsake/detail/reflect/enum_scan.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/reflect/describe_enum.hpp>

#if defined(KEEPSAKE_REFLECTION)
#include <keepsake/detail/reflect/meta/enumerators.hpp>
#endif

namespace keepsake::detail {

/// An enum with its type erased. Values are `enum_bits`.
struct enum_table {
    name_table names;
    std::span<const std::uint64_t> values;  ///< In the order of the names, which is ascending as unsigned.
    enum_settings settings;                 ///< `low` and `high` are the main range that was scanned.
    bool complete;                          ///< Every value was tried, or the description states the range.
    bool has_far_names;                     ///< Something shows that the search may have missed a name.
    std::int64_t min;                       ///< Of the underlying type.
    std::uint64_t max;

    [[nodiscard]] constexpr std::size_t index_of(std::uint64_t bits) const {
        if (bits < values.size() && values[static_cast<std::size_t>(bits)] == bits) {
            return static_cast<std::size_t>(bits);
        }
        const auto at = std::lower_bound(values.begin(), values.end(), bits);
        return at != values.end() && *at == bits ? static_cast<std::size_t>(at - values.begin()) : name_table::none;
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

    /// Whether most names are of single bits, and this value is some of those together.
    [[nodiscard]] constexpr bool seems_made_of_flags(std::uint64_t bits) const {
        std::size_t singles = 0;
        for (const std::uint64_t value : values) {
            if ((value & (value - 1)) != 0 && value != static_cast<std::uint64_t>(min)) continue;
            ++singles;
            bits &= ~value;
        }
        return bits == 0 && 2 * singles > values.size();
    }
};

template <class E> constexpr auto enum_description_of() {
    if constexpr (described_enum<E>) {
        return completed<E>::value;
    } else {
        return enumeration();
    }
}

/// The names of the first `Count` of `values`: those in the description, or else those in the code.
template <std::size_t Count, class E, auto... Listed>
constexpr auto name_enumerators(const enum_description<Listed...>& listed, const auto& values, const auto& in_code) {
    static_assert((std::is_same_v<decltype(Listed), E> && ...),
                  "keepsake: an enumerator<...> in this describe<T> belongs to another enum");
    const std::array<std::uint64_t, sizeof...(Listed)> listed_values{enum_bits(Listed)...};
    std::array<spellings, Count> out{};
    for (std::size_t i = 0; i != Count; ++i) {
        for (std::size_t k = 0; k < listed_values.size(); ++k) {
            if (listed_values[k] == values[i]) out[i] = listed.listed[k];
        }
        if (out[i].unnamed()) out[i].name = in_code[i];
    }
    return out;
}

#if defined(KEEPSAKE_REFLECTION)

/// The compiler lists every name, so there is no range, and a value that has none is just a number.
template <class E> class enumerators_of {
    using limits = std::numeric_limits<std::underlying_type_t<E>>;
    static constexpr auto description = enum_description_of<E>();
    static constexpr meta::named_values found = meta::list_enumerators<E>();

public:
    static constexpr auto names() {
        return name_enumerators<found.values.size(), E>(description, found.values, found.names);
    }

    static constexpr bool outgrows_range() { return false; }

    static constexpr enum_table table() {
        enum_settings settings = description.settings;
        settings.open = true;
        settings.low = INT_MIN;
        settings.high = INT_MAX;
        return {names_of<enumerators_of>::table,
                found.values,
                settings,
                true,
                false,
                static_cast<std::int64_t>(+(limits::min)()),
                static_cast<std::uint64_t>((limits::max)())};
    }
};

#else

template <class E> class enumerators_of {
    using underlying = std::underlying_type_t<E>;
    static constexpr auto description = enum_description_of<E>();
    static constexpr auto min = static_cast<std::int64_t>(+(std::numeric_limits<underlying>::min)());
    static constexpr auto max = static_cast<std::uint64_t>((std::numeric_limits<underlying>::max)());

    static constexpr value_range main_range = [] {
        if constexpr (description.settings.has_range) {
            constexpr value_range declared = range_within<E>(description.settings.low, description.settings.high);
            constexpr bool fits = declared.size() > 0 && declared.size() <= longest_scan;
            static_assert(fits, "keepsake: an enum's range spans 1 to 4096 values; list far ones with enumerator<...>");
            return fits ? declared : value_range{};
        } else {
            return range_around_zero<E>();
        }
    }();

    static constexpr enum_settings settings = [] {
        enum_settings out = description.settings;
        out.low = main_range.low;
        out.high = main_range.high;
        return out;
    }();

    static constexpr bool is_complete = settings.has_range || sizeof(E) == 1;

    /// Each array of enumerators that the search has found. They may overlap.
    template <const auto&... Found> struct finds {
        static constexpr std::size_t size = (Found.size() + ...);
    };

    template <class Same = E>
    static constexpr auto groups = find_groups<Same, main_range.low, main_range.high>(group_starts{});

    static constexpr auto search() {
        constexpr int low = main_range.low;
        constexpr int high = main_range.high;
        if constexpr (is_complete && !settings.flags) {
            return finds<enumerators_in<E, low, high>>{};
        } else if constexpr (is_complete || main_range.size() >= longest_scan) {
            return finds<enumerators_in<E, low, high>, single_bit_enumerators<E>>{};
        } else if constexpr (!settings.flags && has_no_far_names<E>()) {
            return finds<enumerators_in<E, low, high>>{};
        } else {
            return []<std::size_t... I>(std::index_sequence<I...>) {
                return finds<enumerators_in<E, low, high>,
                             enumerators_in<E, groups<>.first[I].low, groups<>.first[I].high>...,
                             single_bit_enumerators<E>, marker_enumerators<E>>{};
            }(std::make_index_sequence<groups<>.second>{});
        }
    }

    struct sorted_list {
        static constexpr std::size_t capacity = decltype(search())::size + description.listed.size();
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
    static constexpr void add_found([[maybe_unused]] sorted_list& list, bool negative,
                                    std::index_sequence<I...> /*indices*/) {
        const std::array<std::string_view, sizeof...(I)> names{enumerator_name<Found[I]>()...};
        for (std::size_t i = 0; i < names.size(); ++i) {
            const std::uint64_t bits = enum_bits(Found[i]);
            if ((static_cast<std::int64_t>(bits) < 0) == negative) list.add(bits, names[i]);
        }
    }

    /// Negative values sort last, so they are added last, and the list seldom has to make room.
    template <const auto&... Found> static constexpr void add_all(sorted_list& list, finds<Found...> /*finds*/) {
        for (const bool negative : {false, true})
            (add_found<Found>(list, negative, std::make_index_sequence<Found.size()>{}), ...);
    }

    template <auto... Listed> static constexpr sorted_list collect(const enum_description<Listed...>& /*listed*/) {
        sorted_list list;
        add_all(list, search());
        (list.add(enum_bits(Listed), enumerator_name<Listed>()), ...);
        return list;
    }

    static constexpr sorted_list found = collect(description);

    /// Whether an enumerator that was not found has a value from `Low` to `High`.
    template <std::int64_t Low, std::int64_t High> static constexpr bool has_missed_name() {
        constexpr value_range range = range_within<E>(Low, High);
        enum_table known{};
        known.values = std::span(found.values).first(found.size);
        known.settings = settings;
        for (const E one : enumerators_in<E, range.low, range.high>) {
            if (!known.knows(enum_bits(one))) return true;
        }
        return false;
    }

    /// Whether there are signs of a name that the search missed. An enum with none may be a type for ids, whose numbers
    /// come from the player's game. So a name for all ones, which means "none", is no sign. Nor is having no name at
    /// all, if the enum's type is fixed.
    static constexpr bool has_far_names() {
        for (std::size_t i = 0; i != found.size; ++i) {
            const std::uint64_t bits = found.values[i];
            const bool is_near = bits < 128 || (min < 0 && bits >= std::uint64_t{} - 128);
            if (!is_near && bits != max) return true;
        }
        return (found.size == 0 && !requires { E{underlying{}}; }) || outgrows_range();
    }

public:
    static constexpr auto names() { return name_enumerators<found.size, E>(description, found.values, found.names); }

    /// A `.range()` is a promise that nothing keeps, so look a little way past each end of it.
    static constexpr bool outgrows_range() {
        constexpr std::int64_t margin = 128;
        if constexpr (settings.has_range) {
            return has_missed_name<settings.low - margin, std::int64_t{settings.low} - 1>() ||
                   has_missed_name<std::int64_t{settings.high} + 1, settings.high + margin>();
        } else {
            return false;
        }
    }

    static constexpr enum_table table() {
        return {names_of<enumerators_of>::table,
                std::span<const std::uint64_t>(found.values).first(found.size),
                settings,
                is_complete,
                has_far_names(),
                min,
                max};
    }
};

#endif

template <class E> inline constexpr enum_table enum_table_of = enumerators_of<E>::table();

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
