#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/reader/reader.hpp>

namespace keepsake::detail {

inline bool read_tag(reader& r, const name_table& tags, std::size_t& index) {
    const token start = r.at;
    std::string_view text;
    if (!r.take_string(text)) return r.mismatch(tags.choices());
    index = r.match_name(*start, tags, text);
    return index != name_table::none || r.reject(*start, errc::unknown_name, tags.choices());
}

inline bool read_alternative(reader& r, const read_table& type, std::size_t index, void* out) {
    source_of content(r.options, [&](part_source&, void* part, void*) { return r.read(type.part(index), part); });
    content.index = index;
    return type.operations.put(out, content);
}

/// `{"tag":content}`.
inline bool read_wrapped_variant(reader& r, const read_table& type, void* out) {
    if (r.peek() != '{') return r.mismatch("an object whose one key is a tag");
    const token start = r.at;
    std::size_t count = 0;
    const auto read_member = [&] {
        std::size_t index = 0;
        std::string_view ignored;
        if (++count > 1) return r.take_string(ignored) && r.take(':') && r.skip_value();
        return read_tag(r, *type.names, index) && r.take(':') && read_alternative(r, type, index, out);
    };
    return r.each_item('}', read_member) && (count == 1 || r.reject_length(*start, 1, count, " key, the tag"));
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
    if (whole && found != nullptr) r.warn(*found, errc::case_mismatch, concat({"it was taken for ", in_quotes(key)}));
    return whole || exact;
}

/// `{..., "key":"tag", ...}`, with the key anywhere among the alternative's own.
inline bool read_keyed_variant(reader& r, const read_table& type, void* out) {
    const std::string_view key = type.tag_key;
    if (r.peek() != '{') return r.mismatch("an object");
    const token start = r.at;
    token tag_key = nullptr;
    if (!find_tag_key(r, key, tag_key)) return false;
    if (tag_key == nullptr) return r.fail(*start, reader::missing_key("the type key ", key));
    r.at = tag_key + 2;
    std::size_t index = 0;
    if (!read_tag(r, *type.names, index)) return false;
    r.at = start;
    const reader::variant_tag outer = std::exchange(r.tag, {start, tag_key, key});
    const bool read = read_alternative(r, type, index, out);
    r.tag = outer;
    return read;
}

template <> KEEPSAKE_ONCE bool read_as<shape::variant>(reader& r, const read_table& type, void* out) {
    return type.tag_key.empty() ? read_wrapped_variant(r, type, out) : read_keyed_variant(r, type, out);
}

}  // namespace keepsake::detail
