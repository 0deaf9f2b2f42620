#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/json/migration/steps.hpp>

namespace keepsake::detail::bin {

/// A migration through structs, and its twin, which reads text with holes and leaves bytes in its place.
struct step_pair {
    step_function json = nullptr;
    step_function binary = nullptr;
};

template <class T, std::size_t I> constexpr step_pair pair_of() {
    if constexpr (goes_through_structs<change_of<T, I>>) {
        return {&apply_step<T, I>, &convert_with<binary_codec, T, I>};
    } else {
        return {};
    }
}

template <class T>
inline constexpr auto step_pairs_of = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
    return std::array<step_pair, sizeof...(I)>{pair_of<T, I>()...};
}(std::make_index_sequence<std::tuple_size_v<decltype(migrations_of<T>())>>());

}  // namespace keepsake::detail::bin
