#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/detail/table/features.hpp>

// Which types own what a load has to tidy up, and the parts that an object holds.

namespace keepsake::detail {

/// It has an `.owning()` pointer at some depth, other than behind an adapter.
template <class Model>
concept declares_owning = Model::kind >= shape::optional && features_of<Model>.owning;

/// It has a class with `before_delete` at some depth.
template <class Model>
concept disarms = Model::kind >= shape::optional && features_of<Model>.disarms;

/// One of those, or a class that only another file can see may have one.
template <class Model>
concept owns = declares_owning<Model> || disarms<Model> ||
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

}  // namespace keepsake::detail
