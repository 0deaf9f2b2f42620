#pragma once

#include <cstddef>
#include <string_view>

#include <keepsake/detail/json/predict/predictor.hpp>

// The predicted pass takes ids and references as the writer leaves them in the native dialect.

namespace keepsake::detail {

/// Moves past the `$id` of the object that opens at `start`, if that is its first key. Otherwise it stays.
const char* predict_id(predictor& c, const char* start, id_number& id);

/// Moves past `{"$ref":"7"}`. It stays at any other value.
const char* predict_reference(predictor& c, const char* start, id_number& id);

template <class Model> const char* predict_pointer(predictor& c, const char* p, typename Model::type& out) {
    out = {};
    if (starts_with(p, c.end, "null")) return p + 4;
    id_number id = no_id;
    const char* const next = predict_reference(c, p, id);
    if (next != p) return next != nullptr ? (c.links.refer(id, &out, link_operations_of<Model>), next) : nullptr;
    if constexpr (std::is_void_v<typename Model::owned>) {
        return nullptr;
    } else {
        return read_owner<Model>(c.links, out, [&] { return predict_value<typename Model::owned>(c, p, out); });
    }
}

/// How many elements the list at `p` has. `no_index` if it is not sound.
std::size_t count_elements(predictor& c, const char* p);

/// Elements with links must not move unseen. The graph follows pointers, and any others are counted first.
template <class Model>
KEEPSAKE_NOINLINE const char* predict_linked_list(predictor& c, const char* list, typename Model::type& out) {
    using T = typename Model::type;
    make_empty(out, c.options);
    constexpr bool is_counted = reserves<T> && !may_be_moved<Model>;
    if constexpr (is_counted) {
        // Each such list goes over those inside it once more.
        const std::size_t count = ++c.open_counted_lists <= 6 ? count_elements(c, list) : no_index;
        if (count == no_index) return nullptr;
        reserve_up_to(out, count);
    }
    [[maybe_unused]] const graph_mark start = c.links.now();
    const bool lacked_field = c.lacked_field;
    const char* const next = predict_items(c, list, '[', [&](const char* p) -> const char* {
        if (is_full(out)) return nullptr;
        if constexpr (may_be_moved<Model>) {
            const list_progress text{static_cast<std::size_t>(p - list), static_cast<std::size_t>(c.end - p)};
            if (out.size() == out.capacity()) follow_elements(c.links, start, out, [&] { grow(out, text); });
        }
        return read_linked_element<Model>(c.links, out, c.options.context, [&](auto& element) {
            return predict_value<typename Model::element>(c, p, element);
        });
    });
    c.lacked_field = lacked_field;
    if constexpr (is_counted) --c.open_counted_lists;
    if constexpr (may_be_moved<Model>) follow_elements(c.links, start, out, [&] { trim_forecast(out); });
    return next;
}

#if defined(KEEPSAKE_BODIES)

/// Moves past the first member of the object at `start` if it has `key`, which is in quotes. Otherwise it stays.
template <std::size_t N>
KEEPSAKE_INLINE const char* predict_id_under(predictor& c, const char* start, const char (&key)[N], id_number& id) {
    const char* p = c.past_space(start + 1);
    if (!starts_with(p, c.end, key)) return start;
    p += N - 1;
    p = c.next_is(p, ':') ? c.past_space(p + 1) : c.past(p, ':');
    if (p == nullptr) return nullptr;
    if (c.end - p > 11 && *p == '"' && p[1] > '0') {
        const char* last = p + 1;
        for (id = 0; is_digit(*last) && last != p + 10; ++last) id = id * 10 + static_cast<id_number>(*last - '0');
        if (*last == '"') return last + 1;
    }
    std::string_view text;
    p = predict_text(c, p, text);
    return p != nullptr ? (id = c.links.number_of(text), p) : nullptr;
}

KEEPSAKE_ONCE const char* predict_id(predictor& c, const char* start, id_number& id) {
    return predict_id_under(c, start, R"("$id")", id);
}

KEEPSAKE_ONCE const char* predict_reference(predictor& c, const char* start, id_number& id) {
    const char* const p = c.next_is(start, '{') ? predict_id_under(c, start, R"("$ref")", id) : start;
    return p == start ? start : p != nullptr && c.open(start, '{') ? c.close(p, '}') : nullptr;
}

#endif

}  // namespace keepsake::detail
