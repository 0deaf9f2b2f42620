#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/load/before_delete.hpp>
#include <keepsake/detail/load/deletion.hpp>

// What a load does to an object that it discards. Nothing tells whether a class's destructor deletes the objects of its
// `.owning()` pointers, so the library deletes them itself, and leaves null behind. It calls `before_delete` on the
// way.

namespace keepsake::detail {

/// The registered class of what a pointer that is not null leads to, if it is of one.
template <class Pointer> const subclass_family::member* added_class(const Pointer& pointer, const context& with) {
    return tags_of<Pointer>::index(pointer) == no_index ? tags_of<Pointer>::find_added(pointer, with) : nullptr;
}

template <class... Parts> constexpr bool any_owns(type_list<Parts...> /*parts*/) { return (owns<Parts> || ...); }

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
        if (run.only_disarms) return;
        T taken = std::exchange(whole, nullptr);
        // This is no step of its own, as the content of a pointer into a hierarchy is `taken` itself.
        each_held<Model>(taken, [&]<class Part>(Part, auto& content) { delete_in<Part>(content, run); });
        run.then(&delete_step<T>, const_cast<void*>(static_cast<const void*>(taken)));
    } else if constexpr (Model::kind == shape::optional && is_instance<T, std::shared_ptr>) {
        if (whole.use_count() <= 1) return delete_in_parts<Model>(whole, run);
        // Each gives up its share, so that the last one finds itself alone.
        if constexpr (open_variant<typename Model::element> && !declares_owning<Model> && !disarms<Model>) {
            const auto* const added = added_class(whole, run.with);
            if (added != nullptr ? added->code().delete_in == nullptr : !any_owns(parts_of<typename Model::element>()))
                return;
        }
        whole.reset();
    } else if constexpr (open_variant<Model>) {
        const auto* const added = added_class(whole, run.with);
        if (added == nullptr) return delete_in_parts<Model>(whole, run);
        if (const deletion::step inside = added->code().delete_in)
            run.then(inside, const_cast<void*>(tags_of<T>::get_added(whole, *added)));
    } else if constexpr (Model::kind == shape::record) {
        run_before_delete(whole);
        delete_in_fields(whole, run, parts_of<Model>(), indices_of(parts_of<Model>()));
    } else if constexpr (!lists_owned<Model>) {
        delete_in_parts<Model>(whole, run);
    } else if (run.only_disarms) {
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
/// containers of pointers. It calls `before_delete` for all that `whole` holds, which is about to be destroyed.
template <class Model>
void delete_owned([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] const context& with) {
    if constexpr (owns<Model>) {
        deletion run(with);
        delete_in<Model>(whole, run);
    }
}

/// For what a function of the game's has been given, whose raw pointers are then the game's to delete.
template <class Model> void disarm([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] const context& with) {
    if constexpr (owns<Model>) {
        deletion run(with);
        run.only_disarms = true;
        delete_in<Model>(whole, run);
    }
}

/// Destroys what the pointers and containers in the bytes of `whole` hold, if that may have been disarmed.
template <class Model> void destroy_disarmed([[maybe_unused]] typename Model::type& whole) {
    using T = typename Model::type;
    if constexpr (!owns<Model> || std::is_pointer_v<T>) {
        return;
    } else if constexpr (Model::kind == shape::optional || Model::kind == shape::reference) {
        whole.reset();
    } else if constexpr (has_parts_inside<Model>) {
        each_held<Model>(whole, []<class Part>(Part, auto& part) { destroy_disarmed<Part>(part); });
    } else if constexpr (Model::kind == shape::sequence || Model::kind == shape::map) {
        whole.clear();
    }
}

/// As `delete_owned`, for a holder that is about to be read into, and so may be met again.
template <class Model> void drop_owned(typename Model::type& whole, const context& with) {
    delete_owned<Model>(whole, with);
    destroy_disarmed<Model>(whole);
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

}  // namespace keepsake::detail
