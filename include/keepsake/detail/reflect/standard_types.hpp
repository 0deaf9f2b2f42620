#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/pointees.hpp>

// Containers are known by what they can do, so that a program pays only for the headers that it includes itself, and
// look-alikes from other libraries work too.

namespace keepsake::detail {

template <class T, template <class...> class Template> inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T> inline constexpr bool is_std_array = false;
template <class T, std::size_t N> inline constexpr bool is_std_array<std::array<T, N>> = true;

template <class T>
concept owned_string = is_instance<T, std::basic_string> && std::same_as<typename T::value_type, char>;
template <class T>
concept char_buffer = std::is_bounded_array_v<T> && std::same_as<std::remove_extent_t<T>, char>;
/// Another library's string, such as Boost's. One that has `emplace_back` stays a list of characters.
template <class T>
concept foreign_string = requires(T& text, const char* first) {
    typename T::traits_type;
    requires std::same_as<typename T::value_type, char> && !owned_string<T>;
    text.c_str();
    text.assign(first, text.size());
} && !requires(T& text) { text.emplace_back(); };
template <class T>
concept string_like = owned_string<T> || foreign_string<T> || char_buffer<T> || std::same_as<T, std::string_view>;

template <class T>
concept container = !is_instance<T, std::basic_string> && requires(T& c) {
    typename T::value_type;
    c.begin() != c.end();
    c.size();
    c.clear();
};

template <class T>
concept map_like = container<T> && requires { typename T::mapped_type; };
template <class T>
concept set_like = container<T> && !map_like<T> && requires { typename T::key_type; };
/// An aggregate with no `pop_back` is a struct like any other.
template <class T>
concept list_like = container<T> && (requires(T& c) { c.pop_back(); } || requires(T& c, typename T::value_type item) {
    requires !std::is_aggregate_v<T> && !set_like<T>;
    c.push_back(std::move(item));
});
template <class T>
concept fixed_list = is_std_array<T> || std::is_bounded_array_v<T>;
template <class T>
concept sequence_like = list_like<T> || set_like<T> || fixed_list<T>;

template <class T>
concept unordered = requires { typename T::hasher; };
template <class T>
concept unique_keys = requires(T& map, typename T::key_type key) { map.try_emplace(std::move(key)); };

template <class T>
concept unique_set =
    set_like<T> && requires(T& set, typename T::value_type item) { set.insert(std::move(item)).second; };

template <class T> struct element_of : std::type_identity<typename T::value_type> {};
template <class T, std::size_t N> struct element_of<T[N]> : std::type_identity<T> {};

template <class T> inline constexpr std::size_t fixed_size_of = std::extent_v<T>;
template <class T, std::size_t N> inline constexpr std::size_t fixed_size_of<std::array<T, N>> = N;

/// A list whose elements are single bytes, side by side.
template <class T>
concept byte_storage =
    (list_like<T> || fixed_list<T>) && sizeof(typename element_of<T>::type) == 1 &&
    std::is_scalar_v<typename element_of<T>::type> && !std::same_as<typename element_of<T>::type, bool> &&
    requires(T& c) { std::data(c); } && (fixed_list<T> || requires(T& c) { c.resize(c.size()); });

template <class T>
concept tuple_like = is_instance<T, std::pair> || is_instance<T, std::tuple>;

/// Specialized for each type that holds one value or none. `fill` returns the value to read into.
template <class T> struct optional_traits {};

template <class T> struct optional_traits<std::optional<T>> {
    using element = T;
    static T& fill(std::optional<T>& holder, const context& with) {
        if (holder) return *holder;
        return emplace_blank<T>(with, [&](auto&&... from) -> T& { return holder.emplace(std::move(from)...); });
    }
};

template <class T, class Deleter>
    requires(!std::is_array_v<T>)
struct optional_traits<std::unique_ptr<T, Deleter>> {
    using element = std::remove_const_t<T>;
    static element& fill(std::unique_ptr<T, Deleter>& holder, const context& with) {
        if constexpr (!std::is_const_v<T>) {
            if (holder) return *holder;
        }
        return point_to_blank<element>(holder, with);
    }
};

/// It has no `element`, as only `.owning()` makes it an optional.
template <class T> struct optional_traits<T*> {
    static auto& fill(T*& holder, const context& with) {
        if constexpr (!std::is_const_v<T>) {
            if (holder != nullptr) return *holder;
        }
        return point_to_blank<std::remove_const_t<T>>(holder, with);
    }
};

template <class T> struct shared_traits {
    using element = std::remove_const_t<T>;

    /// Always a new object, as others may be looking at the old one.
    static element& fill(std::shared_ptr<T>& holder, const context& with) {
        return point_to_blank<element>(holder, with);
    }
};

/// A `shared_ptr` to a type without identity is opt-in, as a load would not restore the sharing.
template <class T>
    requires has_identity<T>
struct optional_traits<std::shared_ptr<T>> : shared_traits<T> {};

/// This is for the type of an optional or a variant, which is a raw pointer only in an `.owning()` field.
template <class T>
concept owning_pointer = is_instance<T, std::unique_ptr> || is_instance<T, std::shared_ptr> || std::is_pointer_v<T>;
template <class T>
concept points_into_hierarchy = owning_pointer<T> && in_hierarchy<pointee_of<T>>;
template <class T>
concept points_to_identity =
    (std::is_pointer_v<T> || is_instance<T, std::shared_ptr> || is_instance<T, std::weak_ptr>) &&
    has_identity<pointee_of<T>>;

template <class T>
concept optional_like = requires { typename optional_traits<T>::element; };

}  // namespace keepsake::detail
