#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/writer/order.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>

// Keys that differ in a set or a map can be written alike, through an adapter or a skipped member. They would load as
// one.

namespace keepsake::detail {

/// Whether different values are sure to be written differently. `Levels` ends the search in a recursive type.
template <class Model, int Levels = 3> constexpr bool keeps_values_apart() {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (Levels == 0 || kind == shape::adapted || kind == shape::map || kind == shape::variant) {
        return false;
    } else if constexpr (kind == shape::optional && !is_instance<T, std::optional>) {
        return true;  // Pointers to equal objects load as different pointers.
    } else if constexpr (kind == shape::optional || kind == shape::sequence) {
        return keeps_values_apart<typename Model::element, Levels - 1>();
    } else if constexpr (kind == shape::tuple) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (keeps_values_apart<typename Model::template element<I>, Levels - 1>() && ...);
        }(std::make_index_sequence<Model::size>{});
    } else if constexpr (kind == shape::record) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return fields_of<T>::lists_every_member && (keeps_values_apart<field_model<T, I>, Levels - 1>() && ...);
        }(field_indices<T>{});
    } else {
        return true;
    }
}

/// `text` holds the keys side by side, and `ends` where each one ends.
void refuse_equal_texts(writer& w, const char* p, std::string_view text, const std::vector<std::size_t>& ends);

/// For a set or a map with unique keys, which is about to be written at `p`.
template <class Key, class Container>
KEEPSAKE_INLINE void refuse_equal_keys([[maybe_unused]] writer& w, [[maybe_unused]] const char* p,
                                       [[maybe_unused]] const Container& items, [[maybe_unused]] std::size_t depth) {
    if constexpr (!keeps_values_apart<Key>()) {
        if (items.size() < 2 || w.is_trial || w.failed()) return;
        std::string text;
        std::vector<std::size_t> ends;
        writer trial(text, w.options);
        trial.is_trial = true;
        trial.links = w.links;
        char* at = trial.start();
        for (const auto& item : items) {
            if constexpr (map_like<Container>) {
                at = write_value<Key>(trial, trial.room(at), item.first, depth + 1);
            } else {
                at = write_value<Key>(trial, trial.room(at), item, depth + 1);
            }
            ends.push_back(trial.offset(at));
        }
        // Any error comes up again when the key is written in earnest.
        if (!trial.failed()) refuse_equal_texts(w, p, text, ends);
    }
}

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void refuse_equal_texts(writer& w, const char* p, std::string_view text,
                                                        const std::vector<std::size_t>& ends) {
    std::vector<std::string_view> keys;
    keys.reserve(ends.size());
    std::size_t start = 0;
    for (const std::size_t end : ends) {
        keys.push_back(text.substr(start, end - start));
        start = end;
    }
    std::sort(keys.begin(), keys.end());
    const auto twice = std::adjacent_find(keys.begin(), keys.end());
    if (twice == keys.end()) return;
    w.fail(p, errc::lossy_value,
           concat({"two keys are both written as ", excerpt(*twice),
                   ", so only one would read back; make the key's adapter or description keep them apart"}));
}

#endif

}  // namespace keepsake::detail
