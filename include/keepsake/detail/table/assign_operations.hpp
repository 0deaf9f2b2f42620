#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/core/options.hpp>
#include <keepsake/detail/table/features.hpp>
#include <keepsake/detail/table/fill.hpp>
#include <keepsake/detail/table/type_table.hpp>

// How what was read into a blank object reaches a live one, whose unsaved members must stay.

namespace keepsake::detail {

/// Which fields of a record the input had, and so on down for the records among them. No `fields` stands for all.
struct given_fields {
    bool given = false;
    std::vector<given_fields> fields{};
};

/// One step of an assignment. Whatever it needs has been allocated, so that all or none of them are made.
struct pending_move {
    void (*move)(void* to, void* from);
    void* to;
    void* from;
    /// Keeps `from`, where that is no part of what was read.
    std::shared_ptr<void> owner{};
    /// It runs the game's own code.
    bool may_throw = false;
};

/// Bytes of what was read, and where what they hold will be.
struct relocation {
    const void* from;
    void* to;
    std::size_t size;
};

[[nodiscard]] inline void* relocated(void* address, std::span<const relocation> moves) {
    for (const relocation& move : moves) {
        const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(move.from);
        if (offset < move.size) return static_cast<char*>(move.to) + offset;
    }
    return address;
}

template <class Model>
concept raw_pointer = Model::kind == shape::reference && std::is_pointer_v<typename Model::type>;

template <class Model>
concept list_of_raw_pointers = Model::kind == shape::sequence && raw_pointer<typename Model::element> &&
                               requires(typename Model::type& list) { *std::begin(list) = nullptr; };

template <class Model> void relocate_pointers(void* object, std::span<const relocation> moves) {
    using T = typename Model::type;
    T& held = *static_cast<T*>(object);
    if constexpr (raw_pointer<Model>) {
        held = static_cast<T>(relocated(const_cast<pointee_of<T>*>(held), moves));
    } else {
        for (auto& pointer : held) relocate_pointers<typename Model::element>(static_cast<void*>(&pointer), moves);
    }
}

struct assign_operations;
using assign_table = type_table<assign_operations>;

/// Moves the `given` fields, or with null all, and keeps what an optional holds on both sides in its place. If it
/// throws, nothing has changed; nor if it returns false, as some part cannot be moved.
bool assign_given(const assign_table& type, void* to, void* from, const given_fields* given,
                  const read_options& options);

/// Moves every field, also inside arrays. Anything else is replaced whole.
bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options);

template <class T> void move_into(void* to, void* from) {
    T& target = *static_cast<T*>(to);
    T& source = *static_cast<T*>(from);
    if constexpr (std::is_array_v<T>) {
        for (std::size_t i = 0; i < std::size(target); ++i) move_into<std::remove_extent_t<T>>(target + i, source + i);
    } else if constexpr (std::is_move_assignable_v<T>) {
        target = std::move(source);
    } else {
        rebuild(target, std::move(source));
    }
}

template <class T>
concept has_own_allocator = !std::allocator_traits<typename T::allocator_type>::is_always_equal::value;
template <class T>
concept has_own_order = !std::is_empty_v<typename T::key_compare> && requires(T& set) { set.merge(set); };

