#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include <keepsake/detail/live/held_value.hpp>

// Moves and swaps that replace a live value whole.

namespace keepsake::detail {

using move_function = void (*)(void* to, void* from);

template <class T> void move_into(void* to, void* from) {
    T& target = *static_cast<T*>(to);
    T& source = *static_cast<T*>(from);
    if constexpr (std::is_array_v<T>) {
        for (std::size_t i = 0; i < std::size(target); ++i) move_into<std::remove_extent_t<T>>(target + i, source + i);
    } else {
        replace_value(target, std::move(source));
    }
}

template <class T>
concept has_own_order = !std::is_empty_v<typename T::key_compare> && requires(T& set) { set.merge(set); };

template <class T> void swap_with(void* to, void* from) {
    T& target = *static_cast<T*>(to);
    T& source = *static_cast<T*>(from);
    if constexpr (std::is_swappable_v<T> && !has_own_allocator<T>) {
        using std::swap;
        swap(target, source);
    } else if constexpr (fixed_list<T>) {
        for (std::size_t i = 0; i < std::size(target); ++i)
            swap_with<std::remove_reference_t<decltype(target[0])>>(std::data(target) + i, std::data(source) + i);
    } else if constexpr (std::is_move_constructible_v<T>) {
        T held(std::move(target));
        rebuild(target, std::move(source));
        rebuild(source, std::move(held));
    } else {
        blank_holder<T> held{context()};
        *held = std::move(target);
        target = std::move(source);
        source = std::move(*held);
    }
}

/// What the live object owned goes to the one that was read, and is deleted with that.
template <class Model> void swap_owners(void* to, void* from) {
    using T = typename Model::type;
    if constexpr (has_parts_inside<Model>) {
        owned_in_transit<Model> old(*static_cast<T*>(to), *static_cast<T*>(from));
        owned_in_transit<Model> fresh(*static_cast<T*>(from), *static_cast<T*>(to));
        swap_with<T>(to, from);
        old.moved();
        fresh.moved();
    } else {
        swap_with<T>(to, from);
    }
}

/// A list or a string whose buffer can take new elements with nothing that might throw.
template <class Model, class T = typename Model::type>
concept keeps_its_room = (list_like<T> || owned_string<T>) && Model::kind != shape::adapted && !linked<Model> &&
                         requires(T& items) {
                             items.reserve(items.capacity());
                             items.data();
                             typename T::allocator_type;
                         } && std::is_nothrow_move_constructible_v<typename T::value_type> &&
                         !std::uses_allocator_v<typename T::value_type, typename T::allocator_type>;

template <class T> void refill(void* to, void* from) {
    T& target = *static_cast<T*>(to);
    T& source = *static_cast<T*>(from);
    if constexpr (std::is_trivially_copy_assignable_v<typename T::value_type>) {
        target.assign(source.begin(), source.end());
    } else {
        target.clear();
        for (auto& element : source) target.push_back(std::move(element));
    }
}

/// A container keeps its order, its allocator and, if that is large enough, its buffer. It gives up the last two for an
/// arena, and where pointers lead to its elements.
template <class Model> move_function prepare_container(void* target, void* source, const read_options& options) {
    using T = typename Model::type;
    T& to = *static_cast<T*>(target);
    T& from = *static_cast<T*>(source);
    move_function move = &move_into<T>;
    if (linked<Model> || (uses_arena<T> && options.arena != nullptr)) {
        move = [](void* a, void* b) { rebuild(*static_cast<T*>(a), std::move(*static_cast<T*>(b))); };
    } else if constexpr (has_own_allocator<T> || keeps_its_room<Model>) {
        if constexpr (keeps_its_room<Model>) {
            if (to.capacity() >= from.size()) return &refill<T>;
        }
        if constexpr (has_own_allocator<T>) rebuild(from, T(std::move(from), to.get_allocator()));
    }
    if constexpr (ring<T> && reserves<T> && !linked<Model>) reserve_up_to(from, to.capacity());
    if constexpr (has_own_order<T>) {
        T sorted(to.key_comp(), from.get_allocator());
        sorted.merge(from);
        rebuild(from, std::move(sorted));
    }
    return move;
}

}  // namespace keepsake::detail
