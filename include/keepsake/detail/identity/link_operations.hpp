#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/findings.hpp>
#include <keepsake/detail/identity/kept_link.hpp>
#include <keepsake/detail/load/after_load.hpp>
#include <keepsake/detail/load/fill.hpp>

// What a reader does to objects with identity, to pointers, and to whatever holds either. Pointers are set once the
// whole input has been read, so until then nothing that has one, or that one may name, can move.

namespace keepsake::detail {

template <class T> KEEPSAKE_INLINE bool has_room(T& items, part_source& from) {
    return !is_full(items) || (from.full_at = most_elements(items), false);
}

KEEPSAKE_COLD inline diagnostic too_many_elements(std::size_t most) {
    return make_diagnostic(errc::wrong_length,
                           concat({"the container is full, as it holds at most ", std::to_string(most)}));
}

/// A part that gets its place once the pointers are set: what an adapter stores, or an element of a set or a map.
class pending_part {
public:
    pending_part(void* holder, const void* adapted_model, const context& with)
        : out(holder), adapter(adapted_model), context_(with) {}
    pending_part(const pending_part&) = delete;
    pending_part& operator=(const pending_part&) = delete;
    virtual ~pending_part() = default;

    /// `errc::duplicate_key` if a container has its key already. With no `hooks`, none is called.
    virtual result<void> finish(const read_options& options, hook_run* hooks) = 0;

