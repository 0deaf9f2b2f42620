#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/load/before_delete.hpp>
#include <keepsake/detail/load/deletion.hpp>
#include <keepsake/detail/table/features.hpp>

// What a load does about the raw pointers of `.owning()` fields. Nothing tells whether a class's destructor deletes
// their objects, or whether its move is only a copy of the pointers. So the library deletes the objects itself and
// leaves null behind, and takes the pointers out of whatever it moves.

namespace keepsake::detail {

/// It has such a pointer at some depth, other than behind an adapter.
template <class Model>
concept declares_owning = Model::kind >= shape::optional && features_of<Model>.owning;

/// That, or a class that only another file can see may have one.
template <class Model>
concept owns = declares_owning<Model> ||
               (Model::kind >= shape::optional && Model::kind != shape::adapted && features_of<Model>.open);

template <class Model>
concept is_owning_raw = Model::kind == shape::optional && std::is_pointer_v<typename Model::type>;

/// A container that has such pointers as its elements, keys or values.
template <class Model>
concept lists_owned = declares_owning<Model> && Model::kind != shape::record && container<typename Model::type> &&
                      has_raw_pointers<typename Model::type>();

/// Its parts lie in its own bytes, so a move or a copy of it is one of them.
template <class Model, class T = typename Model::type>
concept has_parts_inside = Model::kind == shape::record || Model::kind == shape::tuple || fixed_list<T> ||
                           is_instance<T, std::optional> || is_instance<T, std::variant> || is_union<Model>;

/// As `parts_of`, but of a union its arms.
template <class Model> constexpr auto held_parts_of() {
    if constexpr (is_union<Model>) {
        return parts_of<typename Model::stored::element>();
    } else {
        return parts_of<Model>();
    }
}

/// Whether a copy of it may share an owned object with it.
template <class Model> constexpr bool copy_shares_owned() {
    if constexpr (!declares_owning<Model> || (owning_pointer<typename Model::type> && !is_owning_raw<Model>)) {
        return false;
    } else if constexpr (has_parts_inside<Model>) {
        return []<class... Parts>(type_list<Parts...>) {
            return (copy_shares_owned<Parts>() || ...);
        }(held_parts_of<Model>());
    } else {
        return []<class... Parts>(type_list<Parts...>) {
            return ((declares_owning<Parts> && (is_owning_raw<Parts> || !owning_pointer<typename Parts::type>)) ||
                    ...) ||
                   is_owning_raw<Model>;
        }(parts_of<Model>());
    }
}

/// A container of owning pointers that a move leaves empty.
template <class Model>
concept hands_owned_over =
    lists_owned<Model> && !has_parts_inside<Model> && std::is_nothrow_move_constructible_v<typename Model::type>;

/// Whether the arms of a union can be moved about with no destructor deleting what a copy owns too.
template <class Model> constexpr bool arms_move_safely() {
    if constexpr (is_union<Model>) {
        return []<class... Arms>(type_list<Arms...>) {
            return ((!copy_shares_owned<Arms>() || std::is_trivially_copyable_v<typename Arms::type> ||
                     hands_owned_over<Arms>) &&
                    ...);
        }(held_parts_of<Model>());
    } else {
        return false;
    }
}

/// Calls `visit(Part{}, part)` for each part that an object has now. A key may be changed only for its container to be
/// cleared.
template <class Model, class Visit>
void each_held([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] Visit visit) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    [[maybe_unused]] const auto open = [&]<class Part>(Part part, const typename Part::type& held) {
        return visit(part, const_cast<typename Part::type&>(held)), true;
    };
    if constexpr (kind == shape::record || kind == shape::tuple) {
        each_part<Model>(whole, open);
    } else if constexpr (is_union<Model>) {
        using field = typename Model::field;
        field::with_arm(field::arm_in(whole), [&](auto arm) {
            visit(alternative_model<union_value<field>, arm>{}, field::template get<arm>(whole));
        });
    } else if constexpr (kind == shape::sequence) {
        for (const auto& item : whole) open(typename Model::element{}, item);
    } else if constexpr (kind == shape::map) {
        for (const auto& entry : whole)
            open(typename Model::key{}, entry.first), open(typename Model::mapped{}, entry.second);
    } else if constexpr (kind == shape::optional) {
        if (whole) open(typename Model::element{}, content_of<Model>(whole));
    } else if constexpr (kind == shape::reference && is_instance<T, std::shared_ptr>) {
        visit(typename Model::owned{}, whole);
    } else if constexpr (usable_variant<Model>) {
        const std::size_t active = tags_of<T>::index(whole);
        const bool is_listed = [&]<class... Parts, std::size_t... I>(type_list<Parts...>, std::index_sequence<I...>) {
            return ((active == I && open(Parts{}, tags_of<T>::template get<I>(whole))) || ...);
        }(parts_of<Model>(), alternative_indices<T>{});
        // Of a subclass with no tag, the base's part is all that is known.
        if constexpr (owning_pointer<T>) {
            if constexpr (described_record<pointee_of<T>>) {
                if (!is_listed) open(model_of<pointee_of<T>>{}, *whole);
            }
        }
    }
}

