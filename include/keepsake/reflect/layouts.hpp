#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include <keepsake/reflect/describe_record.hpp>

namespace keepsake {
namespace detail {

enum class map_form : std::uint8_t { automatic, entries, parallel, keyed };

template <map_form Form, fixed_string Key, fixed_string Value> struct map_layout {
    static constexpr map_form form = Form;
    static constexpr std::string_view key_name = Key.view();
    static constexpr std::string_view value_name = Value.view();
};

using default_entries = map_layout<map_form::entries, "key", "value">;
using default_parallel = map_layout<map_form::parallel, "keys", "values">;
using default_layout = map_layout<map_form::automatic, "key", "value">;

template <auto Member> struct keyed_layout {
    static constexpr map_form form = map_form::keyed;
    static constexpr auto key_member = Member;
};

template <class T>
concept is_map_layout = std::is_same_v<decltype(T::form), const map_form>;

template <class Enum> struct indexed_layout {
    using index = Enum;
};

/// The `Via` of a model whose raw pointers own their objects.
template <class Layout = nothing> struct owning_via {
    static constexpr owning_layout<Layout> get() { return {}; }
};

template <class T> inline constexpr bool is_indexed_layout = false;
template <class Enum> inline constexpr bool is_indexed_layout<owning_layout<indexed_layout<Enum>>> = true;
template <class Enum> inline constexpr bool is_indexed_layout<indexed_layout<Enum>> = true;

/// Stands for an array that is `indexed_by` an enum. None is ever made, moved or accessed: only its address is used.
template <class Array, class Enum, class ElementVia = void> struct indexed_array {
    struct opaque {
        opaque(opaque&&) = delete;
        char bytes[sizeof(Array)];
    } elements;
};

template <class T> inline constexpr bool is_indexed_array = false;
template <class... Arguments> inline constexpr bool is_indexed_array<indexed_array<Arguments...>> = true;

/// How an array with this layout is seen.
template <class Array, class Layout>
struct indexed_view : std::type_identity<indexed_array<Array, typename Layout::index>> {};
template <class Array, class Layout>
struct indexed_view<Array, owning_layout<Layout>>
    : std::type_identity<indexed_array<Array, typename Layout::index, owning_via<>>> {};

/// The `Via` of each field of a record that has none of its own.
template <class T> struct common_via : std::type_identity<void> {};
template <class Array, class Enum, class Via>
struct common_via<indexed_array<Array, Enum, Via>> : std::type_identity<Via> {};

struct bytes_layout {};
struct elements_layout {};

template <class T>
concept described_by_elements = described<T> && std::is_same_v<description_of<T>, elements_layout>;

}  // namespace detail

/// Stores a map as `[{"key":2,"value":true}]`, with these two names.
template <detail::fixed_string Key = "key", detail::fixed_string Value = "value">
inline constexpr detail::map_layout<detail::map_form::entries, Key, Value> entry_list{};

/// Stores a map as `{"keys":[2],"values":[true]}`, with these two names.
template <detail::fixed_string Keys = "keys", detail::fixed_string Values = "values">
inline constexpr detail::map_layout<detail::map_form::parallel, Keys, Values> parallel_lists{};

/// Stores a map as the list of its values, each of which holds its own key in `Member`.
template <auto Member>
    requires std::is_member_object_pointer_v<decltype(Member)>
inline constexpr detail::keyed_layout<Member> keyed_by{};

/// Stores a `std::array` or a C array as `{"Mining":3,"Fishing":0}`: each element under the enumerator that is its
/// index.
template <class Enum>
    requires std::is_enum_v<Enum>
inline constexpr detail::indexed_layout<Enum> indexed_by{};

/// Stores a vector or array of `char` or `uint8_t` as bytes, as one of `std::byte` is by default.
inline constexpr detail::bytes_layout as_bytes{};

/// Describes a container whose other members need no saving, such as a cache or a lock.
///
/// A type with the functions of a standard container is saved as its elements, and one with those of a string as text.
/// An aggregate also needs `pop_back` to count as a list. If it has other members, it does not compile without a
/// description. Those are seen in:
///
/// - an aggregate;
/// - a class that derives from a standard container, or hands out the iterators of one;
/// - a list with a `static constexpr max_size()` that is larger than its elements and their count;
/// - a class whose iterators are pointers, which is taken to wrap a vector unless it has a trivial destructor, a
///   `capacity()`, a `max_size()` or an `allocator_type`.
///
/// Any other class is trusted to hold only its elements, and so is a library's container, which has `get_allocator()`.
/// With libc++, a class that wraps a `std::pmr::vector` and has no `allocator_type` needs this for the allocator.
///
/// The capacity of a ring, such as a `boost::circular_buffer`, is not saved. It stays as the game set it, and rises to
/// the number of elements if they need more.
inline constexpr detail::elements_layout elements_only{};

}  // namespace keepsake
