#pragma once

#include <type_traits>

#include <keepsake/detail/reflect/lineage.hpp>

// A destructor may act on the rest of the game, which is wrong for an object that a load only throws away. Its
// `describe<T>::before_delete` can disarm it.

namespace keepsake::detail {

template <class T, class Class, class... Derived>
void run_before_delete([[maybe_unused]] T& object, type_list<Class, Derived...> /*lineage*/) {
    if constexpr (sizeof...(Derived) != 0) run_before_delete(object, type_list<Derived...>{});
    if constexpr (requires { describe<Class>::before_delete; }) {
        constexpr bool is_callable = std::is_invocable_v<decltype(describe<Class>::before_delete), Class&>;
        static_assert(is_callable, "keepsake: write it as `static void before_delete(T& object)`");
        if constexpr (is_callable) describe<Class>::before_delete(as_base<Class, T>(object));
    }
}

/// The class's own comes first, and then those of its bases, as with destructors.
template <class T> void run_before_delete([[maybe_unused]] T& object) {
    if constexpr (std::is_class_v<T>) run_before_delete(object, lineage<T>{});
}

}  // namespace keepsake::detail