/// The registered class of what a pointer that is not null leads to, if it is of one.
template <class Pointer> const subclass_family::member* added_class(const Pointer& pointer, const context& with) {
    return tags_of<Pointer>::index(pointer) == no_index ? tags_of<Pointer>::find_added(pointer, with) : nullptr;
}

/// `content` is what an owning pointer holds: its object, or itself as a pointer into a hierarchy.
template <class Model> void prepare_to_delete(typename Model::type& content, [[maybe_unused]] const context& with) {
    using T = typename Model::type;
    if constexpr (std::is_pointer_v<T> && usable_variant<Model>) {
        if constexpr (open_variant<Model>) {
            if (const auto* const added = added_class(content, with))
                return added->code().before_delete(const_cast<void*>(tags_of<T>::get_added(content, *added)));
        }
        each_held<Model>(content, [](auto /*model*/, auto& object) { run_before_delete(object); });
    } else {
        run_before_delete(content);
    }
}

template <class Model> void delete_in(typename Model::type& whole, deletion& run);

template <class Model> void delete_in_step(void* whole, std::size_t /*number*/, deletion& run) {
    delete_in<Model>(*static_cast<typename Model::type*>(whole), run);
}

/// Makes a step of a part, which must stay where it is until that has run.
template <class Model>
void then_delete_in([[maybe_unused]] typename Model::type& part, [[maybe_unused]] deletion& run) {
    if constexpr (owns<Model>) run.then(&delete_in_step<Model>, std::addressof(part));
}

template <class Model> void delete_in_parts(typename Model::type& whole, deletion& run) {
    each_held<Model>(whole, [&]<class Part>(Part, auto& part) { then_delete_in<Part>(part, run); });
}

/// `Pointer` is the type of `object`.
template <class Pointer> void delete_step(void* object, std::size_t /*number*/, deletion& /*run*/) {
    delete static_cast<Pointer>(object);
}

/// The last field comes first, as in a destructor: its objects may need those of an earlier one.
template <class T, class... Parts, std::size_t... I>
void delete_in_fields(T& whole, deletion& run, type_list<Parts...> /*parts*/, std::index_sequence<I...> /*all*/) {
    const auto members = fields_of<T>::tie(whole);
    const auto in_field = [&]<std::size_t At>(std::integral_constant<std::size_t, At>) {
        using part = std::tuple_element_t<At, std::tuple<Parts...>>;
        if constexpr (owns<part>) then_delete_in<part>(field_access::get<At>(members), run);
    };
    ++run.depth;
    (in_field(std::integral_constant<std::size_t, sizeof...(I) - 1 - I>()), ...);
    --run.depth;
}

/// Empties a list of owning pointers from its end. A destructor may take its object off the list, and expect to find it
/// there.
template <class Model> void delete_from_last(typename Model::type& list, deletion& run) {
    const auto pop = [](void* place, std::size_t size, deletion&) {
        auto& same = *static_cast<typename Model::type*>(place);
        if (static_cast<std::size_t>(same.size()) == size) same.pop_back();
    };
    while (!list.empty()) {
        const auto size = static_cast<std::size_t>(list.size());
        auto last = list.back();
        delete_in<typename Model::element>(last, run);
        run.then(pop, std::addressof(list), size);
        if (run.is_putting_off()) return then_delete_in<Model>(list, run);
    }
}

