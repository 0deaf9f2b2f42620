#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <keepsake/detail/load/records.hpp>

// A map is read in any form. A form that the field does not declare has the default names.

namespace keepsake::detail {

inline bool may_be_list(const read_table& type) {
    const read_table& plain = type.unadapted();
    if (plain.kind == shape::optional) return may_be_list(plain.part(0));
    return plain.kind == shape::sequence || plain.kind == shape::tuple || plain.kind == shape::map ||
           plain.kind == shape::bytes || plain.kind == shape::free_form;
}

class map_reader {
public:
    map_reader(reader& r, const read_table& type, void* map)
        : r_(r), type_(type), map_(map), values_(r, type.part(1)) {}

    /// The reader is at a list or an object.
    bool run() {
        const bool is_list = r_.peek() == token::list;
        if (!is_list && starts_parallel()) return read_parallel();
        return r_.unless_done(r_.read_direct(type_, map_), [&] {
            type_.operations.clear(map_, r_.options);
            return is_list ? r_.each_element([&] { return read_listed_entry(); }) : read_object();
        });
    }

private:
    /// Adds the entry that `read(key, mapped)` fills.
    template <class Read> bool add(const place& where, Read read, bool key_in_value = false) {
        source_of entry(r_.options, [&](part_source& self, void* mapped, void* key) {
            const bool filled = read(key, mapped);
            self.fell_back = key_fell_back_;
            return filled;
        });
        entry.key_in_value = key_in_value;
        return r_.put(type_, map_, entry, where) && (!entry.repeated || r_.repeated_entry(where, entry.fell_back));
    }

    bool read_key(void* key) {
        const std::size_t before = r_.fallbacks;
        const bool read = r_.read(type_.part(0), key);
        key_fell_back_ = r_.fallbacks != before;
        return read;
    }

    bool read_mapped(void* mapped) { return r_.read(type_.part(1), mapped); }

    /// The two required fields of an entry, or of parallel lists.
    template <class Read> bool read_pair(const name_table& names, Read read) {
        static constexpr std::array<field_flags, 2> flags{{{.required = true}, {.required = true}}};
        const field_rules rules{names, flags.data(), false};
        return field_matcher(r_, rules, nullptr).run(true, read);
    }

    /// `[key, value]`, as nlohmann/json writes an entry.
    bool read_entry_as_list(void* key, void* mapped) {
        const place start = r_.at;
        std::size_t count = 0;
        const bool read = r_.each_item([&](const items&) {
            return ++count == 1 ? read_key(key) : count == 2 ? read_mapped(mapped) : r_.skip_value();
        });
        return read && (count == 2 || r_.reject_length(start, 2, count, " elements, a key and a value"));
    }

    /// Newtonsoft gives a dictionary an id and a type. In a map of strings they may as well be entries, unless the text
    /// shows whose it is.
    bool is_metadata(const place& key) {
        const bool is_id = is_key(key, "$id");
        std::string_view text;
        if ((!is_id && !is_key(key, "$type")) || r_.text_at(r_.at, text) != token::string) return false;
        const read_table* mapped = &type_.part(1).unadapted();
        if (mapped->kind == shape::optional) mapped = &mapped->part(0).unadapted();
        const bool could_be_entry = type_.part(0).unadapted().kind == shape::string &&
                                    (is_textual(mapped->kind) || mapped->kind == shape::free_form) &&
                                    mapped->kind != shape::integer;
        member_place first;
        return !could_be_entry || (is_id ? r_.depth > 1 && first_member(r_.root, first) && is_key(first.key, "$id")
                                         : text.starts_with("System.Collections."));
    }

