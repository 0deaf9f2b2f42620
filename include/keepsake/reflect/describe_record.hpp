#pragma once

#include <concepts>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <keepsake/reflect/describe.hpp>
#include <keepsake/reflect/describe_union.hpp>

namespace keepsake {

class context;

namespace detail {

template <class Pointer> struct member_pointer_parts;
template <class Member, class Owner> struct member_pointer_parts<Member Owner::*> {
    using member = Member;
    using owner = Owner;
};

template <auto Pointer> using owner_of = typename member_pointer_parts<std::remove_const_t<decltype(Pointer)>>::owner;
template <auto Pointer>
using member_type_of = typename member_pointer_parts<std::remove_const_t<decltype(Pointer)>>::member;

/// Compares two member pointers, or two addresses in one object. The types count, as an empty member may share its
/// address with another.
template <class A, class B> constexpr bool same_member(A /*a*/, B /*b*/) { return false; }
template <class Pointer> constexpr bool same_member(Pointer a, Pointer b) { return a == b; }

struct field_flags {
    bool skip{};
    bool required{};
    bool drop_unknown{};
    bool holds_unknown_keys{};
    bool any_length{};
    bool is_version{};
    bool is_union{};
    /// Its blank is no value to leave it with, so salvage leaves out its whole record.
    bool lacks_initialiser{};
};

/// Stands for the `.via` of an `.owning()` field, around its layout if it has one.
template <class Layout> struct owning_layout {
    using layout = Layout;
};
template <class T> inline constexpr bool is_owning_layout = false;
template <class Layout> inline constexpr bool is_owning_layout<owning_layout<Layout>> = true;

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

    /// For an array: a shorter one in a file leaves the rest as initialised, and a longer one is cut, with a warning.
    [[nodiscard]] constexpr field_description any_length() const { return with(&field_flags::any_length); }

    /// Stores the member through an adapter or a layout. One that does not take the member applies to its elements.
    template <class Adapter>
        requires std::is_class_v<Adapter>
    [[nodiscard]] constexpr auto via([[maybe_unused]] Adapter through) const {
        if constexpr (std::same_as<Via, owning_layout<nothing>>) {
            return field_description<Member, owning_layout<Adapter>>{{this->names}, flags};
        } else {
            static_assert(std::same_as<Via, nothing>,
                          "keepsake: a field takes one .via(); combine the adapters into one");
            return field_description<Member, Adapter>{{this->names}, flags, through};
        }
    }

    /// The raw pointers here own their objects, which are saved in their place. A load makes each with `new`. It
    /// deletes those that it replaces or has made in vain, and leaves null for the owner's destructor to find.
    ///
    /// The member may be a pointer, or a list, set, map, array, optional or tuple of them. A map owns by its values, or
    /// by its keys if only those are pointers. None may lead to an array. Objects are deleted from the innermost and
    /// from the last field, and those that a load replaces after any `after_load`.
    ///
    /// An owner with a destructor and no move constructor cannot leave a `result`. A migration takes an old owner by
    /// reference, and may hand its pointers on; the rest are deleted. A property or an adapter can hold an owner only
    /// by a smart pointer, and a `persistent` not at all. What a setter, an adapter or a scene's restore function is
    /// given is its own to free.
    [[nodiscard]] constexpr auto owning() const {
        using through = std::conditional_t<is_owning_layout<Via>, Via, owning_layout<Via>>;
        return field_description<Member, through>{{this->names}, flags};
    }

    /// For a union: the member `Selector` tells what it holds, and each `when<value, &Union::member>` says how. For an
    /// anonymous union, the field is any one of those members.
    template <auto Selector, class... Arms>
        requires std::is_member_object_pointer_v<decltype(Selector)> && (is_arm_description<Arms> && ...)
    [[nodiscard]] constexpr auto selected_by(Arms... arms) const {
        return with(&field_flags::is_union).via(selection<Member, Selector, Arms...>{std::tuple<Arms...>(arms...)});
    }

private:
    [[nodiscard]] constexpr field_description with(bool field_flags::* flag) const {
        field_description copy = *this;
        copy.flags.*flag = true;
        return copy;
    }
};

/// Stands where a field has its member pointer.
template <auto Get, auto Set> struct accessors {
    static constexpr auto get = Get;
    static constexpr auto set = Set;
};

template <class Base> struct base_description {};

/// The field that `.versioned()` puts first. It is no member: it holds the type's version.
struct version_mark {
    using via_type = nothing;

