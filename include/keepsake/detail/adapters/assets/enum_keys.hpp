#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>

namespace keepsake::detail {

/// Numbers the enumerators of `E` from 0, however far apart their values lie.
template <class E> class enum_keys {
    static constexpr const enum_table& table = enum_table_of<E>;

public:
    static constexpr std::size_t count = table.values.size();
    static constexpr std::size_t absent = name_table::none;

    /// The enumerator that means no asset. Found by its text, as X11 defines `None` as a macro.
    static constexpr std::size_t no_asset = [] {
        for (const name_entry& entry : table.names.entries) {
            if (equal_ignoring_case(entry.text, "none")) return entry.index;
        }
        return absent;
    }();

    static constexpr E key_at(std::size_t index) { return static_cast<E>(table.values[index]); }

    static constexpr std::size_t index_of(const E& key) {
        const std::uint64_t bits = bits_of(key);
        for (std::size_t at = home_of(bits);; at = (at + 1) % slot_count) {
            if (buckets[at] == 0) return absent;
            if (table.values[buckets[at] - 1U] == bits) return buckets[at] - 1U;
        }
    }

    /// What a message calls `key`.
    static std::string spell(const E& key) {
        const std::size_t index = index_of(key);
        return index != absent ? in_quotes(table.names.name(index)) : std::to_string(+load_enum(key));
    }

private:
    static constexpr std::size_t slot_count = std::bit_ceil(count * 4 + 2);

    static constexpr std::uint64_t bits_of(const E& key) {
        return std::is_constant_evaluated() ? enum_bits(key) : static_cast<std::uint64_t>(+load_enum(key));
    }

    /// The bits are mixed twice, so that evenly spaced values spread over the table.
    static constexpr std::size_t home_of(std::uint64_t bits) {
        constexpr std::uint64_t golden = 0x9E3779B97F4A7C15U;
        bits *= golden;
        return static_cast<std::size_t>(((bits ^ (bits >> 32U)) * golden) >> (64 - std::countr_zero(slot_count)));
    }

    /// An open hash table of indices plus one, at most a quarter full.
    static constexpr auto buckets = [] {
        std::array<std::uint16_t, slot_count> out{};
        for (std::size_t i = 0; i < count; ++i) {
            std::size_t at = home_of(table.values[i]);
            while (out[at] != 0) at = (at + 1) % slot_count;
            out[at] = static_cast<std::uint16_t>(i + 1);
        }
        return out;
    }();
};

}  // namespace keepsake::detail
