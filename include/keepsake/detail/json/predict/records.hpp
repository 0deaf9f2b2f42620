#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/predict/links.hpp>
#include <keepsake/detail/load/table.hpp>
#include <keepsake/detail/reflect/variant_tags.hpp>

namespace keepsake::detail {

/// A record whose keys were not all next in their turn.
struct record_progress {
    const read_table* type;
    void* object;
    /// Its opening brace.
    const char* start;
    /// A bit for each field that has not been read.
    std::uint64_t* absent;
    std::uint64_t type_bit;
    std::size_t key_field;
    std::string_view tag_key;

    [[nodiscard]] bool lacks(std::size_t field) const { return (absent[field / 64] >> (field % 64) & 1U) != 0; }
};

/// Reads the rest of it from `p`, which is at its brace or just past a value.
const char* finish_record(predictor& c, const char* p, const record_progress& record);

/// If the field is not next, it leaves `p` where it is and sets `bit` in `absent`.
template <class Model>
KEEPSAKE_INLINE bool predict_field(predictor& c, const char*& p, const char* start, const key_byte* key,
                                   std::size_t size, std::uint64_t& absent, std::uint64_t bit,
                                   const typename Model::type& out) {
    const char* const value = predict_key(c, p, start, key, size);
    if (value == nullptr) return absent |= bit, true;
    p = predict_value<Model>(c, value, const_cast<typename Model::type&>(out));
    return p != nullptr;
}

/// The fields from `p` on, of the object that opened at `start`, and its closer. `key_field` is required too.
template <class T, std::size_t... I, class... Models>
KEEPSAKE_INLINE const char* predict_fields(predictor& c, const char* p, const char* start, T& out,
                                           std::size_t key_field, std::string_view tag_key,
                                           indexed_models<std::index_sequence<I...>, Models...> /*fields*/) {
    using fields = fields_of<T>;
    constexpr const auto& keys = fused_keys_of<T>;
    constexpr std::size_t words = sizeof...(I) / 64 + 1;
    constexpr std::uint64_t type_bit = std::uint64_t{1}
                                       << ((sizeof(T) + ... + (keys.starts[I + 1] * (2 * I + 1))) % 64);
    [[maybe_unused]] const auto members = fields::tie(out);
    if constexpr (fields::keeps_unknown_keys) kept_keys<T>(members).clear();
    // After a value, only a comma may bring the first field in.
    if (p != start && c.next_is(p, '{')) return nullptr;
    std::uint64_t absent[words]{};
    if ((c.odd_types & type_bit) != 0) [[unlikely]] {
        for (std::uint64_t& word : absent) word = ~std::uint64_t{};
        absent[words - 1] = (std::uint64_t{1} << (sizeof...(I) % 64)) - 1;
    } else if (!(predict_field<Models>(c, p, start, keys.text + keys.starts[I], keys.starts[I + 1] - keys.starts[I],
                                       absent[I / 64], std::uint64_t{1} << (I % 64), field_access::get<I>(members)) &&
                 ...)) {
        return nullptr;
    }
    if (words == 1 && absent[0] == 0 && p != start) [[likely]] {
        if (!c.next_is(p, '}')) [[unlikely]]
            p = c.past_space(p);
        if (c.next_is(p, '}')) [[likely]]
            return c.close(p, '}');
    }
    // A copy, so that the usual path can keep its own in a register.
    std::uint64_t rest[words];
    std::memcpy(rest, absent, sizeof rest);
    return finish_record(c, p,
                         {&table_holder<model<shape::record, T>, read_operations>::table, std::addressof(out), start,
                          rest, type_bit, key_field, tag_key});
}

template <std::size_t Key = no_index, class T> const char* predict_record(predictor& c, const char* start, T& out) {
    if (!c.open(start, '{')) return nullptr;
    const char* p = start;
    if constexpr (has_identity<T>) {
        id_number id = no_id;
        p = predict_id(c, start, id);
        if (p == nullptr || (id != no_id && !define_object(c.links, id, out))) return nullptr;
    }
    return predict_fields(c, p, start, out, Key, {}, field_models<T>{});
}

/// `p` is just past the tag, which stands inside the object if it `HasKey`. `id` is the one that came before that.
template <class Model, bool HasKey>
KEEPSAKE_INLINE const char* predict_tagged(predictor& c, const char* p, [[maybe_unused]] const char* start,
                                           typename Model::type& object, [[maybe_unused]] std::string_view key,
                                           [[maybe_unused]] id_number id) {
    using T = typename Model::type;
    if constexpr (!HasKey) {
        p = c.past(p, ':');
        if (p != nullptr) p = predict_value<Model>(c, p, object);
        return p != nullptr ? c.close(p, '}') : nullptr;
    } else {
        if constexpr (has_identity<T>) {
            if (id != no_id && !define_object(c.links, id, object)) return nullptr;
        } else if (id != no_id) {
            return nullptr;
        }
        return predict_fields(c, p, start, object, no_index, key, field_models<T>{});
    }
}

template <class Variant, std::size_t I>
const char* predict_alternative([[maybe_unused]] predictor& c, [[maybe_unused]] const char* p,
                                [[maybe_unused]] const char* start, [[maybe_unused]] Variant& out,
                                [[maybe_unused]] id_number id) {
    using tags = tags_of<Variant>;
    if constexpr (I == tags::other) {
        return nullptr;
    } else {
        return predict_tagged<alternative_model<Variant, I>, !tags::key.empty()>(
            c, p, start, tags::template fill<I>(out, c.options.context), tags::key, id);
    }
}

/// Moves past the tag of the variant that opens at `start`. A tag with a key must come first, or after the id that ends
/// at `p`.
const char* predict_tag(predictor& c, const char* p, const char* start, std::string_view key, const name_table& tags,
                        std::size_t& index);

template <class Variant, std::size_t... I>
const char* predict_variant(predictor& c, const char* start, Variant& out, std::index_sequence<I...> /*tags*/) {
    using tags = tags_of<Variant>;
    using function = const char* (*)(predictor&, const char*, const char*, Variant&, id_number);
    static constexpr std::array<function, sizeof...(I)> listed{&predict_alternative<Variant, I>...};
    if (!c.open(start, '{')) return nullptr;
    const char* p = start;
    id_number id = no_id;
    if constexpr (!tags::key.empty() &&
                  (tags::is_open || ... || has_identity<typename alternative_model<Variant, I>::type>))
        p = predict_id(c, start, id);
    if (p == nullptr) return nullptr;
    std::size_t index = 0;
    if constexpr (tags::is_open) {
        const subclass_family* const family = tags::added(c.options.context).family;
        p = predict_tag(c, p, start, tags::key, family != nullptr ? family->names : tag_names<Variant>, index);
        if (p != nullptr && index >= listed.size()) {
            const subclass_family::member& added = *family->at(index);
            const auto predict = added.code().predict;
            return predict != nullptr ? predict(c, p, start, tags::fill_added(out, added, c.options.context), id)
                                      : nullptr;
        }
    } else {
        p = predict_tag(c, p, start, tags::key, tag_names<Variant>, index);
    }
    return p != nullptr && index < listed.size() ? listed[index](c, p, start, out, id) : nullptr;
}

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predict_tag(predictor& c, const char* p, const char* start,
                                                        std::string_view key, const name_table& tags,
                                                        std::size_t& index) {
    p = p == start || c.next_is(p, ',') ? c.past_space(p + 1) : c.past(p, ',');
    std::string_view text;
    if (p != nullptr && !key.empty()) p = past_key(c, p, text);
    p = p != nullptr && text == key ? predict_text(c, p, text) : nullptr;
    index = tags.find_written(text);
    return index != name_table::none ? p : nullptr;
}

#endif

}  // namespace keepsake::detail