    /// The container, or what the adapter assigns to. It may move before the part is finished.
    void* out;
    /// The `model_mark` of the adapter or the property. Null for an element.
    const void* adapter;
    bool has_linked_key = false;
    bool lacks_selector = false;

protected:
    /// Until the part has its place, it must delete what it owns.
    bool is_placed_ = false;
    const context& context_;
};

/// Makes a selector name the arm that was read, if the input lacks it. With salvage it also gives way to an arm with
/// objects, which cannot be left out as pointers may name them.
template <class Model>
result<void> follow_arm(typename Model::type& owner, const typename Model::loaded& held, bool lacks_selector,
                        const read_options& options) {
    using field = typename Model::field;
    constexpr auto has_objects = []<class... Arms>(type_list<Arms...>) {
        return std::array{features_of<Arms>.objects...};
    }(held_parts_of<Model>());
    result<void> said;
    if (!held || held->index() == field::arm_in(owner)) return said;
    if (!lacks_selector && !(options.salvage && has_objects[held->index()])) return said;
    Model::select(owner, field::first_value_for(held->index()), options.context);
    said.warn(make_diagnostic(lacks_selector ? errc::missing_field : errc::dropped_value,
                              "the selector of this union was given the first value that goes with it"));
    return said;
}

template <class Model> class pending_adapted final : public pending_part {
public:
    pending_adapted(typename Model::type& target, const context& with)
        : pending_part(static_cast<void*>(std::addressof(target)), &model_mark<Model>, with),
          stored(Model::start_from(target, with)) {
        static_assert(
            !requires { Model::fills_vacancy; },
            "keepsake: a type whose adapter stores pointers to objects needs a default constructor here");
        static_assert(!is_union<Model> || arms_move_safely<Model>(),
                      "keepsake: a load moves the member of a union, so a class there that has .owning() pointers must "
                      "be trivially copyable; hold it by a pointer");
        static_assert(is_union<Model> || !copy_shares_owned<typename Model::stored>(),
                      "keepsake: a property or an adapter may copy its value, so that cannot have .owning() pointers; "
                      "list the member as a field, or hold the owner by a unique_ptr");
    }

    ~pending_adapted() override {
        if (!is_placed_) delete_owned<typename Model::stored>(stored, context_);
    }

    typename Model::stored::type stored;

    result<void> finish(const read_options& options, hook_run* hooks) override {
        result<void> said;
        if (hooks != nullptr)
            said = hooks->run(&run_hooks<typename Model::stored>, static_cast<void*>(std::addressof(stored)));
        const auto accept = [&](const result<void>& status) {
            result<void> both = status;
            both.warn(said.warnings());
            return static_cast<bool>(said = std::move(both));
        };
        if constexpr (is_union<Model>) {
            auto& owner = *static_cast<typename Model::type*>(out);
            if (said) said.warn(follow_arm<Model>(owner, stored, lacks_selector, options).warnings());
        }
        is_placed_ = static_cast<bool>(said);
        if (said) fill_adapted<Model>(*static_cast<typename Model::type*>(out), stored, options, accept);
        return said;
    }
};

/// A list around a vector that it does not let a load reserve.
template <class T>
concept moves_as_it_grows =
    std::contiguous_iterator<iterator_of<T>> && !reserves<T> && (size_of_known_container<T>() != 0 || requires {
        typename T::allocator_type;
    } || (!bounded<T> && !std::is_aggregate_v<T> && !std::is_trivially_destructible_v<T>));

/// A set or a list that gets its elements with links only once their pointers are set.
template <class T>
concept filled_late = !filled_in_place<T> || moves_as_it_grows<T>;

/// An element of a set, a map or a list that is `filled_late`. If it holds an object that pointers may name, or an
/// owner, it is read in a node of its own, which keeps its address. Otherwise it is moved in.
template <class Model, class Key, class Mapped = void> class pending_element final : public pending_part {
    using container = typename Model::type;
    static constexpr bool is_map = !std::is_void_v<Mapped>;
    using mapped_model = std::conditional_t<is_map, Mapped, model<shape::boolean, bool>>;
    static constexpr bool must_stay = holds_identity<Key>() || holds_identity<mapped_model>();
    static constexpr bool has_owner = (declares_owning<Key> && has_parts_inside<Key>) ||
                                      (declares_owning<mapped_model> && has_parts_inside<mapped_model>) ||
                                      is_pinned<mapped_model>();
    static constexpr bool in_node = (must_stay || has_owner) && requires { requires has_true_nodes<container>; };

    struct loose_parts {
        element_holder<typename Key::type> key;
        element_holder<typename mapped_model::type> mapped;
    };

    static auto make([[maybe_unused]] container& items, const context& with) {
        if constexpr (must_stay && !in_node) {
            static_assert(never<container>,
                          "keepsake: this container moves its elements, so pointers could not follow them; use a "
                          "standard container, or hold them by unique_ptr");
        }
        if constexpr (in_node) {
            container single(items.get_allocator());
            if constexpr (!is_map) {
                return single.extract(single.emplace_hint(single.end(), blank<typename Key::type>(with)));
            } else {
                return single.extract(emplace_blank<typename Mapped::type>(with, [&](auto&&... from) {
                    return single.emplace_hint(single.end(), std::piecewise_construct,
                                               std::forward_as_tuple(blank<typename Key::type>(with)),
                                               std::forward_as_tuple(std::move(from)...));
                }));
            }
        } else {
            return loose_parts{element_holder<typename Key::type>(with),
                               element_holder<typename mapped_model::type>(with)};
        }
    }

public:
    pending_element(container& items, const context& with)
        : pending_part(std::addressof(items), nullptr, with), held_(make(items, with)) {
        has_linked_key = linked<Key> && !list_like<container>;
    }

    ~pending_element() override {
        if constexpr (owns<Model>) {
            if (is_placed_) return;
            delete_owned<Key>(key(), context_);
            if constexpr (is_map) delete_owned<Mapped>(mapped(), context_);
        }
    }

    typename Key::type& key() {
        if constexpr (!in_node) {
            return *held_.key;
        } else if constexpr (is_map) {
            return held_.key();
        } else {
            return held_.value();
        }
    }

    auto& mapped() {
        if constexpr (in_node) {
            return held_.mapped();
        } else {
            return *held_.mapped;
        }
    }

    bool key_in_value = false;

    result<void> finish([[maybe_unused]] const read_options& options, hook_run* /*hooks*/) override {
        container& items = *static_cast<container*>(out);
        if constexpr (requires { Model::layout::key_member; }) {
            if (key_in_value) set_element(key(), mapped().*Model::layout::key_member);
        }
        if constexpr (unique_keys<container> || unique_set<container>) {
            if (const auto twin = items.find(key()); twin != items.end()) {
                if (is_nan_key<container, Key>(key(), options.context) ||
                    is_nan_key<container, Key>(key_at<container>(twin), options.context))
                    return make_diagnostic(errc::invalid_value, complaint::nan_key);
                return error{.code = errc::duplicate_key, .detail = "the key is given twice"};
            }
        }
        if (is_full(items)) return too_many_elements(most_elements(items));
        [[maybe_unused]] std::size_t before = 0;
        if constexpr (confused_by_nan<container, Key>) before = items.size();
        if constexpr (in_node) {
            items.insert(items.end(), std::move(held_));
        } else if constexpr (is_map) {
            items.emplace_hint(items.end(), std::move(key()), std::move(mapped()));
        } else if constexpr (!set_like<container>) {
            detail::append(items, {}, std::move(key()));
        } else {
            items.insert(items.end(), std::move(key()));
        }
        if constexpr (confused_by_nan<container, Key>) {
            if (items.size() == before) return make_diagnostic(errc::invalid_value, complaint::nan_key);
        }
        is_placed_ = true;
        return {};
    }

private:
    decltype(make(std::declval<container&>(), {})) held_;
};

/// As `put_part`, for a list, set, map or adapter with links in it. A list has had `reserve` called.
template <class Model> bool put_linked(void* object, part_source& from) {
    using T = typename Model::type;
    T& out = *static_cast<T*>(object);
    if constexpr (Model::kind == shape::adapted) {
        auto part = std::make_unique<pending_adapted<Model>>(out, from.options.context);
        return fill_part(from, part->stored) && (*from.waiting = std::move(part), true);
    } else if constexpr (Model::kind == shape::map) {
        auto part = std::make_unique<pending_element<Model, typename Model::key, typename Model::mapped>>(
            out, from.options.context);
        part->key_in_value = from.key_in_value;
        return fill_part(from, part->mapped(), static_cast<void*>(std::addressof(part->key()))) &&
               (*from.waiting = std::move(part), true);
    } else if constexpr (filled_late<T>) {
        auto part = std::make_unique<pending_element<Model, typename Model::element>>(out, from.options.context);
        return fill_part(from, part->key()) && (*from.waiting = std::move(part), true);
    } else {
        if (!has_room(out, from)) return false;
        append_blank(out, {}, from.options.context);
        if (fill_part(from, out.back())) return true;
        delete_owned<typename Model::element>(out.back(), from.options.context);
        return remove_last(out), false;
    }
}

/// Empties every part with links, so that the object is in no cycle or chain. An adapter is given a blank, but only if
/// the pointers `were_set`, as it has been given nothing before.
template <class Model> void unlink([[maybe_unused]] typename Model::type& object, [[maybe_unused]] bool were_set) {
    using T = typename Model::type;
    if constexpr (!linked<Model>) {
        return;
    } else if constexpr (Model::kind == shape::record || (Model::kind == shape::sequence && fixed_list<T>)) {
        each_part<Model>(object, [&]<class Part>(Part, auto& part) {
            unlink<Part>(part, were_set);
            return true;
        });
    } else if constexpr (Model::kind == shape::adapted) {
        if constexpr (made_alone<typename Model::stored::type>) {
            if (!were_set) return;
            auto none = blank<typename Model::stored::type>({});
            fill_adapted<Model>(object, none, {}, [](const result<void>& status) { return static_cast<bool>(status); });
        }
    } else if constexpr (is_pimpl<Model>) {
        Model::codec::unlink(object, were_set);
    } else if constexpr (Model::kind == shape::optional) {
        if constexpr (!is_owning_raw<Model>) object.reset();
    } else if constexpr (container<T>) {
        object.clear();
    } else if constexpr (std::is_move_assignable_v<T> && std::is_default_constructible_v<T>) {
        object = T();
    }
}

/// What the object graph does to a record with identity, or to a pointer to one.
struct link_operations {
    /// These are set for a record. `find_base` gives the part that is of a type, or null.
    void* (*find_base)(void* object, type_id wanted){};
    identity (*identify)(const void* object){};
    likeness_function look{};
    void (*unlink)(void* object, bool were_set){};
    owned_deleter delete_owned{};

