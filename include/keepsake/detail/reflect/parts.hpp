#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>

#include <keepsake/detail/reflect/variant_tags.hpp>

namespace keepsake::detail {

template <class Variant, std::size_t... I> constexpr auto alternatives_of(std::index_sequence<I...> /*tags*/) {
    return type_list<alternative_model<Variant, I>...>{};
}

template <class Indices, class... Models>
constexpr type_list<Models...> unindexed(indexed_models<Indices, Models...> /*fields*/) {
    return {};
}

/// Fields, alternatives or elements; a map's key and value; what an adapter stores, or a shared pointer owns.
template <class Model> constexpr auto parts_of() {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::record) {
        return unindexed(field_models<T>{});
    } else if constexpr (usable_variant<Model>) {
        return alternatives_of<T>(alternative_indices<T>{});
    } else if constexpr (kind == shape::tuple) {
        return typename Model::elements{};
    } else if constexpr (kind == shape::optional || kind == shape::sequence) {
        return type_list<typename Model::element>{};
    } else if constexpr (kind == shape::map) {
        return type_list<typename Model::key, typename Model::mapped>{};
    } else if constexpr (kind == shape::adapted) {
        return type_list<typename Model::stored>{};
    } else if constexpr (kind == shape::reference && is_instance<T, std::shared_ptr>) {
        return type_list<typename Model::owned>{};
    } else {
        return type_list<>{};
    }
}

/// Calls `visit(Part{}, part)` for each field of a record or element of a tuple, until it returns false.
template <class Model, class Visit, class... Parts, std::size_t... I>
KEEPSAKE_INLINE bool each_part([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] Visit& visit,
                               type_list<Parts...> /*parts*/, std::index_sequence<I...> /*all*/) {
    if constexpr (Model::kind == shape::tuple) {
        return (visit(Parts{}, std::get<I>(whole)) && ...);
    } else {
        [[maybe_unused]] const auto members = fields_of<typename Model::type>::tie(whole);
        return (visit(Parts{}, field_access::get<I>(members)) && ...);
    }
}

template <class... Parts> constexpr std::index_sequence_for<Parts...> indices_of(type_list<Parts...> /*parts*/) {
    return {};
}

/// The same for the elements of an array too. Only a reader's `visit` changes `whole`.
template <class Model, class Visit> KEEPSAKE_INLINE bool each_part(const typename Model::type& whole, Visit visit) {
    auto& parts = const_cast<typename Model::type&>(whole);
    if constexpr (Model::kind == shape::sequence) {
        for (auto& element : parts) {
            if (!visit(typename Model::element{}, element)) return false;
        }
        return true;
    } else {
        return each_part<Model>(parts, visit, parts_of<Model>(), indices_of(parts_of<Model>()));
    }
}

/// The field in which the class of `.otherwise` keeps its object: the one for unknown keys, or else its last free-form
/// one.
template <class T> constexpr std::size_t holder_field() {
    constexpr std::size_t found = []<class... Parts>(type_list<Parts...>) {
        std::size_t last = no_index;
        [[maybe_unused]] std::size_t i = 0;
        ((last = Parts::kind == shape::free_form ? i : last, ++i), ...);
        return fields_of<T>::keeps_unknown_keys ? sizeof...(Parts) : last;
    }(parts_of<model<shape::record, T>>());
    static_assert(found != no_index,
                  "keepsake: the class of .otherwise<...>() must list a keepsake::value among its members");
    return found != no_index ? found : 0;
}

}  // namespace keepsake::detail
