#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/kept_keys.hpp>
#include <keepsake/json/text/fused_key.hpp>
#include <keepsake/json/writer/free_form.hpp>
#include <keepsake/json/writer/order.hpp>
#include <keepsake/json/writer/output.hpp>
#include <keepsake/reflect/record_fields.hpp>
#include <keepsake/reflect/variant_tags.hpp>

namespace keepsake::detail {

/// Stores a key, and leaves room for its value. `opener` matters for the first key only.
template <const name_table& Names, std::size_t I, bool CheckRoom = true>
KEEPSAKE_INLINE char* write_key([[maybe_unused]] writer& w, char* p, char opener = '{') {
    constexpr const auto& key = fused_key_of<Names, I>;
    if constexpr (key.text.size() + writer::value_room > writer::slack) {
        p = w.room(p, key.text.size());
    } else if constexpr (CheckRoom) {
        p = w.room(p);
    }
    std::memcpy(p, key.text.data(), key.text.size());
    if constexpr (I == 0) *p = opener;
    return p + key.size;
}

/// The most text that a value of this shape comes to, or more than any check for room provides.
constexpr std::size_t longest_text(shape kind) {
    if (kind == shape::boolean) return 5;
    return kind == shape::integer || kind == shape::floating ? 32 : writer::slack;
}

/// Before which fields to check for room, and last, whether before the closing brace. One check covers a run of
/// numbers.
template <class T, std::size_t... I> constexpr auto plan_room_checks() {
    const std::array<std::size_t, sizeof...(I)> values{longest_text(field_model<T, I>::kind)...};
    std::array<bool, sizeof...(I) + 1> checks{};
    std::size_t used = writer::slack;
    for (std::size_t i = 0; i != values.size(); ++i) {
        const std::size_t key = field_names<T>.name(i).size() + 4;
        checks[i] = used + key + writer::value_room > writer::slack;
        used = (checks[i] ? 0 : used) + key + values[i];
    }
    checks.back() = used + writer::value_room / 2 > writer::slack || fields_of<T>::keeps_unknown_keys;
    return checks;
}

/// With a `tag_key`, the fields continue the object that a variant has opened with it.
template <class T, std::size_t... I>
KEEPSAKE_INLINE char* write_fields(writer& w, char* p, const T& object, std::size_t depth, std::string_view tag_key,
                                   std::index_sequence<I...> /*fields*/) {
    using fields = fields_of<T>;
    char opener = tag_key.empty() ? '{' : ',';
    constexpr auto checks = plan_room_checks<T, I...>();
    [[maybe_unused]] const auto members = fields::tie(object);
    ((p = write_value<field_model<T, I>>(w, write_key<field_names<T>, I, checks[I]>(w, p, opener),
                                         fields::template get<I>(members), depth + 1)),
     ...);
    if (sizeof...(I) != 0) opener = ',';
    if constexpr (fields::keeps_unknown_keys) {
        p = write_kept_keys(w, p, kept_keys<T>(members), field_names<T>, tag_key, opener, depth);
    }
    if constexpr (checks.back()) p = w.room(p);
    return opener == '{' ? put(p, "{}") : put(p, "}");
}

template <class T> char* write_record(writer& w, char* p, const T& object, std::size_t depth) {
#if defined(__cpp_rtti) || defined(_CPPRTTI)
    if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T>) {
        if (typeid(object) != typeid(T)) {
            w.warn(w.offset(p), errc::lossy_value,
                   "the object is of a derived class, and only its base was saved; save it as its own type, or in a "
                   "std::variant");
        }
    }
#endif
    return w.may_open(p, depth) ? write_fields(w, p, object, depth, {}, field_indices<T>{}) : p;
}

template <class Variant, std::size_t I>
char* write_alternative(writer& w, char* p, const Variant& variant, std::size_t depth) {
    using alternative = alternative_model<Variant, I>;
    constexpr std::string_view key = tags_of<Variant>::key;
    const auto& content = *std::get_if<I>(&variant);
    *p++ = '{';
    if constexpr (key.empty()) {
        p = put(write_string(w, w.room(p), tag_names<Variant>.name(I)), ":");
        return put(w.room(write_value<alternative>(w, p, content, depth + 1)), "}");
    } else {
        p = write_string(w, put(write_string(w, w.room(p), key), ":"), tag_names<Variant>.name(I));
        return write_fields(w, p, content, depth, key, field_indices<typename alternative::type>{});
    }
}

template <class Variant, std::size_t... I>
char* write_variant(writer& w, char* p, const Variant& variant, std::size_t depth, std::index_sequence<I...> /*tags*/) {
    if (!w.may_open(p, depth)) return p;
    if (variant.valueless_by_exception()) {
        w.fail(p, make_diagnostic(errc::invalid_value, "the variant holds no value"));
        return p;
    }
    static constexpr std::array writers{&write_alternative<Variant, I>...};
    return writers[variant.index()](w, p, variant, depth);
}

}  // namespace keepsake::detail