template <class T> void swap_with(void* to, void* from) {
    T& target = *static_cast<T*>(to);
    T& source = *static_cast<T*>(from);
    if constexpr (has_own_allocator<T>) {
        T held(std::move(target));
        rebuild(target, std::move(source));
        rebuild(source, std::move(held));
    } else {
        using std::swap;
        swap(target, source);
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
template <class Model>
bool prepare_container(pending_move& step, const given_fields* /*given*/, const read_options& options) {
    using T = typename Model::type;
    T& to = *static_cast<T*>(step.to);
    T& from = *static_cast<T*>(step.from);
    if (linked<Model> || (uses_arena<T> && options.arena != nullptr)) {
        step.move = [](void* a, void* b) { rebuild(*static_cast<T*>(a), std::move(*static_cast<T*>(b))); };
    } else if constexpr (has_own_allocator<T> || keeps_its_room<Model>) {
        if constexpr (keeps_its_room<Model>) {
            if (to.capacity() >= from.size()) return step.move = &refill<T>, true;
        }
        if constexpr (has_own_allocator<T>) rebuild(from, T(std::move(from), to.get_allocator()));
    }
    if constexpr (has_own_order<T>) {
        T sorted(to.key_comp(), from.get_allocator());
        sorted.merge(from);
        rebuild(from, std::move(sorted));
    }
    return true;
}

template <class Outcome> auto* value_in(Outcome& outcome) {
    if constexpr (is_result<std::remove_const_t<Outcome>>) {
        return outcome ? std::addressof(*outcome) : nullptr;
    } else {
        return std::addressof(outcome);
    }
}

template <class Model>
concept is_property = requires { Model::is_property; };

/// What a getter shows by reference may not be copyable, and is moved out of the scratch object.
template <class Model>
concept takes_from_getter = is_property<Model> && !std::is_trivially_copyable_v<typename Model::loaded> &&
                            !owned_string<typename Model::loaded> &&
                            std::is_reference_v<decltype(Model::save(std::declval<const typename Model::type&>(), {}))>;

template <class Model> auto saved_from(const typename Model::type& object, const context& with) {
    if constexpr (takes_from_getter<Model>) {
        return std::move(const_cast<typename Model::loaded&>(Model::save(object, with)));
    } else {
        return Model::save(object, with);
    }
}

/// An adapter may load another type than it saves, such as the number of an atomic, and that is what is assigned.
template <class Model>
bool prepare_adapted(pending_move& step, [[maybe_unused]] const given_fields* given, const read_options& options) {
    using T = typename Model::type;
    using stored = typename Model::stored::type;
    auto saved = saved_from<Model>(*static_cast<const T*>(step.from), options.context);
    if (value_in(saved) == nullptr) return false;
    stored fresh(std::move(*value_in(saved)));
    if constexpr (Model::member_for_member) {
        stored merged = Model::start_from(*static_cast<const T*>(step.to));
        assign_given(table_holder<typename Model::stored, assign_operations>::table, &merged, &fresh, given, options);
        fresh = std::move(merged);
    }
    auto loaded = Model::load(fresh, options.context);
    if (value_in(loaded) == nullptr) return false;
    const auto held = std::make_shared<typename Model::loaded>(std::move(*value_in(loaded)));
    const auto assign = [](void* to, void* from) {
        static_cast<void>(Model::assign(*static_cast<T*>(to), std::move(*static_cast<typename Model::loaded*>(from))));
    };
    step = {assign, step.to, static_cast<void*>(held.get()), held,
            is_property<Model> || !std::is_nothrow_assignable_v<T&, typename Model::loaded>};
    return true;
}

/// Whether no member is left out, down to those that are replaced whole anyway.
template <class Model> constexpr bool saves_all() {
    if constexpr (Model::kind == shape::record) {
        return fields_of<typename Model::type>::lists_every_member &&
               []<class... Parts>(type_list<Parts...>) { return (saves_all<Parts>() && ...); }(parts_of<Model>());
    } else if constexpr (Model::kind == shape::sequence && fixed_list<typename Model::type>) {
        return saves_all<typename Model::element>();
    } else {
        return true;
    }
}

template <class Model>
concept loads_as_another =
    Model::kind == shape::adapted &&
    (Model::member_for_member || is_property<Model> || !std::same_as<typename Model::loaded, typename Model::type>) &&
    std::constructible_from<typename Model::stored::type, typename Model::saved::type> &&
    std::is_move_constructible_v<typename Model::loaded>;

template <class T>
concept can_move = std::is_move_assignable_v<std::remove_all_extents_t<T>> ||
                   std::is_move_constructible_v<std::remove_all_extents_t<T>>;

/// Whether `assign_fields` is sure to succeed.
template <class Model> constexpr bool can_assign() {
    if constexpr (Model::kind == shape::record ||
                  (Model::kind == shape::sequence && fixed_list<typename Model::type>)) {
        return []<class... Parts>(type_list<Parts...>) { return (can_assign<Parts>() && ...); }(parts_of<Model>());
    } else {
        return Model::kind == shape::invalid || (can_move<typename Model::type> && !is_property<Model>) ||
               loads_as_another<Model>;
    }
}

struct assign_operations {
    bind_function bind{};
    /// For the member of a record that keeps unknown keys.
    const assign_operations* unknown_keys{};
    /// What an optional holds and shares with nobody, or null. An element of an array.
    void* (*part)(void* object, std::size_t index){};
    /// Of an optional that cannot be moved: empties it, or gives it a blank object if it has none.
    void (*engage)(void* object, bool has_value){};
    /// Null for a type that cannot be moved, and for a record that has members which must stay.
    void (*move)(void* to, void* from){};
    /// Does ahead of a move whatever might fail, and may put another move in its place.
    bool (*prepare)(pending_move& step, const given_fields* given, const read_options& options){};
    /// For a move that can be undone.
    void (*swap)(void* to, void* from){};
    /// Of a raw pointer, or a list of them: makes those that lead into `moves` lead to the new places.
    void (*relocate)(void* object, std::span<const relocation> moves){};
    /// Whether `prepare` leaves what it moves from as it is.
    bool prepares_a_copy{};
    /// Whether `move` loses no member that is not saved.
    bool whole{};
    /// As its `features` have them.
    bool has_objects{};
    bool has_raw_pointers{};

    template <class Model> static constexpr assign_operations of() {
        using T = typename Model::type;
        assign_operations can{.whole = saves_all<Model>()};
        if constexpr (linked<Model>) {
            can.has_objects = features_of<Model>.objects;
            can.has_raw_pointers = features_of<Model>.raw_pointers;
        }
        if constexpr (raw_pointer<Model> || list_of_raw_pointers<Model>) can.relocate = &relocate_pointers<Model>;
        if constexpr (Model::kind == shape::record) {
            can.bind = binder_of<T>(field_indices<T>{});
            if constexpr (fields_of<T>::keeps_unknown_keys) {
                can.unknown_keys = &table_holder<model_of<typename fields_of<T>::template unknown_keys_type<>>,
                                                 assign_operations>::table.operations;
            }
            if constexpr (saves_all<Model>() && std::is_move_assignable_v<T>) can.move = &move_into<T>;
        } else if constexpr (Model::kind != shape::invalid && !is_property<Model> && can_move<T>) {
            can.move = &move_into<T>;
            if constexpr (std::is_swappable_v<T>) can.swap = &swap_with<T>;
        }
        if constexpr (Model::kind == shape::optional && !is_instance<T, std::shared_ptr> && !points_into_hierarchy<T>) {
            can.part = [](void* object, std::size_t /*index*/) -> void* {
                T& holder = *static_cast<T*>(object);
                return holder ? static_cast<void*>(std::addressof(*holder)) : nullptr;
            };
            if constexpr (!can_move<T>) {
                can.engage = [](void* object, bool has_value) {
                    T& holder = *static_cast<T*>(object);
                    has_value ? static_cast<void>(optional_traits<T>::fill(holder)) : holder.reset();
                };
            }
        } else if constexpr (Model::kind == shape::sequence && fixed_list<T>) {
            can.part = [](void* object, std::size_t index) -> void* {
                return std::data(*static_cast<T*>(object)) + index;
            };
        } else if constexpr (loads_as_another<Model>) {
            can.prepare = &prepare_adapted<Model>;
            can.prepares_a_copy = !takes_from_getter<Model>;
        } else if constexpr (has_own_allocator<T> || has_own_order<T> || keeps_its_room<Model>) {
            can.prepare = &prepare_container<Model>;
        }
        return can;
    }
};

}  // namespace keepsake::detail
