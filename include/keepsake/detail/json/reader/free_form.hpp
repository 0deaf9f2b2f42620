#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/reader/reader.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// Reads the value that the reader is at. The last of a repeated key counts, for its place in the order too.
inline bool read_member(reader& r, value::object& out, token key, std::string_view name) {
    const std::size_t size = out.size();
    value& member = out[name];
    if (out.size() != size) return read_free_form(r, member);
    const std::string repeated(name);
    return r.repeated_key(*key) && out.erase(repeated) && read_free_form(r, out[repeated]);
}

inline bool read_members(reader& r, value::object& out) {
    const token start = r.at;
    out.clear();
    return r.each_item('}', [&] {
        const token key = r.at;
        std::string_view name;
        if (!r.take_key(name)) return false;
        // Such rows are kept apart, by the references to them.
        if (r.links != nullptr && name == "$rows" && r.is_inline_row(start)) return r.skip_value();
        return read_member(r, out, key, name);
    });
}

KEEPSAKE_ONCE bool read_free_form(reader& r, value::object& out) {
    if (r.peek() != '{') return r.mismatch("an object");
    return r.links != nullptr ? r.links->read_kept(out) : read_members(r, out);
}

KEEPSAKE_ONCE bool read_free_form(reader& r, value& out) {
    std::string_view text;
    bool flag = false;
    if (r.peek() == '{') return read_free_form(r, *(out = value::object()).as_object());
    if (r.peek() == '[') {
        value::array& elements = *(out = value::array()).as_array();
        return r.each_item(']', [&] { return read_free_form(r, elements.emplace_back()); });
    }
    if (r.take_string(text)) {
        out = text;
    } else if (r.take_bare_number(text)) {
        out = value(number_text{std::string(text)});
    } else if (r.take_until(parse_boolean(r.here(), r.end(), flag))) {
        out = flag;
    } else if (r.take_null()) {
        out = nullptr;
    } else {
        return false;
    }
    return true;
}

}  // namespace keepsake::detail