    bool read_listed_entry() {
        const place start = r_.at;
        const bool is_keyed = type_.form == map_form::keyed;
        if (r_.peek() == token::list && r_.options.lenient && !(is_keyed && may_be_list(type_.part(1))))
            return add(start, [&](void* key, void* mapped) { return read_entry_as_list(key, mapped); });
        const auto read_entry = [&](void* key, void* mapped) {
            if (!is_keyed) {
                return read_pair(type_.form == map_form::entries ? *type_.names : layout_names<default_entries>,
                                 [&](std::size_t field) { return field == 0 ? read_key(key) : read_mapped(mapped); });
            }
            const std::size_t before = r_.fallbacks;
            const bool read = r_.with({.key_field = type_.key_field}, [&] { return read_mapped(mapped); });
            const shape kind = type_.part(0).kind;
            key_fell_back_ = r_.fallbacks != before && kind != shape::integer && kind != shape::string;
            return read;
        };
        return add(start, read_entry, is_keyed);
    }

    bool read_object() {
        static constexpr surroundings as_key{.is_key = true};
        const bool drops_unknown = r_.about->drops_unknown;
        return r_.each_item([&](const items& all) {
            if (r_.options.lenient && is_metadata(all.key)) return r_.skip_value();
            const place start = r_.at;
            const auto read_entry = [&](void* key, void* mapped) {
                r_.at = all.key;
                return r_.with(as_key, [&] { return read_key(key); }) && (r_.at = start, values_.fill(mapped));
            };
            std::string_view name;
            return values_.add([&] { return add(all.key, read_entry); }) ||
                   (r_.text_at(all.key, name) != token::fault && r_.drop(start, drops_unknown));
        });
    }

    [[nodiscard]] const name_table& parallel_names() const {
        return type_.form == map_form::parallel ? *type_.names : layout_names<default_parallel>;
    }

    /// `{"keys":[...],...}` does not mean parallel lists where "keys" could be an ordinary key whose value is a list,
    /// or such a map would not read back. There the field has to declare `parallel_lists`.
    bool starts_parallel() {
        const name_table& names = parallel_names();
        const auto is_name = [&](std::string_view text) {
            return equal_ignoring_case(text, names.name(0)) || equal_ignoring_case(text, names.name(1));
        };
        member_place first;
        std::string_view name;
        if (!first_member(r_.at, first) || peek(first.value) != token::list) return false;
        if (r_.text_at(first.key, name) != token::string || !is_name(name)) return false;
        if (type_.form == map_form::parallel || !may_be_list(type_.part(1))) return true;
        const read_table& key = type_.part(0).unadapted();
        if (key.kind != shape::enumeration) return key.kind != shape::string;
        return std::ranges::none_of(key.enumerators->names.entries, is_name, &name_entry::text);
    }

    /// Walks the two lists in step, so that neither is built.
    KEEPSAKE_COLD bool read_parallel() {
        const place start = r_.at;
        const bool drops_unknown = r_.about->drops_unknown;
        std::array<place, 2> lists;
        const auto find_list = [&](std::size_t side) {
            lists[side] = r_.at;
            return r_.peek() == token::list ? r_.skip_value() : r_.mismatch("a list");
        };
        if (!read_pair(parallel_names(), find_list)) return false;
        const auto length = [&](std::size_t side) { return lists[side].in->count_items(lists[side]); };
        if (length(0) != length(1)) return r_.reject_length(start, length(0), length(1), " values, one for each key");
        type_.operations.clear(map_, r_.options);
        const place after = std::exchange(r_.at, lists[0]);
        items values(lists[1]);
        place value = lists[1];
        ++r_.depth;
        const bool read = r_.each_item([&](const items&) {
            const place key_start = r_.at;
            const auto read_entry = [&](void* key, void* mapped) {
                return read_key(key) && (r_.at = value, read_mapped(mapped));
            };
            if (next(values, value) != advance::item) return false;
            if (!add(key_start, read_entry) && !r_.drop(key_start, drops_unknown)) return false;
            return leap(value) && leap(r_.at = key_start);
        });
        --r_.depth;
        r_.at = after;
        return read;
    }

    reader& r_;
    const read_table& type_;
    void* map_;
    part_reader values_;
    bool key_fell_back_ = false;
};

template <> KEEPSAKE_ONCE bool read_as<shape::map>(reader& r, const read_table& type, void* out) {
    if (r.peek() >= token::list) return map_reader(r, type, out).run();
    return r.null_or_mismatch("an object or a list of entries") && (type.operations.clear(out, r.options), true);
}

}  // namespace keepsake::detail
