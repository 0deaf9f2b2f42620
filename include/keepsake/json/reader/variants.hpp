#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/reader/enums.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/reflect/variant_tags.hpp>

namespace keepsake::detail {

inline bool read_tag(reader& r, const name_table& tags, std::size_t& index) {
    const token start = r.at;
    std::string_view text;
    if (!r.take_string(text)) return r.mismatch(tags.choices());
    index = match_name(r, start, tags, text);
    return index != name_table::none || r.reject(start, errc::unknown_name, tags.choices());
}

/// `{"tag":content}`.
KEEPSAKE_NOINLINE inline bool read_wrapped_variant(reader& r, const name_table& tags, const read_function* readers,
                                                   void* out) {
    if (r.peek() != '{') return r.mismatch("an object whose one key is a tag");
    const token start = r.at;
    std::size_t count = 0;
    const auto read_member = [&] {
        std::size_t index = 0;
        std::string_view ignored;
        if (++count > 1) return r.take_string(ignored) && r.take(':') && r.skip_value();
        return read_tag(r, tags, index) && r.take(':') && readers[index](r, out);
    };
    return r.each_item('}', read_member) && (count == 1 || reject_length(r, start, 1, count, " key, the tag"));
}

/// Finds `key` in the object that opens here, and stays. An exact match wins over one in another letter case.
inline bool find_tag_key(reader& r, std::string_view key, token& found) {
    const token start = r.at;
    const std::size_t depth = r.depth;
    bool exact = false;
    const bool whole = r.each_item('}', [&] {
        const token candidate = r.at;
        std::string_view name;
        if (!r.take_string(name) || !r.take(':')) return false;
        exact = name == key;
        if (exact || (found == nullptr && equal_ignoring_case(name, key))) found = candidate;
        return !exact && r.skip_value();
    });
    r.at = start;
    r.depth = depth;
    if (whole && found != nullptr) r.warn(found, errc::case_mismatch, concat({"it was taken for ", in_quotes(key)}));
    return whole || exact;
}

/// `{..., "key":"tag", ...}`, with the key anywhere among the alternative's own.
KEEPSAKE_NOINLINE inline bool read_keyed_variant(reader& r, std::string_view key, const name_table& tags,
                                                 const read_function* readers, void* out) {
    if (r.peek() != '{') return r.mismatch("an object");
    const token start = r.at;
    token tag_key = nullptr;
    if (!find_tag_key(r, key, tag_key)) return false;
    if (tag_key == nullptr) {
        diagnostic missing =
            make_diagnostic(errc::missing_field, concat({"the type key ", in_quotes(key), " is missing"}));
        append_pointer_key(missing.path, key);
        return r.fail(start, std::move(missing));
    }
    r.at = tag_key + 2;
    std::size_t index = 0;
    if (!read_tag(r, tags, index)) return false;
    r.at = start;
    const reader::variant_tag outer = std::exchange(r.tag, {start, tag_key, key});
    const bool read = readers[index](r, out);
    r.tag = outer;
    return read;
}

template <class Variant, std::size_t I> bool read_alternative(reader& r, void* variant) {
    return read_value<alternative_model<Variant, I>>(r, fill_variant<I>(*static_cast<Variant*>(variant)));
}

template <class Variant, std::size_t... I>
bool read_variant(reader& r, Variant& out, std::index_sequence<I...> /*tags*/) {
    static constexpr std::array<read_function, sizeof...(I)> readers{&read_alternative<Variant, I>...};
    constexpr std::string_view key = tags_of<Variant>::key;
    const auto read = [&] {
        void* const target = std::addressof(out);
        return key.empty() ? read_wrapped_variant(r, tag_names<Variant>, readers.data(), target)
                           : read_keyed_variant(r, key, tag_names<Variant>, readers.data(), target);
    };
    if constexpr (std::is_move_assignable_v<Variant>) {
        // Salvage leaves a field that does not fit as it was.
        if (r.options.salvage) {
            const auto before = std::make_unique<Variant>(std::move(out));
            if (read()) return true;
            out = std::move(*before);
            return false;
        }
    }
    return read();
}

}  // namespace keepsake::detail
