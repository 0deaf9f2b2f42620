#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

/// Any enum's value as 64 bits, sign-extended.
template <class E> constexpr std::uint64_t enum_bits(E value) {
    using wide = std::conditional_t<std::is_signed_v<std::underlying_type_t<E>>, std::int64_t, std::uint64_t>;
    return static_cast<std::uint64_t>(static_cast<wide>(value));
}

template <auto Value> struct enumerator_description : nameable<enumerator_description<Value>> {};

struct enum_settings {
    bool flags{};
    bool as_numbers{};
    bool closed{};
    bool open{};
    bool has_fallback{};
    std::uint64_t fallback{};
    bool has_range{};
    int low{};
    int high{};
};

template <auto... Values> struct enum_description {
    std::array<spellings, sizeof...(Values)> listed{};
    enum_settings settings{};

    /// An unknown name or number loads as `value`, with a warning.
    template <class E>
        requires std::is_enum_v<E>
    [[nodiscard]] constexpr enum_description fallback(E value) const {
        enum_description copy = closed();
        copy.settings.has_fallback = true;
        copy.settings.fallback = enum_bits(value);
        return copy;
    }

    /// A number that no enumerator has is unknown, like a wrong name. By default it is kept.
    [[nodiscard]] constexpr enum_description closed() const { return with(&enum_settings::closed); }

    /// A value with no name is written as its number, also where no name was looked for. It suits ids from mods.
    [[nodiscard]] constexpr enum_description open() const { return with(&enum_settings::open); }

    /// Values are sets of bits, written as `"Fire|Ice"`.
    [[nodiscard]] constexpr enum_description flags() const { return with(&enum_settings::flags); }

    /// Always written as a number, whatever the options say. It suits ids that have no enumerators.
    [[nodiscard]] constexpr enum_description as_numbers() const { return with(&enum_settings::as_numbers); }

    /// States that every enumerator that is not listed lies from `low` to `high`, and looks for names there.
    [[nodiscard]] constexpr enum_description range(int low, int high) const {
        enum_description copy = with(&enum_settings::has_range);
        copy.settings.low = low;
        copy.settings.high = high;
        return copy;
    }

private:
    [[nodiscard]] constexpr enum_description with(bool enum_settings::* setting) const {
        enum_description copy = *this;
        copy.settings.*setting = true;
        return copy;
    }
};

template <class T>
concept described_enum = described<T> && requires { completed<T>::value.settings.as_numbers; };

}  // namespace detail

/// One enumerator, for `enumeration`: `enumerator<Item::Lantern>.alias("OldLamp")`. Listing it finds it at any value.
template <auto Value>
    requires std::is_enum_v<decltype(Value)>
inline constexpr detail::enumerator_description<Value> enumerator{};

/// The exceptions for an enum. Enumerators that are not listed are found as usual.
///
/// C++20 cannot list an enum's names, so values are tried one by one. A `.range` may have 4,096. Without one, they are:
///
/// - every value of an 8-bit enum;
/// - -128 to 127, and on from there for as long as names are found, up to 4,096 values;
/// - round numbers such as 300, 1000 and 5000, and the groups of names that start there;
/// - each single bit, and the largest value.
///
/// A value with no name is written as its number. Outside the first range it may have a name that was missed, and a
/// number would load as another enumerator once they move. So there the write fails with `errc::unnamed_value` if:
///
/// - a name was found outside -128 to 127, other than for the largest value, or just outside the `.range`;
/// - or none was found, and it is a plain `enum` with no underlying type.
///
/// List that enumerator, or say `.open()`. Any other enum may be a type for ids, such as
/// `enum class Id { None, Player }`, so it keeps the number, and warns until it is `.open()` or `.as_numbers()`. An
/// enum whose names are mostly single bits always keeps a value that is made of those.
///
/// If two enumerators have one value, the first gives the name. So declare a marker such as `FirstWeapon = Sword` after
/// the enumerator that it marks.
template <auto... Values>
constexpr detail::enum_description<Values...> enumeration(detail::enumerator_description<Values>... enumerators) {
    return {{enumerators.names...}};
}

}  // namespace keepsake
