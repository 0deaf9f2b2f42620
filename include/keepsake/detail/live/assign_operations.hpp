#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/detail/live/held_union.hpp>
#include <keepsake/detail/load/after_load.hpp>
#include <keepsake/detail/table/type_table.hpp>

// How what was read into a blank object reaches a live one, whose unsaved members must stay.

namespace keepsake::detail {

/// Which fields of a record the input had, and so on down for the records among them. No `fields` stands for all.
struct given_fields {
    bool given = false;
    std::vector<given_fields> fields{};

    /// For a record of `count` fields, of which none has been read.
    void start(std::size_t count) { fields = std::vector<given_fields>(count); }
};

/// Bytes of what was read, and where what they hold will be.
struct relocation {
    const void* from;
    void* to;
    std::size_t size;
};

/// The distance from `start` to `address`, which wraps around if `address` lies before `start`.
[[nodiscard]] inline std::uintptr_t offset_in(const void* start, const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start);
}

/// Where `address` will be after the `moves`. There is at least one, and they are sorted by `from` and do not overlap.
void* relocated(void* address, std::span<const relocation> moves);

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

using move_function = void (*)(void* to, void* from);

inline constexpr std::string_view refusal =
    "what was read cannot be moved to the object, or an adapter refused to hand it on";

/// Makes an `assignment`, and calls the `hooks`. If it fails or throws, nothing has changed.
result<void> assign_given(const assign_table& type, void* to, void* from, given_fields* given,
                          const read_options& options, hooks_function hooks);

/// Moves every field, also inside arrays and whatever cannot be moved whole. It is quicker, and is never undone.
bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options);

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

template <class Outcome> auto* value_in(Outcome& outcome) {
    if constexpr (is_result<std::remove_const_t<Outcome>>) {
        return outcome ? std::addressof(*outcome) : nullptr;
    } else {
        return std::addressof(outcome);
    }
}

template <class Model>
concept shown_by_reference =
    is_property<Model> && !plain_bytes<typename Model::loaded> &&
    std::same_as<typename Model::loaded, typename Model::saved::type> &&
    std::is_reference_v<decltype(Model::save(std::declval<const typename Model::type&>(), {}))>;

/// What cannot be copied is moved out of its object. A getter may also show what many objects share, which is only
/// ever copied.
template <class Model>
std::unique_ptr<held_value> take_shown(void* to, void* from, given_fields* /*given*/, const read_options& options,
                                       [[maybe_unused]] bool is_replaced) {
    using T = typename Model::type;
    using loaded = typename Model::loaded;
    auto& shown = const_cast<loaded&>(Model::save(*static_cast<const T*>(from), options.context));
    if constexpr (can_copy<typename Model::stored>()) {
        auto held = std::make_unique<held_setting<Model>>(to, loaded(std::as_const(shown)));
        if constexpr (std::is_swappable_v<loaded> && !has_own_allocator<loaded>) {
            if (is_replaced && offset_in(from, std::addressof(shown)) < sizeof(T)) held->trade(shown);
        }
        return held;
    } else {
        return std::make_unique<held_setting<Model>>(to, std::move(shown));
    }
}

/// An adapter may load another type than it saves, such as the number of an atomic, and that is what is assigned.
template <class Model>
std::unique_ptr<held_value> take_adapted(void* to, void* from, [[maybe_unused]] given_fields* given,
                                         const read_options& options, bool /*is_replaced*/) {
    using T = typename Model::type;
    using stored = typename Model::stored::type;
    auto saved = Model::save(*static_cast<const T*>(from), options.context);
    if (value_in(saved) == nullptr) return nullptr;
    stored fresh(std::move(*value_in(saved)));
    if constexpr (Model::member_for_member) {
        stored merged = Model::start_from(*static_cast<const T*>(to), options.context);
        const assign_table& type = table_holder<typename Model::stored, assign_operations>::table;
        if (!assign_given(type, &merged, &fresh, given, options, nullptr)) return nullptr;
        fresh = std::move(merged);
    }
    auto loaded = Model::load(fresh, options.context);
    if (value_in(loaded) == nullptr) return nullptr;
    return std::make_unique<held_setting<Model>>(to, std::move(*value_in(loaded)));
}

/// As `copy_members`, for each record in the bytes of `whole`.
template <class Model>
void copy_members_in([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] held_values& copies) {
    if constexpr (Model::kind == shape::record && described_record<typename Model::type>)
        copy_members<Model>(std::addressof(whole), copies);
    if constexpr (Model::kind != shape::adapted && has_parts_inside<Model>)
        each_held<Model>(whole, [&]<class Part>(Part, auto& part) { copy_members_in<Part>(part, copies); });
}

/// The fields of an optional or a variant that cannot be moved, such as one of a struct with a mutex.
template <class Model> class held_fields final : public held_value {
public:
    held_fields(void* to, const read_options& options) : to_(to), options_(options) {}

    ~held_fields() override { delete_owned<Model>(value_, options_.context); }

    static std::unique_ptr<held_value> take(void* to, void* from, given_fields* /*given*/, const read_options& with,
                                            bool is_replaced) {
        auto held = std::make_unique<held_fields>(to, with);
        if (is_replaced) copy_members_in<Model>(*static_cast<typename Model::type*>(from), held->unsaved_);
        return held->move(std::addressof(held->value_), from) ? std::move(held) : nullptr;
    }

    [[nodiscard]] bool is_due() const override { return !is_spent_; }

    void put(bool as_copy) override {
        is_spent_ = !as_copy;
        if (!is_spent_) return;
        if (!move(to_, std::addressof(value_))) return void(said = make_diagnostic(errc::invalid_value, refusal));
        for (const std::unique_ptr<held_value>& member : unsaved_) member->put(true);
    }

private:
    bool move(void* to, void* from) const {
        return assign_fields(table_holder<Model, assign_operations>::table, to, from, options_);
    }

    void* to_;
    const read_options& options_;
    typename Model::type value_ = blank<typename Model::type>(options_.context);
    /// An undo makes the object anew in its old place, and gives it these members back.
    held_values unsaved_;
    bool is_spent_ = false;
};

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
