#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <variant>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/kept_keys.hpp>
#include <keepsake/json/predict/predictor.hpp>
#include <keepsake/json/predict/scalars.hpp>
#include <keepsake/reflect/record_fields.hpp>
#include <keepsake/reflect/variant_tags.hpp>

namespace keepsake::detail {

/// Leaves `p` where it is if the field is absent and may be.
template <const name_table& Names, std::size_t I, class Model, bool Required>
KEEPSAKE_INLINE bool predict_field(predictor& c, const char*& p, const char* start, typename Model::type& out) {
    const char* const value = predict_key<Names, I>(c, p, start);
    if (value == nullptr) return !Required;
    p = predict_value<Model>(c, value, out);
    return p != nullptr;
}

/// The fields from `p` on, of the object that opened at `start`, and its closer. Field `Key` is required too.
template <std::size_t Key = no_index, class T, std::size_t... I>
KEEPSAKE_INLINE const char* predict_fields(predictor& c, const char* p, const char* start, T& out,
                                           std::index_sequence<I...> /*fields*/) {
    using fields = fields_of<T>;
    [[maybe_unused]] constexpr auto flags = fields::flags();
    [[maybe_unused]] constexpr std::array<bool, sizeof...(I)> required{(flags[I].required || I == Key)...};
    [[maybe_unused]] const auto members = fields::tie(out);
    if constexpr (fields::keeps_unknown_keys) kept_keys<T>(members).clear();
    // After a value, only a comma may bring the first field in.
    if (p != start && c.next_is(p, '{')) return nullptr;
    const bool read =
        (predict_field<field_names<T>, I, field_model<T, I>, required[I]>(
             c, p, start, const_cast<typename field_model<T, I>::type&>(fields::template get<I>(members))) &&
         ...);
    if (!read) return nullptr;
    return c.close(p == start ? p + 1 : p, '}');
}

template <std::size_t Key = no_index, class T> const char* predict_record(predictor& c, const char* p, T& out) {
    return c.open(p, '{') ? predict_fields<Key>(c, p, p, out, field_indices<T>{}) : nullptr;
}

/// `p` is just past the tag.
template <class Variant, std::size_t I>
const char* predict_alternative(predictor& c, const char* p, const char* start, Variant& out) {
    using alternative = alternative_model<Variant, I>;
    if constexpr (tags_of<Variant>::key.empty()) {
        p = c.past(p, ':');
        if (p != nullptr) p = predict_value<alternative>(c, p, fill_variant<I>(out));
        return p != nullptr ? c.close(p, '}') : nullptr;
    } else {
        return predict_fields(c, p, start, fill_variant<I>(out), field_indices<typename alternative::type>{});
    }
}

/// Moves past the tag of the variant that opens at `p`. A tag with a key must come first.
KEEPSAKE_NOINLINE inline const char* predict_tag(predictor& c, const char* p, std::string_view key,
                                                 const name_table& tags, std::size_t& index) {
    if (!c.open(p, '{')) return nullptr;
    p = c.past_space(p + 1);
    if (!key.empty()) {
        std::string_view text;
        p = predict_text(c, p, text);
        p = p != nullptr && text == key ? c.past(p, ':') : nullptr;
    }
    return p != nullptr ? predict_name(c, p, tags, index) : nullptr;
}

template <class Variant, std::size_t... I>
const char* predict_variant(predictor& c, const char* start, Variant& out, std::index_sequence<I...> /*tags*/) {
    static constexpr std::array alternatives{&predict_alternative<Variant, I>...};
    std::size_t index = 0;
    const char* const p = predict_tag(c, start, tags_of<Variant>::key, tag_names<Variant>, index);
    return p != nullptr ? alternatives[index](c, p, start, out) : nullptr;
}

}  // namespace keepsake::detail