/// Empties any other container of them first, so that such a destructor does not upset the loop.
template <class Model> void delete_from_taken(typename Model::type& items, deletion& run) {
    using T = typename Model::type;
    if (!run.is_putting_off()) {
        T taken(std::move(items));
        items.clear();  // NOLINT(bugprone-use-after-move)
        return delete_in_parts<Model>(taken, run);
    }
    struct lasting {
        T taken;
    };
    auto* const held = new lasting{T(std::move(items))};
    items.clear();  // NOLINT(bugprone-use-after-move)
    delete_in_parts<Model>(held->taken, run);
    run.then(&delete_step<lasting*>, held);
}

template <class Model> void delete_in([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] deletion& run) {
    using T = typename Model::type;
    if constexpr (!owns<Model>) {
        return;
    } else if constexpr (is_pimpl<Model>) {
        Model::codec::delete_in(whole, run);
    } else if constexpr (is_owning_raw<Model>) {
        T taken = std::exchange(whole, nullptr);
        each_held<Model>(taken, [&]<class Part>(Part, auto& content) {
            prepare_to_delete<Part>(content, run.with);
            // This is no step of its own, as the content of a pointer into a hierarchy is `taken` itself.
            delete_in<Part>(content, run);
        });
        run.then(&delete_step<T>, const_cast<void*>(static_cast<const void*>(taken)));
    } else if constexpr (Model::kind == shape::optional && is_instance<T, std::shared_ptr>) {
        if (whole.use_count() <= 1) return delete_in_parts<Model>(whole, run);
        // Each gives up its share, so that the last one finds itself alone.
        if constexpr (!declares_owning<Model> && open_variant<typename Model::element>) {
            const auto* const added = added_class(whole, run.with);
            if (added != nullptr && added->code().has_owning) whole.reset();
        } else if constexpr (declares_owning<Model>) {
            whole.reset();
        }
    } else if constexpr (open_variant<Model>) {
        const auto* const added = added_class(whole, run.with);
        if (added == nullptr) return delete_in_parts<Model>(whole, run);
        if (const deletion::step inside = added->code().delete_in)
            run.then(inside, const_cast<void*>(tags_of<T>::get_added(whole, *added)));
    } else if constexpr (Model::kind == shape::record) {
        delete_in_fields(whole, run, parts_of<Model>(), indices_of(parts_of<Model>()));
    } else if constexpr (!lists_owned<Model>) {
        delete_in_parts<Model>(whole, run);
    } else if constexpr (requires {
                             whole.pop_back();
                             requires is_owning_raw<typename Model::element>;
                         }) {
        delete_from_last<Model>(whole, run);
    } else if constexpr (std::is_nothrow_move_constructible_v<T>) {
        delete_from_taken<Model>(whole, run);
    } else {
        delete_in_parts<Model>(whole, run);
        run.then([](void* items, std::size_t, deletion&) { static_cast<T*>(items)->clear(); }, std::addressof(whole));
    }
}

/// Deletes every object that `whole` owns by a raw pointer, those inside first, and leaves null pointers and empty
/// containers of pointers. `whole` is about to be destroyed or read into.
template <class Model>
void delete_owned([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] const context& with) {
    if constexpr (owns<Model>) {
        deletion run(with);
        delete_in<Model>(whole, run);
    }
}

using owned_deleter = void (*)(void* object, const context& with);

/// Null for a type that owns nothing.
template <class Model> constexpr owned_deleter owned_deleter_of() {
    if constexpr (owns<Model>) {
        return [](void* object, const context& with) {
            delete_owned<Model>(*static_cast<typename Model::type*>(object), with);
        };
    } else {
        return nullptr;
    }
}

/// Empties an optional or a pointer.
template <class Model>
KEEPSAKE_INLINE void drop_content(typename Model::type& holder, [[maybe_unused]] const context& with) {
    if constexpr (owns<Model>) delete_owned<Model>(holder, with);
    if constexpr (!is_owning_raw<Model>) holder.reset();
}

/// A pointer that is never read through, but gets a new object.
template <class Model, class T = typename Model::type>
concept renews_content =
    Model::kind == shape::optional && (is_instance<T, std::shared_ptr> || points_into_hierarchy<T> ||
                                       std::is_const_v<std::remove_reference_t<decltype(*std::declval<T&>())>>);