    /// These are set for a pointer.
    type_id target{};
    void (*point)(void* pointer, void* object, const std::shared_ptr<void>& owner){};
    /// Null for a weak or a raw pointer.
    std::shared_ptr<void> (*share)(void* pointer){};
    bool needs_owner{};

    template <class Model> static constexpr link_operations of() {
        using T = typename Model::type;
        if constexpr (Model::kind == shape::record) {
            return {.find_base = &detail::find_base<T>,
                    .identify = [](const void* object) { return identity_of(static_cast<const T*>(object)); },
                    .look = &likeness_of<T>,
                    .unlink = [](void* object,
                                 bool were_set) { detail::unlink<Model>(*static_cast<T*>(object), were_set); },
                    .delete_owned = owned_deleter_of<Model>()};
        } else {
            using target = pointee_of<T>;
            link_operations can{.target = type_id_of<target>(), .needs_owner = !std::is_pointer_v<T>};
            can.point = [](void* pointer, void* object, [[maybe_unused]] const std::shared_ptr<void>& owner) {
                if constexpr (std::is_pointer_v<T>) {
                    *static_cast<T*>(pointer) = static_cast<target*>(object);
                } else {
                    *static_cast<T*>(pointer) = std::shared_ptr<target>(owner, static_cast<target*>(object));
                }
            };
            if constexpr (is_instance<T, std::shared_ptr>) {
                can.share = [](void* pointer) -> std::shared_ptr<void> {
                    const T& shared = *static_cast<T*>(pointer);
                    return {shared, const_cast<target*>(shared.get())};
                };
            }
            return can;
        }
    }
};

template <class Model> inline constexpr link_operations link_operations_of = link_operations::of<Model>();

}  // namespace keepsake::detail
