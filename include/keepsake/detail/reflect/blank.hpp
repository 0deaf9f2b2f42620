#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/reflect/describe_record.hpp>

namespace keepsake::detail {

template <class T>
concept plainly_constructed = !has_maker<T> && std::is_default_constructible_v<T>;

/// The object that a read starts from.
template <class T> T blank() {
    if constexpr (has_maker<T>) {
        return completed<T>::value.make();
    } else {
        static_assert(std::is_default_constructible_v<T>,
                      "keepsake: reading needs a default constructor; add one, or .construct([] { return T(...); }) "
                      "to its members(...)");
        if constexpr (std::is_default_constructible_v<T>) {
            return T();
        } else {
            return blank<T>();
        }
    }
}

/// Calls `emplace(arguments...)` with what it takes to construct a blank `T`: nothing, for most types.
template <class T, class Emplace> KEEPSAKE_INLINE decltype(auto) emplace_blank(Emplace emplace) {
    if constexpr (plainly_constructed<T>) {
        return emplace();
    } else {
        return emplace(blank<T>());
    }
}

template <class T>
concept fits_the_stack = sizeof(T) <= 4096;

/// A blank object to read into and then move from, on the heap if it is large.
template <class T> struct blank_holder {
    // NOLINTNEXTLINE(modernize-make-unique): that would make the object on the stack, and move it.
    std::unique_ptr<T> object{new T(blank<T>())};
    T& operator*() { return *object; }
};
template <fits_the_stack T> struct blank_holder<T> {
    T object = blank<T>();
    T& operator*() { return object; }
};

/// Makes `object` anew in its place, where assignment will not do. If that throws, a blank one is left to destroy.
template <class T, class From> KEEPSAKE_INLINE void rebuild(T& object, From&& from) {
    T* const place = std::addressof(object);
    std::destroy_at(place);
    unless_finished refill([place] {
        if constexpr (has_maker<T> || std::is_default_constructible_v<T>)
            ::new (static_cast<void*>(place)) T(blank<T>());
    });
    std::construct_at(place, std::forward<From>(from));
    refill.finished();
}

template <class T> void reset_to_blank(T& object) {
    if constexpr (std::is_array_v<T>) {
        for (auto& element : object) detail::reset_to_blank(element);
    } else if constexpr (std::is_move_assignable_v<T>) {
        object = std::move(*blank_holder<T>());
    } else {
        // It has a const member, which is skipped.
        rebuild(object, std::move(*blank_holder<T>()));
    }
}

}  // namespace keepsake::detail
