#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/core/context.hpp>
#include <keepsake/core/result.hpp>

namespace keepsake {

/// Converts a type to a simpler one that is stored, and back.
///
/// `save(const T&)` returns the stored value and `load(Stored)` returns the `T`. Either may return a `result`, and
/// either may take a `const context&` last. Any constexpr object with these two members is an adapter too. One read
/// may call `load` more than once for a value, so it should have no side effects.
///
/// The type needs no default constructor and no assignment, as `load` makes it. Without a default constructor it must
/// be trivially copyable to stand in a tuple, an array or a variant, or as a member with no initialiser. Such a member
/// is then `.required()`, and so are those before it.
template <class Save, class Load> struct adapter {
    Save save;
    Load load;
};
template <class Save, class Load> adapter(Save, Load) -> adapter<Save, Load>;

namespace detail {

template <class T> inline constexpr bool is_result = false;
template <class T> inline constexpr bool is_result<result<T>> = true;

inline bool is_clean(const result<void>& status) { return status && status.warnings().empty(); }

template <class Adapter, class T>
concept saves_with_context = requires(const Adapter& a, const T& value, const context& with) { a.save(value, with); };
template <class Adapter, class T>
concept saves = saves_with_context<Adapter, T> || requires(const Adapter& a, const T& value) { a.save(value); };

template <class Adapter, class Stored>
concept loads_with_context =
    requires(const Adapter& a, Stored stored, const context& with) { a.load(std::move(stored), with); };
template <class Adapter, class Stored>
concept loads =
    loads_with_context<Adapter, Stored> || requires(const Adapter& a, Stored stored) { a.load(std::move(stored)); };

template <class Adapter, class T>
constexpr decltype(auto) call_save(const Adapter& a, const T& value, [[maybe_unused]] const context& with) {
    if constexpr (saves_with_context<Adapter, T>) {
        return a.save(value, with);
    } else {
        return a.save(value);
    }
}

template <class Adapter, class Stored>
constexpr auto call_load(const Adapter& a, Stored& stored, [[maybe_unused]] const context& with) {
    if constexpr (loads_with_context<Adapter, Stored>) {
        return a.load(std::move(stored), with);
    } else {
        return a.load(std::move(stored));
    }
}

template <class T> struct unwrap_result : std::type_identity<T> {};
template <class T> struct unwrap_result<result<T>> : std::type_identity<T> {};

/// The type that `save` yields.
template <class Adapter, class T>
using saved_type = typename unwrap_result<std::remove_cvref_t<decltype(detail::call_save(
    std::declval<const Adapter&>(), std::declval<const T&>(), std::declval<const context&>()))>>::type;

/// The type that is read for `load`: the same, except that a view needs a string behind it.
template <class Adapter, class T>
using stored_type =
    std::conditional_t<std::same_as<saved_type<Adapter, T>, std::string_view>, std::string, saved_type<Adapter, T>>;

template <class Adapter, class T>
using loaded_type = typename unwrap_result<decltype(detail::call_load(
    std::declval<const Adapter&>(), std::declval<stored_type<Adapter, T>&>(), std::declval<const context&>()))>::type;

template <class Adapter, class T>
concept adapts = saves<Adapter, T> && loads<Adapter, stored_type<Adapter, T>> &&
                 (std::is_assignable_v<T&, loaded_type<Adapter, T>> ||
                  (std::is_class_v<T> && std::convertible_to<loaded_type<Adapter, T>, T>));

}  // namespace detail
}  // namespace keepsake
