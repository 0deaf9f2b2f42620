#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/core/context.hpp>
#include <keepsake/detail/reflect/parts.hpp>

// NaN is neither less nor greater than a number, so a sorted set or map takes it for whichever key it meets.

namespace keepsake::detail {

/// `Levels` ends the search in a recursive type.
template <class Model, int Levels = 4> constexpr bool may_hold_nan() {
    constexpr shape kind = Model::kind;
    if constexpr (Levels != 0 && kind == shape::adapted) {
        return may_hold_nan<typename Model::saved, Levels - 1>();
    } else if constexpr (Levels != 0 && (kind == shape::record || kind == shape::tuple || kind == shape::sequence ||
                                         usable_variant<Model> || is_instance<typename Model::type, std::optional>)) {
        return []<class... Parts>(type_list<Parts...>) {
            return (may_hold_nan<Parts, Levels - 1>() || ...);
        }(parts_of<Model>());
    } else {
        return kind == shape::floating;
    }
}

template <class Model, int Levels = 4>
bool holds_nan([[maybe_unused]] const typename Model::type& value, [[maybe_unused]] const context& with) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (!may_hold_nan<Model, Levels>()) {
        return false;
    } else if constexpr (kind == shape::floating) {
        // By its bits, as -ffast-math assumes that there is none.
        using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        constexpr bits infinity = (~bits{} << std::numeric_limits<T>::digits) >> 1;
        return (std::bit_cast<bits>(value) & (~bits{} >> 1)) > infinity;
    } else if constexpr (kind == shape::adapted) {
        const auto& saved = Model::save(value, with);
        if constexpr (is_result<std::remove_cvref_t<decltype(saved)>>) {
            return saved && holds_nan<typename Model::saved, Levels - 1>(*saved, with);
        } else {
            return holds_nan<typename Model::saved, Levels - 1>(saved, with);
        }
    } else if constexpr (kind == shape::optional) {
        return value && holds_nan<typename Model::element, Levels - 1>(*value, with);
    } else if constexpr (kind == shape::variant) {
        return [&]<class... Parts, std::size_t... I>(type_list<Parts...>, std::index_sequence<I...>) {
            return ((tags_of<T>::index(value) == I &&
                     holds_nan<Parts, Levels - 1>(tags_of<T>::template get<I>(value), with)) ||
                    ...);
        }(parts_of<Model>(), alternative_indices<T>{});
    } else if constexpr (kind == shape::sequence) {
        bool found = false;
        for (const auto& item : value) found = found || holds_nan<typename Model::element, Levels - 1>(item, with);
        return found;
    } else {
        return !each_part<Model>(
            value, [&]<class Part>(Part, const auto& part) { return !holds_nan<Part, Levels - 1>(part, with); });
    }
}

/// A sorted set or map that holds each key once, and whose keys of the model `Key` may be NaN.
template <class T, class Key>
concept confused_by_nan = (unique_set<T> || unique_keys<T>) && !unordered<T> && may_hold_nan<Key>();

/// Whether a container of type `T` may take this key for another.
template <class T, class Key>
bool is_nan_key([[maybe_unused]] const typename Key::type& key, [[maybe_unused]] const context& with) {
    if constexpr (confused_by_nan<T, Key>) return holds_nan<Key>(key, with);
    return false;
}

template <class T, class Iterator> const typename T::key_type& key_at(Iterator place) {
    if constexpr (map_like<T>) {
        return place->first;
    } else {
        return *place;
    }
}

}  // namespace keepsake::detail
