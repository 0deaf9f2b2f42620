#pragma once

#include <concepts>
#include <tuple>
#include <type_traits>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

template <class Layout> struct owning_layout;

/// An arm is a member of a union.
template <auto Value, auto Member, class Via = nothing>
struct arm_description : nameable<arm_description<Value, Member, Via>> {
    static constexpr auto value = Value;
    static constexpr auto pointer = Member;
    using via_type = Via;

    Via adapter{};

    /// Stores the member through an adapter, as a field's `.via` does.
    template <class Adapter>
        requires std::is_class_v<Adapter> && std::same_as<Via, nothing>
    [[nodiscard]] constexpr arm_description<Value, Member, Adapter> via(Adapter through) const {
        return {{this->names}, through};
    }

    /// The member is a raw pointer that owns its object, as with a field's `.owning()`.
    [[nodiscard]] constexpr auto owning() const {
        return arm_description<Value, Member, owning_layout<Via>>{{this->names}};
    }
};

template <class T> inline constexpr bool is_arm_description = false;
template <auto Value, auto Member, class Via>
inline constexpr bool is_arm_description<arm_description<Value, Member, Via>> = true;

/// What `.selected_by` says. It stands where another field has its adapter.
template <auto Union, auto Selector, class... Arms> struct selection {
    static constexpr auto pointer = Union;
    static constexpr auto selector = Selector;

    std::tuple<Arms...> arms;
};

template <class T> inline constexpr bool is_selection = false;
template <auto Union, auto Selector, class... Arms>
inline constexpr bool is_selection<selection<Union, Selector, Arms...>> = true;

}  // namespace detail

/// For `.selected_by`: while the selector has `Value`, the union holds `Member`. Several values may have one member. It
/// is saved under its name, which `.name` and `.alias` change.
///
/// The selector is an enum or an integer of the same object, and is saved as a `field`. It may stand before or after
/// the union. A member may have a constructor and a destructor. One that is stored in two ways, such as a pointer that
/// owns for only one value, needs a `.name` for each. Nothing may point into a union.
///
/// For an anonymous union, use `members`, and let one of its members stand for it:
///
///     field<&Event::key>.name("data").selected_by<&Event::type>(when<Key, &Event::key>, when<Click, &Event::click>)
///
/// A union that a save lacks, or has as `null`, is blank: its member is `T()`. One that does not go with its selector
/// is `errc::invalid_value`, and `salvage` leaves it blank. The selector instead gets the first value that goes with
/// the member, with a warning, if the save lacks it, or if `salvage` would lose objects with identity.
template <auto Value, auto Member>
    requires std::is_member_object_pointer_v<decltype(Member)>
inline constexpr detail::arm_description<Value, Member> when{};

}  // namespace keepsake