/// A read of it drops what a constructor has put there.
template <class Model>
concept drops_owned = owns<Model> && ((container<typename Model::type> && Model::kind != shape::record) ||
                                      Model::kind == shape::reference ||
                                      is_instance<typename Model::type, std::variant> || renews_content<Model>);

// Moving an owner.

template <class Model> constexpr auto room_for_owned();

/// Takes the pointers and containers in the bytes of an owner, while it is moved.
template <class Model> using owned_parts = typename decltype(room_for_owned<Model>())::type;

template <class Model> constexpr auto room_for_owned() {
    if constexpr (!declares_owning<Model>) {
        return std::type_identity<nothing>{};
    } else if constexpr (!has_parts_inside<Model>) {
        return std::type_identity<typename Model::type>{};
    } else if constexpr (Model::kind == shape::sequence) {
        return std::type_identity<
            std::array<owned_parts<typename Model::element>, fixed_size_of<typename Model::type>>>{};
    } else {
        return []<class... Parts>(type_list<Parts...>) {
            return std::type_identity<std::tuple<owned_parts<Parts>...>>{};
        }(held_parts_of<Model>());
    }
}

template <class Model>
void trade_owned([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] owned_parts<Model>& room) {
    using T = typename Model::type;
    if constexpr (!declares_owning<Model>) {
        return;
    } else if constexpr (!has_parts_inside<Model>) {
        T held(std::move(whole));
        rebuild(whole, std::move(room));
        rebuild(room, std::move(held));
    } else if constexpr (Model::kind == shape::sequence) {
        for (std::size_t i = 0; i != room.size(); ++i) trade_owned<typename Model::element>(whole[i], room[i]);
    } else {
        std::size_t next = 0;
        if constexpr (Model::kind == shape::variant) next = tags_of<T>::index(whole);
        if constexpr (is_union<Model>) next = Model::field::arm_in(whole);
        each_held<Model>(whole, [&]<class Part>(Part, auto& part) {
            [&]<class... Parts, std::size_t... I>(type_list<Parts...>, std::index_sequence<I...>) {
                const auto trade = [&]<class Same>(Same, [[maybe_unused]] auto& place) {
                    if constexpr (std::is_same_v<Same, Part>) trade_owned<Part>(part, place);
                };
                ((I == next ? trade(Parts{}, std::get<I>(room)) : void()), ...);
            }(held_parts_of<Model>(), indices_of(held_parts_of<Model>()));
            ++next;
        });
    }
}

/// Holds what an owner owns, so that a move or a copy finds only null pointers and empty containers. At the end of its
/// scope it gives that to the owner's successor.
template <class Model> class owned_in_transit {
public:
    owned_in_transit(typename Model::type& from, typename Model::type& to) : to_(std::addressof(from)), next_(to) {
        trade_owned<Model>(from, room_);
    }
    owned_in_transit(const owned_in_transit&) = delete;
    owned_in_transit& operator=(const owned_in_transit&) = delete;
    ~owned_in_transit() { trade_owned<Model>(*to_, room_); }

    /// Unless this is called, it all goes back.
    void moved() { to_ = std::addressof(next_); }

private:
    owned_parts<Model> room_{};
    typename Model::type* to_;
    typename Model::type& next_;
};

/// Makes an element of an array or a tuple blank, to be read into.
template <class Whole, class Part>
KEEPSAKE_INLINE void reset_part([[maybe_unused]] typename Part::type& part, [[maybe_unused]] const context& with) {
    using T = typename Part::type;
    if constexpr (is_tie<typename Whole::type>) {
        return;  // The root is blank already, and may be immovable.
    } else if constexpr (!owns<Part>) {
        reset_to_blank(part, with);
    } else if constexpr (std::is_array_v<T>) {
        for (auto& element : part) reset_part<Part, typename Part::element>(element, with);
    } else {
        blank_holder<T> fresh(with);
        delete_owned<Part>(part, with);
        owned_in_transit<Part> owned(*fresh, part);
        replace_value(part, std::move(*fresh));
        owned.moved();
    }
}

}  // namespace keepsake::detail
