#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/core/context.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/reflect/describe_record.hpp>

// The object that a read starts from is called blank.

namespace keepsake::detail {

template <class T>
concept plainly_constructed = !has_maker<T> && std::is_default_constructible_v<T>;

template <class T>
concept made_with_context = has_maker<T> && !std::invocable<const typename description_of<T>::make_type&>;

/// A blank one can be made where there is no load, and so no context to ask.
template <class T>
concept made_alone = plainly_constructed<T> || (has_maker<T> && !made_with_context<T>);

/// What `std::tie` gives: several roots, each in a place of its own.
template <class T> inline constexpr bool is_tie = false;
template <class First, class... Rest> inline constexpr bool is_tie<std::tuple<First&, Rest&...>> = true;

/// A pair, a tuple or an array that has to be made element by element.
template <class T>
concept made_of_blanks =
    !std::is_default_constructible_v<T> && !described<T> && requires { std::tuple_size<T>::value; };

/// A class with no default constructor that is no record, so that its adapter's `load` gives all of it.
template <class T>
concept made_by_adapter = std::is_class_v<T> && !std::is_default_constructible_v<T> && !described_record<T> &&
                          !made_of_blanks<T> && (described<T> || !std::is_aggregate_v<T>);

/// Such a class for which not even zeros can stand in until then. It is read into a `vacancy`.
template <class T>
concept has_no_blank = made_by_adapter<T> && !std::is_trivially_copyable_v<T>;

template <class T> class fields_of;
template <class T> struct leading_members;

/// A struct that has to be given its first members.
template <class T>
concept made_with_braces =
    !std::is_default_constructible_v<T> && std::is_class_v<T> && std::is_aggregate_v<T> && !made_of_blanks<T> &&
    (!described<T> || (described_record<T> && !has_maker<T> && !description_of<T>::full_list)) &&
    leading_members<T>::count != 0;

template <class T> T blank([[maybe_unused]] const context& with) {
    if constexpr (made_with_context<T>) {
        return completed<T>::value.make(with);
    } else if constexpr (has_maker<T>) {
        return completed<T>::value.make();
    } else if constexpr (std::is_default_constructible_v<T>) {
        return T();
    } else if constexpr (is_tie<T>) {
        static_assert(never<T>,
                      "keepsake: a tuple of references can only be what load_into or from_json_into fills; "
                      "elsewhere use a tuple of values");
        return blank<T>(with);
    } else if constexpr (made_of_blanks<T>) {
        return [&]<std::size_t... I>(std::index_sequence<I...> /*elements*/) {
            return T{blank<std::remove_const_t<std::tuple_element_t<I, T>>>(with)...};
        }(std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (made_with_braces<T>) {
        return leading_members<T>::make(with);
    } else if constexpr (made_by_adapter<T> && !has_no_blank<T>) {
        return std::bit_cast<T>(std::array<std::byte, sizeof(T)>{});
    } else {
        static_assert(!has_no_blank<T>,
                      "keepsake: here this type needs a default constructor or, as a member, an initialiser; without "
                      "one, its adapter can make it in "
                      "a list, set, map, optional or unique_ptr, if it stores no pointers to objects");
        static_assert(has_no_blank<T>,
                      "keepsake: reading needs a default constructor; add one, or .construct([] { return T(...); }) "
                      "to its members(...) or record(...)");
        return blank<T>(with);
    }
}

/// As the argument of an `emplace`, it makes the blank object in its place, with no move.
template <class T> struct blank_in_place {
    const context& with;
    operator T() const { return blank<T>(with); }
};

/// Calls `emplace(arguments...)` with what it takes to construct a blank `T`: nothing, for most types.
template <class T, class Emplace>
KEEPSAKE_INLINE decltype(auto) emplace_blank([[maybe_unused]] const context& with, Emplace emplace) {
    if constexpr (plainly_constructed<T>) {
        return emplace();
    } else if constexpr (std::is_constructible_v<T, blank_in_place<T>> &&
                         !std::is_constructible_v<T, blank_in_place<nothing>> &&
                         !requires { typename T::allocator_type; }) {
        return emplace(blank_in_place<T>{with});
    } else {
        // A constructor that takes anything would take the argument itself.
        return emplace(blank<T>(with));
    }
}

/// The place for an object that `has_no_blank`, until its adapter has made it.
template <class T> class vacancy {
public:
    vacancy() {}  // NOLINT(modernize-use-equals-default): the bytes need no zeros.
    explicit vacancy(const context& /*with*/) {}
    vacancy(const vacancy&) = delete;
    vacancy& operator=(const vacancy&) = delete;
    ~vacancy() { reset(); }

    /// Until there is an object, this is good only for `fill`.
    T& operator*() { return *reinterpret_cast<T*>(bytes_); }

    template <class From> static void fill(T& place, From&& from) {
        vacancy& self = *reinterpret_cast<vacancy*>(std::addressof(place));
        self.reset();
        ::new (static_cast<void*>(self.bytes_)) T(std::forward<From>(from));
        self.is_filled_ = true;
    }

    void reset() {
        if (std::exchange(is_filled_, false)) std::destroy_at(std::addressof(**this));
    }

private:
    alignas(T) std::byte bytes_[sizeof(T)];
    bool is_filled_ = false;
};

template <class T> struct blank_on_heap {
    // NOLINTNEXTLINE(modernize-make-unique): that would make the object on the stack, and move it.
    explicit blank_on_heap(const context& with) : object(new T(blank<T>(with))) {}
    std::unique_ptr<T> object;
    T& operator*() { return *object; }
};

template <class T> struct blank_on_stack {
    KEEPSAKE_INLINE explicit blank_on_stack(const context& with) : object(blank<T>(with)) {}
    T object;
    T& operator*() { return object; }
};

template <class T>
concept fits_the_stack = sizeof(T) <= 4096;  // NOLINT(bugprone-sizeof-expression): it may well be a pointer.

/// A blank object, on the heap if it is large.
template <class T> using blank_holder = std::conditional_t<fits_the_stack<T>, blank_on_stack<T>, blank_on_heap<T>>;

/// An element of a container to read into, and then to move from.
template <class T> using element_holder = std::conditional_t<has_no_blank<T>, vacancy<T>, blank_holder<T>>;

/// Makes `object` anew in its place, where assignment will not do. If that throws, a blank one is left to destroy.
template <class T, class From> KEEPSAKE_INLINE void rebuild(T& object, From&& from) noexcept(!made_alone<T>) {
    T* const place = std::addressof(object);
    std::destroy_at(place);
    unless_finished refill([&] {
        if constexpr (made_alone<T>) ::new (static_cast<void*>(place)) T(blank<T>({}));
    });
    std::construct_at(place, std::forward<From>(from));
    refill.finished();
}

/// Assigns, or does as well for a type with a const member.
template <class T, class From> KEEPSAKE_INLINE void replace_value(T& object, From&& from) {
    if constexpr (std::is_assignable_v<T&, From>) {
        object = std::forward<From>(from);
    } else {
        rebuild(object, std::forward<From>(from));
    }
}

/// The same for what an `element_holder` has.
template <class T, class From> KEEPSAKE_INLINE void set_element(T& element, From&& from) {
    if constexpr (has_no_blank<T>) {
        vacancy<T>::fill(element, std::forward<From>(from));
    } else {
        replace_value(element, std::forward<From>(from));
    }
}

template <class T> void reset_to_blank([[maybe_unused]] T& object, [[maybe_unused]] const context& with) {
    if constexpr (std::is_array_v<T> || (made_of_blanks<T> && requires { object.data(); })) {
        for (auto& element : object) detail::reset_to_blank(element, with);
    } else if constexpr (!made_by_adapter<T>) {
        replace_value(object, std::move(*blank_holder<T>(with)));
    }
}

}  // namespace keepsake::detail
