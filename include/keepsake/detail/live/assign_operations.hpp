#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/detail/live/assign_table.hpp>
#include <keepsake/detail/live/held_union.hpp>
#include <keepsake/detail/live/moves.hpp>
#include <keepsake/detail/live/relocation.hpp>
#include <keepsake/detail/live/take.hpp>

// How what was read into a blank object reaches a live one, whose unsaved members must stay.

namespace keepsake::detail {

template <class Model> void* part_at(void* object, [[maybe_unused]] std::size_t index) {
    using T = typename Model::type;
    T& holder = *static_cast<T*>(object);
    if constexpr (Model::kind == shape::optional) {
        return holder ? static_cast<void*>(std::addressof(*holder)) : nullptr;
    } else if constexpr (Model::kind == shape::sequence) {
        return static_cast<void*>(std::data(holder) + index);
    } else if constexpr (Model::kind == shape::tuple) {
        return std::apply([&](auto&... root) { return std::array{static_cast<void*>(std::addressof(root))...}[index]; },
                          holder);
    } else {
        return holder.index() == index ? std::visit([](auto& held) -> void* { return std::addressof(held); }, holder)
                                       : nullptr;
    }
}

template <class Model> void engage_like(void* to, void* from, const context& with) {
    using T = typename Model::type;
    T& target = *static_cast<T*>(to);
    const T& source = *static_cast<T*>(from);
    if constexpr (optional_like<T>) {
        source ? static_cast<void>(optional_traits<T>::fill(target, with)) : drop_content<Model>(target, with);
    } else if (target.index() != source.index()) {
        delete_owned<Model>(target, with);
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((source.index() == I ? static_cast<void>(tags_of<T>::template fill<I>(target, with)) : void()), ...);
        }(alternative_indices<T>{});
    }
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
    Model::kind == shape::adapted && !is_version<Model> && !is_union<Model> && !is_selector<Model> &&
    !requires { Model::fills_vacancy; } &&
    (Model::member_for_member || is_property<Model> || !std::same_as<typename Model::loaded, typename Model::type>) &&
    std::constructible_from<typename Model::stored::type, typename Model::saved::type> &&
    std::is_move_constructible_v<typename Model::loaded>;

/// Whether every part can be moved whole, or be given a value through its adapter.
template <class Model> constexpr bool can_assign() {
    if constexpr (Model::kind == shape::record ||
                  (Model::kind == shape::sequence && fixed_list<typename Model::type>)) {
        return []<class... Parts>(type_list<Parts...>) { return (can_assign<Parts>() && ...); }(parts_of<Model>());
    } else {
        return Model::kind == shape::invalid || is_version<Model> || is_union<Model> || is_selector<Model> ||
               (can_move<typename Model::type> && !is_property<Model>) || loads_as_another<Model>;
    }
}

struct assign_operations {
    /// The `model_mark` of the type or, for a pointer that owns, of what it leads to.
    const void* mark{};
    /// These three are set for a record.
    bind_function bind{};
    const assign_table* unknown_keys{};
    void (*copy_members)(void* record, held_values& copies){};
    /// Of a holder whose parts can stay in their places: the part with this index, or null if it has none now.
    void* (*part)(void* object, std::size_t index){};
    /// Of an optional or a variant that cannot be moved: makes `to` hold the same part as `from`, blank if it is new.
    void (*engage)(void* to, void* from, const context& with){};
    /// Null for a type that cannot be moved, and for a record that has members which must stay.
    move_function move{};
    /// A move that can be undone. Null where a copy of the bytes serves.
    move_function swap{};
    /// Of a container: does ahead of a move whatever might fail, and gives the move.
    move_function (*prepare)(void* to, void* from, const read_options& options){};
    /// In place of a move: gives the value of `from`, to be put in `to`. Null if an adapter refuses. With `is_replaced`
    /// it is the backup of a live value that the load replaces.
    std::unique_ptr<held_value> (*take)(void* to, void* from, given_fields* given, const read_options& options,
                                        bool is_replaced){};
    /// The `model_mark` of an adapter or a property with `take` that is given its value once the pointers are set.
    const void* waits_as{};
    /// Of a raw pointer, or a list of them: makes those that lead into `moves` lead to the new places.
    void (*relocate)(void* object, std::span<const relocation> moves){};
    /// Whether `take` leaves `from` without its value, and whether the move runs the game's code.
    bool take_empties{};
    bool may_fail{};
    /// Of a property: whether its getter can tell that it has a value.
    bool is_compared{};
    bool is_property{};
    /// Whether it is backed up by a copy of its bytes. A record is only if its setters may change any of them.
    bool is_plain{};
    /// Whether it is an array that takes one step, as its `move` goes through the fields of its elements.
    bool is_one_step{};
    /// Whether `move` loses no member that is not saved.
    bool whole{};
    /// These three repeat the `features` of the type.
    bool has_objects{};
    bool has_raw_pointers{};
    bool is_open{};
    /// Of a union: the field of its record that selects it.
    std::size_t selector_field = no_index;

