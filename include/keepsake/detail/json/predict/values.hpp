#pragma once

#include <cstddef>
#include <iterator>
#include <tuple>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/predict/maps.hpp>
#include <keepsake/detail/json/predict/predictor.hpp>
#include <keepsake/detail/json/predict/records.hpp>
#include <keepsake/detail/json/predict/scalars.hpp>
#include <keepsake/detail/load/fill.hpp>
#include <keepsake/detail/load/growth.hpp>
#include <keepsake/detail/load/nan_keys.hpp>
#include <keepsake/detail/reflect/model.hpp>

namespace keepsake::detail {

template <class Model>
KEEPSAKE_NOINLINE const char* predict_growing(predictor& c, const char* list, typename Model::type& out) {
    make_empty(out, c.options);
    const bool lacked_field = c.lacked_field;
    const char* const next = predict_items(c, list, '[', [&](const char* p) -> const char* {
        if (is_full(out)) return nullptr;
        const list_progress text{static_cast<std::size_t>(p - list), static_cast<std::size_t>(c.end - p)};
        add_element(out, text, [&](auto& element) {
            p = predict_value<typename Model::element>(c, p, element);
            if constexpr (confused_by_nan<typename Model::type, typename Model::element>) {
                if (p != nullptr && holds_nan<typename Model::element>(element, c.options.context)) p = nullptr;
            }
            return p != nullptr;
        });
        return p;
    });
    c.lacked_field = lacked_field;
    trim_forecast(out);
    return next;
}

template <class Model> const char* predict_fixed(predictor& c, const char* p, typename Model::type& out) {
    std::size_t count = 0;
    p = predict_items(c, p, '[', [&](const char* at) -> const char* {
        if (count == std::size(out)) return nullptr;
        reset_to_blank(out[count]);
        return predict_value<typename Model::element>(c, at, out[count++]);
    });
    return count == std::size(out) || requires { Model::any_length; } ? p : nullptr;
}

template <class Model, std::size_t... I>
const char* predict_tuple(predictor& c, const char* p, [[maybe_unused]] typename Model::type& out,
                          std::index_sequence<I...> /*elements*/) {
    if (!c.open(p, '[')) return nullptr;
    p = c.past_space(p + 1);
    const bool read =
        (((I == 0 || (p = c.past(p, ',')) != nullptr) &&
          (reset_to_blank(std::get<I>(out)),
           (p = predict_value<typename Model::template element<I>>(c, p, std::get<I>(out))) != nullptr)) &&
         ...);
    return read ? c.close(p, ']') : nullptr;
}

template <class Model> const char* predict_optional(predictor& c, const char* p, typename Model::type& out) {
    if (!starts_with(p, c.end, "null")) {
        return predict_value<typename Model::element>(c, p, fill_content<Model>(out));
    }
    out.reset();
    return p + 4;
}

template <class Model> const char* predict_adapted(predictor& c, const char* p, typename Model::type& out) {
    auto stored = Model::start_from(out);
    p = predict_value<typename Model::stored>(c, p, stored);
    // An adapter must not see the 3 of 3.5.
    if (p == nullptr || (p != c.end && (is_digit(*p) || *p == '.' || ascii_lower(*p) == 'e'))) return nullptr;
    return fill_adapted<Model>(out, stored, c.options, [](const result<void>&) { return false; }) ? p : nullptr;
}

/// `p` is at the value's first byte. What follows the value is the caller's to check.
template <class Model>
KEEPSAKE_INLINE const char* predict_value([[maybe_unused]] predictor& c, [[maybe_unused]] const char* p,
                                          [[maybe_unused]] typename Model::type& out) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (linked<Model>) {
        return nullptr;
    } else if constexpr (kind == shape::boolean) {
        return parse_boolean(p, c.end, out);
    } else if constexpr (kind == shape::integer) {
        return parse_integer(p, c.end, out);
    } else if constexpr (kind == shape::floating) {
        return parse_float(p, c.end, out);
    } else if constexpr (kind == shape::character) {
        return predict_character(c, p, out);
    } else if constexpr (kind == shape::string) {
        return predict_string(c, p, out);
    } else if constexpr (kind == shape::bytes) {
        return predict_bytes(c, p, out);
    } else if constexpr (kind == shape::enumeration) {
        return predict_enum(c, p, out);
    } else if constexpr (kind == shape::optional) {
        return predict_optional<Model>(c, p, out);
    } else if constexpr (kind == shape::sequence && fixed_list<T>) {
        return predict_fixed<Model>(c, p, out);
    } else if constexpr (kind == shape::sequence) {
        if (starts_with(p, c.end, "[]") && out.empty() && !uses_arena<T> && c.depth_left != 0) return p + 2;
        return predict_growing<Model>(c, p, out);
    } else if constexpr (kind == shape::tuple) {
        return predict_tuple<Model>(c, p, out, std::make_index_sequence<Model::size>{});
    } else if constexpr (kind == shape::map) {
        return predict_map<Model>(c, p, out);
    } else if constexpr (kind == shape::record) {
        return predict_record(c, p, out);
    } else if constexpr (usable_variant<Model>) {
        return predict_variant(c, p, out, alternative_indices<T>{});
    } else if constexpr (kind == shape::adapted) {
        return predict_adapted<Model>(c, p, out);
    } else if constexpr (requires { predict_free_form(c, p, out); }) {
        return predict_free_form(c, p, out);
    } else {
        static_assert(kind == shape::invalid || kind == shape::variant || kind == shape::free_form);
        return nullptr;
    }
}

}  // namespace keepsake::detail