    spellings names{};
    field_flags flags{.is_version = true};
    int unmarked = 1;
};

/// Not `constexpr`, so that a call stops the build with its name.
inline void keepsake_a_version_key_takes_no_quote_backslash_or_control_character() {}

template <class T> inline constexpr bool is_field_description = false;
template <class Base> inline constexpr bool is_field_description<base_description<Base>> = true;
template <auto Member, class Via> inline constexpr bool is_field_description<field_description<Member, Via>> = true;

struct record_marks {
    bool identity{};
    bool versioned{};
    bool partial{};
    bool safe_to_move{};

    [[nodiscard]] constexpr record_marks with(bool record_marks::* mark) const {
        record_marks copy = *this;
        copy.*mark = true;
        return copy;
    }
};

template <bool FullList, class Make, class Hook, class... Fields> struct record_description {
    static constexpr bool full_list = FullList;
    static constexpr bool has_hook = !std::same_as<Hook, nothing>;
    using make_type = Make;

    std::tuple<Fields...> fields;
    Make make{};
    Hook hook{};
    record_marks marks{};

    /// For a type with no public default constructor: `maker()` returns the object that a read then fills. It may
    /// take the load's `const context&`.
    template <class Maker>
        requires std::invocable<const Maker&> || std::invocable<const Maker&, const context&>
    [[nodiscard]] constexpr record_description<FullList, Maker, Hook, Fields...> construct(Maker maker) const {
        return {fields, maker, hook, marks};
    }

    /// Calls a member function, or a function that takes the object, once a load has succeeded: after those of its
    /// parts and bases, and with every pointer set. It may take a `const context&` last, and return a `result<void>`.
    ///
    /// An object inside a property or an adapter has its call earlier, just before the setter or the adapter gets it,
    /// and the load may still fail after that.
    ///
    /// If it refuses a read into a live object, or throws, the fields get their old values again. So do skipped members
    /// that are trivially copyable, or are strings or standard containers of scalars. A skipped raw pointer is put back
    /// only if the save holds objects of its type, and a class that lists a mutex is left alone. Its other changes
    /// stay, so let it check first and free things afterwards.
    template <class Function>
    [[nodiscard]] constexpr record_description<FullList, Make, Function, Fields...> after_load(
        Function function) const {
        static_assert(!has_hook, "keepsake: a type takes one .after_load(); call the other function from it");
        return {fields, make, function, marks};
    }

    /// Shared, weak and raw pointers to this type and its subclasses keep their sharing.
    ///
    /// If two bases of a class have identity, pointers to either lead to the one object. A set or a map whose keys are
    /// pointers is filled last, so its comparator or hash sees the loaded objects, but not what an `after_load`
    /// computes.
    [[nodiscard]] constexpr record_description identity() const {
        return {fields, make, hook, marks.with(&record_marks::identity)};
    }

    /// For `members`: those that are not listed are left out on purpose.
    [[nodiscard]] constexpr record_description partial() const {
        static_assert(FullList, "keepsake: .partial() is for members(...); record(...) leaves one out with .skip()");
        return {fields, make, hook, marks.with(&record_marks::partial)};
    }

    /// A promise that the raw pointers in this type stay valid when it is moved, so that it may leave a `result`: its
    /// constructors and assignments set them again, or they lead only to what keeps its address. Unless the type is an
    /// aggregate, the promise covers copies too.
    ///
    /// Without it, keepsake goes by the pointers' types, and counts a skipped pointer in a type with an `after_load`. A
    /// registered class or a pimpl member may point to anything. Objects in containers and behind pointers keep their
    /// addresses. `std::move(*named_result)` is the game's own move, and is not checked.
    [[nodiscard]] constexpr record_description safe_to_move() const {
        return {fields, make, hook, marks.with(&record_marks::safe_to_move)};
    }

    /// Each object holds the type's version under `key`, and is migrated wherever it is nested. One without the key is
    /// of the version `unmarked`. A class and its base, if both are versioned, need a key each.
    [[nodiscard]] constexpr record_description<FullList, Make, Hook, version_mark, Fields...> versioned(
        int unmarked = 1, std::string_view key = "$version") const {
        static_assert(!(std::same_as<Fields, version_mark> || ...), "keepsake: a type takes one .versioned()");
        for (const char c : key) {
            if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
                keepsake_a_version_key_takes_no_quote_backslash_or_control_character();
        }
        const version_mark mark{.names = {key}, .unmarked = unmarked};
        return {std::tuple_cat(std::tuple(mark), fields), make, hook, marks.with(&record_marks::versioned)};
    }
};

template <class T>
concept described_record = described<T> && requires { description_of<T>::full_list; };

/// Its own description is `.versioned()`, whatever its bases' are.
template <class T>
concept has_own_mark = described_record<T> && completed<T>::value.marks.versioned;

/// It is described with `members(...)`, and the list is not `.partial()`.
template <class T>
concept fully_listed = described_record<T> && description_of<T>::full_list && !completed<T>::value.marks.partial;

template <class T>
concept has_maker = described_record<T> && !std::same_as<typename description_of<T>::make_type, nothing>;

}  // namespace detail

