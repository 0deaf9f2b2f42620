#pragma once

#include <cstddef>
#include <string_view>

#include <keepsake/detail/load/reader.hpp>
#include <keepsake/json/value.hpp>

// The shapes that hold values and declare no keys: optionals, lists, tuples, what an adapter stores, and `value`.

namespace keepsake::detail {

/// Reads the parts of one list or map, each by the fast path if it can be. A part on which that fails is not added, and
/// is read anew. Where it keeps failing, it is only tried now and then.
class part_reader {
public:
    part_reader(reader& r, const read_table& type)
        : r_(r), type_(type), credit_(type.kind >= shape::optional ? 2 : no_index) {}

    /// Calls `put()`, which calls `fill` on a blank part.
    template <class Put> KEEPSAKE_INLINE bool add(Put put) {
        const place start = r_.at;
        const findings::mark before = r_.notes.now();
        for (tried_ = direct::declined;; r_.at = start, r_.notes.go_back(before)) {
            const bool is_first_try = tried_ == direct::declined;
            if (put()) return true;
            if (!is_first_try || tried_ != direct::failed) return false;
        }
    }

    KEEPSAKE_INLINE bool fill(void* part) {
        if (credit_ != no_index && tried_ == direct::declined && (credit_ != 0 || ++passed_ % 16 == 0)) {
            tried_ = r_.read_direct(type_, part);
            credit_ = tried_ == direct::done ? 2 : credit_ - (credit_ != 0 ? 1 : 0);
            if (tried_ == direct::failed) return false;
        }
        return r_.unless_done(tried_, [&] { return r_.read(type_, part); });
    }

private:
    reader& r_;
    const read_table& type_;
    direct tried_ = direct::declined;
    /// How many more failures are borne. `no_index` for a type that has no fast path.
    std::size_t credit_;
    std::size_t passed_ = 0;
};

template <> KEEPSAKE_ONCE bool read_as<shape::optional>(reader& r, const read_table& type, void* out) {
    if (r.take_null()) return type.operations.clear(out, r.options), true;
    source_of content(r.options, [&](part_source&, void* part, void*) { return r.read(type.part(0), part); });
    return type.operations.put(out, content);
}

template <> KEEPSAKE_ONCE bool read_as<shape::adapted>(reader& r, const read_table& type, void* out) {
    const place start = r.at;
    source_of stored(r.options, [&](part_source& self, void* part, void*) {
        if (r.read(type.part(0), part)) return true;
        self.fell_back = type.has_fallback && r.falls_back(start);
        if (self.fell_back) r.at = start;
        return self.fell_back && r.skip_value();
    });
    result<void> said;
    stored.said = &said;
    const bool read = r.put(type, out, stored, start);
    return is_clean(said) ? read : r.absorb(start, said);
}

/// An array too. Under salvage a wrong length must leave the target alone, so it is checked first.
template <> KEEPSAKE_ONCE bool read_as<shape::tuple>(reader& r, const read_table& type, void* out) {
    if (r.peek() != token::list) return r.mismatch("a list");
    const place start = r.at;
    if (r.options.salvage && !type.any_length && !r.check_length(start, type, start.in->count_items(start)))
        return false;
    std::size_t count = 0;
    part_reader elements(r, type.part_count != 0 ? type.part(0) : type);
    given_fields* const given = type.is_tie ? r.about->given : nullptr;
    if (given != nullptr) given->fields.assign(type.part_count, {.given = true});
    source_of element(r.options, [&](part_source& self, void* part, void*) {
        if (given != nullptr)
            return r.with({.given = &given->fields[self.index]}, [&] { return r.read(type.part(self.index), part); });
        return type.kind == shape::tuple ? r.read(type.part(self.index), part) : elements.fill(part);
    });
    const bool drops_unknown = r.about->drops_unknown;
    const bool read = r.each_item([&](const items&) {
        const place item = r.at;
        element.index = count++;
        if (element.index >= type.length) return r.skip_value();
        return elements.add([&] { return type.operations.put(out, element); }) ||
               (!type.lacks_default && r.drop(item, drops_unknown));
    });
    return read && r.check_length(start, type, count);
}

template <> KEEPSAKE_ONCE bool read_as<shape::sequence>(reader& r, const read_table& type, void* out) {
    if (type.length != no_index) return read_as<shape::tuple>(r, type, out);
    if (r.peek() != token::list) return r.null_or_mismatch("a list") && (type.operations.clear(out, r.options), true);
    return r.unless_done(r.read_direct(type, out), [&] {
        type.operations.clear(out, r.options);
        if (type.operations.reserve != nullptr) type.operations.reserve(out, r.at.in->count_items(r.at));
        part_reader elements(r, type.part(0));
        source_of element(r.options, [&](part_source&, void* part, void*) { return elements.fill(part); });
        return r.each_element([&] { return elements.add([&] { return r.put(type, out, element, place(r.at)); }); });
    });
}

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