    template <class Model> static constexpr assign_operations of() {
        using T = typename Model::type;
        constexpr shape kind = Model::kind;
        assign_operations can{.mark = &model_mark<T>, .whole = saves_all<Model>()};
        if constexpr (holds_by_pointer<Model>) can.mark = &model_mark<pointee_of<T>>;
        if constexpr (linked<Model>) {
            can.has_objects = features_of<Model>.objects;
            can.has_raw_pointers = features_of<Model>.raw_pointers;
            can.is_open = features_of<Model>.open;
        }
        if constexpr (raw_pointer<Model> || list_of_raw_pointers<Model>) can.relocate = &relocate_pointers<Model>;
        if constexpr (kind == shape::record) {
            can.bind = binder_of<T>(field_indices<T>{});
            if constexpr (fields_of<T>::keeps_unknown_keys) {
                using keeper = model_of<typename fields_of<T>::template unknown_keys_type<>>;
                can.unknown_keys = &table_holder<keeper, assign_operations>::table;
            }
            if constexpr (saves_all<Model>() && std::is_move_assignable_v<T> && !owns<Model>) can.move = &move_into<T>;
            if constexpr (described_record<T> && !fields_of<T>::lists_every_member) {
                can.copy_members = &detail::copy_members<Model>;
                can.is_plain = plain_bytes<T> && features_of<Model>.properties;
            }
        } else if constexpr (is_union<Model> || is_selector<Model>) {
            can.move =
                can.swap = [](void* to, void* from) { Model::exchange(*static_cast<T*>(to), *static_cast<T*>(from)); };
            if constexpr (is_union<Model>) {
                can.take = [](void* to, void* from, given_fields*, const read_options& options,
                              bool) -> std::unique_ptr<held_value> {
                    return std::make_unique<held_union<Model>>(*static_cast<T*>(to), *static_cast<T*>(from),
                                                               options.context);
                };
                can.waits_as = &model_mark<Model>;
                can.take_empties = can.may_fail = true;
                can.selector_field = Model::selector_field;
            }
            return can;
        } else if constexpr (is_tie<T>) {
            can.part = &part_at<Model>;
        } else if constexpr (owns<Model> && can_move<T>) {
            if constexpr (!is_pinned<Model>()) can.move = can.swap = &swap_owners<Model>;
        } else if constexpr (is_version<Model>) {
            can.move = [](void* /*to*/, void* /*from*/) {};
        } else if constexpr (kind != shape::invalid && !detail::is_property<Model> && can_move<T>) {
            can.move = &move_into<T>;
            can.is_plain = plain_bytes<T>;
            if constexpr (!plain_bytes<T>) can.swap = &swap_with<T>;
        }
        if constexpr ((kind == shape::optional || kind == shape::variant) && (!can_move<T> || is_pinned<Model>())) {
            can.part = &part_at<Model>;
            can.engage = &engage_like<Model>;
            can.take = &held_fields<Model>::take;
            can.take_empties = can.may_fail = true;
        } else if constexpr ((kind == shape::optional && !renews_content<Model>) ||
                             (kind == shape::sequence && fixed_list<T> &&
                              (!saves_all<Model>() || is_pinned<Model>()))) {
            can.part = &part_at<Model>;
            // A step for each field of a tile map would take far more memory than the map.
            if constexpr (kind == shape::sequence && plain_bytes<T> && !features_of<Model>.properties && !owns<Model>) {
                can.is_one_step = true;
                can.move = [](void* to, void* from) {
                    assign_fields(table_holder<Model, assign_operations>::table, to, from, {});
                };
            }
        } else if constexpr (loads_as_another<Model>) {
            if constexpr (shown_by_reference<Model>) {
                can.take = &take_shown<Model>;
                can.take_empties = !can_copy<typename Model::stored>();
            } else {
                can.take = &take_adapted<Model>;
            }
            can.is_compared = compared_property<Model>;
            can.is_property = detail::is_property<Model>;
            can.may_fail = can.is_property || !std::is_nothrow_assignable_v<T&, typename Model::loaded>;
            if constexpr (linked<Model>) can.waits_as = &model_mark<Model>;
        } else if constexpr (kind != shape::record &&
                             (has_own_order<T> ||
                              (!owns<Model> && (has_own_allocator<T> || keeps_its_room<Model> || ring<T>)))) {
            can.prepare = &prepare_container<Model>;
            can.may_fail = has_own_order<T>;
        }
        return can;
    }
};

}  // namespace keepsake::detail
