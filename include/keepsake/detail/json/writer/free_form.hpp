#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <keepsake/detail/identity/link_writing.hpp>
#include <keepsake/detail/json/writer/scalars.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// Goes on with an object that is open, after its brace or a comma, and closes it. `leaves_out` may be null.
char* write_members(writer& w, char* p, const value::object& members, bool (*leaves_out)(std::string_view key),
                    std::size_t depth);

char* write_free_form(writer& w, char* p, const value& json, std::size_t depth);
char* write_free_form(writer& w, char* p, const value::object& members, std::size_t depth);

/// The unknown keys that a record kept. `opener` goes in front of the first, and becomes a comma. `tag_key` is
/// that of the variant whose object this is, or empty.
char* write_kept_keys(writer& w, char* p, const value::object& kept, const name_table& fields, std::string_view tag_key,
                      char& opener, std::size_t depth);

#if defined(KEEPSAKE_BODIES)

/// Null if the object is to be written as it is.
inline const kept_link* link_in(const writer& w, const value::object& members) {
    const kept_link* const link = w.links != nullptr && !w.is_trial ? link_of(members) : nullptr;
    return link != nullptr && link->kind != kept_link::role::text ? link : nullptr;
}

/// `"key":value` after `opener`, if any, in an object that stands inside `depth` others. A kept id gives way to a new
/// one, or to nothing at all.
inline char* write_member(writer& w, char* p, const value::object& members, const value::member& member, char& opener,
                          std::size_t depth) {
    const kept_link* const link = member.key == "$id" ? link_in(w, members) : nullptr;
    const std::uint64_t id = link != nullptr ? w.links->new_id(*link) : 0;
    if (link != nullptr && id == 0) return p;
    p = w.room(p);
    if (const char before = std::exchange(opener, ',')) *p++ = before;
    p = put(write_string(w, p, member.key), ":");
    return link != nullptr ? write_string(w, p, std::to_string(id)) : write_free_form(w, p, member.value, depth + 1);
}

KEEPSAKE_ONCE char* write_members(writer& w, char* p, const value::object& members,
                                  bool (*leaves_out)(std::string_view key), std::size_t depth) {
    char opener = '\0';
    for (const value::member& member : members) {
        if (leaves_out == nullptr || !leaves_out(member.key)) p = write_member(w, p, members, member, opener, depth);
    }
    p = w.room(p);
    return w.failed() ? p : close_items(w, p, opener == '\0' && p[-1] == ',', '}');
}

KEEPSAKE_ONCE char* write_free_form(writer& w, char* p, const value::object& members, std::size_t depth) {
    if (const kept_link* const link = link_in(w, members)) return w.links->write_kept(w, p, members, *link, depth);
    return w.may_open(p, depth) ? write_members(w, put(p, "{"), members, nullptr, depth) : p;
}

KEEPSAKE_ONCE char* write_free_form(writer& w, char* p, const value& json, std::size_t depth) {
    if (const value::object* members = json.as_object()) return write_free_form(w, p, *members, depth);
    if (const std::string* text = json.as_string()) return write_string(w, p, *text);
    if (json.type() == value::kind::array) {
        const value::array& elements = *json.as_array();
        if (!w.may_open(p, depth)) return p;
        *p++ = '[';
        for (const value& element : elements) p = put(w.room(write_free_form(w, w.room(p), element, depth + 1)), ",");
        return close_items(w, p, !elements.empty(), ']');
    }
    if (const std::string_view number = json.number_text(); !number.empty()) {
        return is_digit(number.back()) ? w.append(p, number) : write_non_finite(w, p, number);
    }
    return json.is_null() ? put(p, "null") : write_boolean(p, json.get<bool>() == true);
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* write_kept_keys(writer& w, char* p, const value::object& kept,
                                                      const name_table& fields, std::string_view tag_key, char& opener,
                                                      std::size_t depth) {
    for (const value::member& member : kept) {
        const bool is_tag = !tag_key.empty() && member.key == tag_key;
        // The object was read outside its variant, and the tag that it has now takes the place of the old one.
        if (is_tag && member.value.as_string() != nullptr) continue;
        // An alias yields to its field's own key, and so is kept again by the next load.
        const std::size_t field = fields.find(member.key);
        if (is_tag || (field != name_table::none && fields.name(field) == member.key)) {
            w.fail(p, errc::duplicate_key,
                   concat({"the kept key ", in_quotes(member.key), " cannot be saved, as ",
                           is_tag ? "the variant's tag" : "a field", " has that name; erase or rename it"}));
        }
        p = write_member(w, p, kept, member, opener, depth);
    }
    return p;
}

#endif

}  // namespace keepsake::detail
