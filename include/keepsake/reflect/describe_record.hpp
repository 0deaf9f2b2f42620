#pragma once

#include <concepts>
#include <tuple>
#include <type_traits>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

struct nothing {};

struct field_flags {
    bool skip{};
    bool required{};
    bool drop_unknown{};
    bool holds_unknown_keys{};
};

template <auto Member, class Via = nothing> struct field_description : nameable<field_description<Member, Via>> {
    static constexpr auto pointer = Member;
    using via_type = Via;

    field_flags flags{};
    Via adapter{};

    /// Neither written nor read.
    [[nodiscard]] constexpr field_description skip() const { return with(&field_flags::skip); }

    /// A file without it is an error.
    [[nodiscard]] constexpr field_description required() const { return with(&field_flags::required); }

    /// For a list, set or map: an element with an unknown enumerator, tag or asset is left out, with a warning.
    [[nodiscard]] constexpr field_description drop_unknown() const { return with(&field_flags::drop_unknown); }

    /// For a `value::object` member: it receives the keys that no other member takes, and they are written back.
    [[nodiscard]] constexpr field_description unknown_keys() const { return with(&field_flags::holds_unknown_keys); }

    /// Stores the member through an adapter or a layout. One that does not take the member applies to its elements.
    template <class Adapter>
        requires std::is_class_v<Adapter>
    [[nodiscard]] constexpr field_description<Member, Adapter> via(Adapter through) const {
        static_assert(std::same_as<Via, nothing>, "keepsake: a field takes one .via(); combine the adapters into one");
        return {{this->names}, flags, through};
    }

private:
    [[nodiscard]] constexpr field_description with(bool field_flags::* flag) const {
        field_description copy = *this;
        copy.flags.*flag = true;
        return copy;
    }
};

template <class T> inline constexpr bool is_field_description = false;
template <auto Member, class Via> inline constexpr bool is_field_description<field_description<Member, Via>> = true;

template <bool FullList, class Make, class... Fields> struct record_description {
    static constexpr bool full_list = FullList;
    using make_type = Make;

    std::tuple<Fields...> fields;
    Make make{};

    /// For a type with no public default constructor: `maker()` returns the object that a read then fills.
    template <std::invocable Maker>
    [[nodiscard]] constexpr record_description<FullList, Maker, Fields...> construct(Maker maker) const {
        return {fields, maker};
    }
};

template <class T>
concept described_record = described<T> && requires { description_of<T>::full_list; };

template <class T>
concept has_maker = described_record<T> && !std::same_as<typename description_of<T>::make_type, nothing>;

}  // namespace detail

/// One member, for `record` or `members`: `field<&Player::hp>.name("health").alias("hp").required()`.
template <auto Member>
    requires std::is_member_object_pointer_v<decltype(Member)>
inline constexpr detail::field_description<Member> field{};

/// The exceptions for an aggregate. Members that are not listed are reflected as usual.
template <class... Fields>
    requires(detail::is_field_description<Fields> && ...)
constexpr detail::record_description<false, detail::nothing, Fields...> record(Fields... fields) {
    return {std::tuple<Fields...>(fields...)};
}

/// Every member, in file order, for a type with base classes, C arrays, constructors or private members.
template <class... Fields>
    requires(detail::is_field_description<Fields> && ...)
constexpr detail::record_description<true, detail::nothing, Fields...> members(Fields... fields) {
    return {std::tuple<Fields...>(fields...)};
}

}  // namespace keepsake
