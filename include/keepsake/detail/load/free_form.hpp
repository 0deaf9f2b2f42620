#pragma once

#include <string_view>

#include <keepsake/detail/load/reader.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// Reads the value that the reader is at, as the member `name`. Of a repeated key, the last wins.
inline bool read_member(reader& r, value::object& out, const place& key, std::string_view name) {
    bool is_repeated = false;
    value& member = add_last(out, name, is_repeated);
    return (!is_repeated || r.repeated_key(key)) && read_free_form(r, member);
}

inline bool read_members(reader& r, value::object& out) {
    const place start = r.at;
    out.clear();
    return r.each_item([&](const items& all) {
        std::string_view name;
        if (r.text_at(all.key, name) == token::fault) return false;
        // Such rows are kept apart, by the references to them.
        if (r.links != nullptr && name == "$rows" && is_inline_row(start)) return r.skip_value();
        return read_member(r, out, all.key, name);
    });
}

KEEPSAKE_ONCE bool read_free_form(reader& r, value::object& out) {
    if (r.peek() != token::object) return r.mismatch("an object");
    return r.links != nullptr ? r.links->read_kept(out) : read_members(r, out);
}

KEEPSAKE_ONCE bool read_free_form(reader& r, value& out) {
    std::string_view text;
    const token kind = r.take(r.at, text);
    if (kind == token::object) return read_free_form(r, *(out = value::object()).as_object());
    if (kind != token::list) return set_scalar(out, kind, text);
    value::array& elements = *(out = value::array()).as_array();
    return r.each_item([&](const items&) { return read_free_form(r, elements.emplace_back()); });
}

}  // namespace keepsake::detail
