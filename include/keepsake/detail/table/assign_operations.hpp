#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/core/options.hpp>
#include <keepsake/detail/table/fill.hpp>
#include <keepsake/detail/table/type_table.hpp>

// How what was read into a blank object reaches a live one, whose unsaved members must stay.

namespace keepsake::detail {

/// Which fields of a record the input had, and so on down for the records among them.
struct given_fields {
    bool given = false;
    std::vector<given_fields> fields{};
};

/// One step of an assignment. It does not allocate, so that all or none of them are made.
struct pending_move {
    void (*move)(void* to, void* from);
    void* to;
    void* from;
    /// Keeps `from`, where that is no part of what was read.
    std::shared_ptr<void> owner{};
};

struct assign_operations;
using assign_table = type_table<assign_operations>;

/// Moves the `given` fields, or with null all, and keeps what an optional holds on both sides in its place. If it
/// throws, nothing has changed; nor if it returns false, as some part cannot be moved.
bool assign_given(const assign_table& type, void* to, void* from, const given_fields* given,
                  const read_options& options);

/// Moves every field, also inside arrays. Anything else is replaced whole.
bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options);

template <class To, class From = To> void move_into(void* to, void* from) {
    To& target = *static_cast<To*>(to);
    From& source = *static_cast<From*>(from);
    if constexpr (std::is_array_v<To>) {
        for (std::size_t i = 0; i < std::size(target); ++i) move_into<std::remove_extent_t<To>>(target + i, source + i);
    } else if constexpr (std::is_assignable_v<To&, From>) {
        target = std::move(source);
    } else {
        rebuild(target, std::move(source));
    }
}

template <class T>
concept has_own_allocator = !std::allocator_traits<typename T::allocator_type>::is_always_equal::value;
template <class T>
concept has_own_order = !std::is_empty_v<typename T::key_compare> && requires(T& set) { set.merge(set); };

/// A container keeps its allocator and its order, unless the read was given an arena.
template <class T> bool prepare_container(pending_move& step, const given_fields*, const read_options& options) {
    T& to = *static_cast<T*>(step.to);
    T& from = *static_cast<T*>(step.from);
    if (uses_arena<T> && options.arena != nullptr) {
        step.move = [](void* a, void* b) { rebuild(*static_cast<T*>(a), std::move(*static_cast<T*>(b))); };
    } else if constexpr (has_own_allocator<T>) {
        rebuild(from, T(std::move(from), to.get_allocator()));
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

/// An adapter may load another type than it saves, such as the number of an atomic, and that is what is assigned.
template <class Model>
bool prepare_adapted(pending_move& step, [[maybe_unused]] const given_fields* given, const read_options& options) {
    using T = typename Model::type;
    using stored = typename Model::stored::type;
    auto saved = Model::save(*static_cast<const T*>(step.from), options.context);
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
    step = {&move_into<T, typename Model::loaded>, step.to, held.get(), held};
    return true;
}

/// Whether no member is left out, down to those that are replaced whole anyway.
template <class Model> constexpr bool saves_all() {
    if constexpr (Model::kind == shape::record) {
        return fields_of<typename Model::type>::lists_every_member &&
               []<class... Parts>(model_list<Parts...>) { return (saves_all<Parts>() && ...); }(parts_of<Model>());
    } else if constexpr (Model::kind == shape::sequence && fixed_list<typename Model::type>) {
        return saves_all<typename Model::element>();
    } else {
        return true;
    }
}

template <class Model>
concept loads_as_another = Model::kind == shape::adapted &&
                           (Model::member_for_member || !std::same_as<typename Model::loaded, typename Model::type>) &&
                           std::constructible_from<typename Model::stored::type, typename Model::saved::type> &&
                           std::is_move_constructible_v<typename Model::loaded>;

template <class T>
concept can_move = std::is_move_assignable_v<std::remove_all_extents_t<T>> ||
                   std::is_move_constructible_v<std::remove_all_extents_t<T>>;

/// Whether `assign_fields` is sure to succeed.
template <class Model> constexpr bool can_assign() {
    if constexpr (Model::kind == shape::record ||
                  (Model::kind == shape::sequence && fixed_list<typename Model::type>)) {
        return []<class... Parts>(model_list<Parts...>) { return (can_assign<Parts>() && ...); }(parts_of<Model>());
    } else {
        return Model::kind == shape::invalid || can_move<typename Model::type> || loads_as_another<Model>;
    }
}

struct assign_operations {
    bind_function bind{};
    /// Moves the member of a record that keeps unknown keys.
    void (*move_unknown_keys)(void* to, void* from){};
    /// What an optional holds and shares with nobody, or null. An element of an array.
    void* (*part)(void* object, std::size_t index){};
    /// Null for a type that cannot be moved, and for a record that has members which must stay.
    void (*move)(void* to, void* from){};
    /// Does ahead of a move whatever might fail, and may put another move in its place.
    bool (*prepare)(pending_move& step, const given_fields* given, const read_options& options){};
    /// Whether `move` loses no member that is not saved.
    bool whole{};

    template <class Model> static constexpr assign_operations of() {
        using T = typename Model::type;
        assign_operations can{.whole = saves_all<Model>()};
        if constexpr (Model::kind == shape::record) {
            can.bind = binder_of<T>(field_indices<T>{});
            if constexpr (fields_of<T>::keeps_unknown_keys) {
                can.move_unknown_keys = &move_into<typename fields_of<T>::template unknown_keys_type<>>;
            }
            if constexpr (saves_all<Model>() && std::is_move_assignable_v<T>) can.move = &move_into<T>;
        } else if constexpr (Model::kind != shape::invalid && can_move<T>) {
            can.move = &move_into<T>;
        }
        if constexpr (Model::kind == shape::optional && !requires(T& holder) { holder.use_count(); }) {
            can.part = [](void* object, std::size_t /*index*/) -> void* {
                T& holder = *static_cast<T*>(object);
                return holder ? std::addressof(*holder) : nullptr;
            };
        } else if constexpr (Model::kind == shape::sequence && fixed_list<T>) {
            can.part = [](void* object, std::size_t index) -> void* {
                return std::data(*static_cast<T*>(object)) + index;
            };
        } else if constexpr (loads_as_another<Model>) {
            can.prepare = &prepare_adapted<Model>;
        } else if constexpr (has_own_allocator<T> || has_own_order<T>) {
            can.prepare = &prepare_container<T>;
        }
        return can;
    }
};

}  // namespace keepsake::detail