/// One member, for `record` or `members`: `field<&Player::hp>.name("health").alias("hp").required()`.
template <auto Member>
    requires std::is_member_object_pointer_v<decltype(Member)>
inline constexpr detail::field_description<Member> field{};

/// For `members`: the fields of a base class, as its own description has them.
template <class Base>
    requires std::is_class_v<Base>
inline constexpr detail::base_description<Base> base{};

/// For `members`, in place of a field: `property<&Hero::hp, &Hero::set_hp>("hp")`. Each may be a member function or a
/// function that takes the object first. The setter may return a `result<void>`.
///
/// If a read into a live object fails, the setters are called again with the old values, repeatedly if one limits
/// another. A getter may show by reference a value that cannot be copied, such as a `unique_ptr`. The old value is then
/// moved out and kept before the setter runs, so the setter finds it gone.
template <auto Get, auto Set> constexpr auto property(std::string_view name) {
    return detail::field_description<detail::accessors<Get, Set>{}>{}.name(name);
}

/// The exceptions for an aggregate. Members that are not listed are reflected as usual.
template <class... Fields>
    requires(detail::is_field_description<Fields> && ...)
constexpr detail::record_description<false, detail::nothing, detail::nothing, Fields...> record(Fields... fields) {
    return {std::tuple<Fields...>(fields...)};
}

/// Every member, in file order, for a type with base classes, constructors or private members.
///
/// A member that it forgets is a compile error, unless the list is `.partial()`. C++26 reflection finds every one:
/// there a property stands for one unlisted member, the one with its name, else one of its type, else any. In C++20 an
/// aggregate's members are counted. In another class GCC and Clang look for a gap between the listed members, and MSVC
/// and clang-cl do not. A member goes unseen if its gap could be:
///
/// - padding, such as a `bool` after another leaves, or what an `alignas` would leave;
/// - a vtable pointer of a virtual or a second base;
/// - one of two references, in a class that cannot be assigned and lists no `const` member;
/// - what is behind a property, which is taken to be about as large as the getter's value.
///
/// So a whole list can be refused too. If the member behind a property is larger, list it with `.skip()`. A reference
/// cannot be listed, so a class with more of them needs `.partial()`.
template <class... Fields>
    requires(detail::is_field_description<Fields> && ...)
constexpr detail::record_description<true, detail::nothing, detail::nothing, Fields...> members(Fields... fields) {
    return {std::tuple<Fields...>(fields...)};
}

}  // namespace keepsake
