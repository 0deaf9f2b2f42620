#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>

namespace keepsake {
namespace detail {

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

struct without_asset {};

template <auto Key, class From> struct asset_row {
    From asset;
};

/// A template of its own, so that the compiler's message names the enumerator.
template <auto Enumerator> constexpr void table_lacks() {
    static_assert(never<decltype(Enumerator)>,
                  "keepsake: this asset_table lacks an enumerator; add asset<Name>(...), or no_asset<Name> if it has "
                  "none");
}

template <class E, E... Listed> constexpr void check_rows() {
    using keys = enum_keys<E>;
    struct verdict {
        bool unseen, repeated;
        std::size_t lacking;
    };
    constexpr verdict found = [] {
        verdict out{false, false, keys::absent};
        std::array<bool, keys::count + 1> listed{};
        for (const E key : std::array<E, sizeof...(Listed)>{Listed...}) {
            const std::size_t index = keys::index_of(key);
            out.unseen = out.unseen || index == keys::absent;
            if (index != keys::absent && std::exchange(listed[index], true)) out.repeated = true;
        }
        for (std::size_t i = keys::count; i-- > 0;) {
            if (!listed[i] && i != keys::no_asset) out.lacking = i;
        }
        return out;
    }();
    if constexpr (!enum_table_of<E>.complete || found.unseen) {
        static_assert(never<E>,
                      "keepsake: an enumerator may have been missed; give the enum a one-byte type, or describe it "
                      "with enumeration(...).range(low, high) and list any beyond as enumerator<...>");
    } else if constexpr (found.repeated) {
        static_assert(never<E>, "keepsake: this asset_table has an enumerator twice; remove one");
    } else if constexpr (found.lacking != keys::absent) {
        table_lacks<keys::key_at(found.lacking)>();
    }
}

}  // namespace detail

/// One row of an `asset_table`: `asset<Music::Title>(&title)`.
template <auto Key, class From>
    requires std::is_enum_v<decltype(Key)>
constexpr detail::asset_row<Key, From> asset(From value) {
    using keys = detail::enum_keys<decltype(Key)>;
    static_assert(keys::no_asset == keys::absent || keys::index_of(Key) != keys::no_asset,
                  "keepsake: None means no asset; leave it out of the asset_table");
    return {std::move(value)};
}

/// The row of an enumerator that has no asset on purpose, such as a final `Count`.
template <auto Key>
    requires std::is_enum_v<decltype(Key)>
inline constexpr detail::asset_row<Key, detail::without_asset> no_asset{};

/// An asset for each enumerator but `None`. It can be constexpr, and does not compile if a row is missing.
/// For the way back, and for saving and loading, make an `asset_database` of it.
template <class E, class Asset>
    requires std::is_enum_v<E>
class asset_table {
    using keys = detail::enum_keys<E>;

public:
    template <E... Keys, class... From> constexpr asset_table(detail::asset_row<Keys, From>... rows) {
        detail::check_rows<E, Keys...>();
        // Not a fold, which Clang limits to 256 operands.
        [[maybe_unused]] const std::array<bool, sizeof...(Keys)> placed{place(Keys, rows.asset)...};
    }

    /// Null for `None`, a `no_asset` row, or a value that is no enumerator. Constant time.
    [[nodiscard]] constexpr const Asset* find(E key) const {
        const std::size_t index = keys::index_of(key);
        return index != keys::absent && assets_[index] ? std::addressof(*assets_[index]) : nullptr;
    }

private:
    template <class From> constexpr bool place([[maybe_unused]] E key, [[maybe_unused]] From& from) {
        if constexpr (!std::same_as<From, detail::without_asset>) {
            const std::size_t index = keys::index_of(key);
            if (index != keys::absent) assets_[index].emplace(std::move(from));
        }
        return true;
    }

    std::array<std::optional<Asset>, keys::count> assets_{};
};

}  // namespace keepsake
