#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/reader/containers.hpp>
#include <keepsake/detail/json/reader/records.hpp>
#include <keepsake/json/cursor.hpp>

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
    map_reader(reader& r, const read_table& type, void* map) : r_(r), type_(type), map_(map) {}

    bool run() {
        const char opener = r_.peek();
        if (opener != '[' && opener != '{') {
            return r_.null_or_mismatch("an object or a list of entries") &&
                   (type_.operations.clear(map_, r_.options), true);
        }
        if (opener == '{' && starts_parallel()) return read_parallel();
        type_.operations.clear(map_, r_.options);
        return opener == '[' ? r_.each_element([&] { return read_listed_entry(); }) : read_object();
    }

private:
    /// Adds the entry that `read(key, mapped)` fills.
    template <class Read> bool add(token where, Read read, bool key_in_value = false) {
        source_of entry(r_.options, [&](part_source& self, void* mapped, void* key) {
            const bool filled = read(key, mapped);
            self.fell_back = key_fell_back_;
            return filled;
        });
        entry.key_in_value = key_in_value;
        return r_.put(type_, map_, entry, where) && (!entry.repeated || r_.repeated_entry(*where, entry.fell_back));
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
        const token start = r_.at;
        std::size_t count = 0;
        const bool read = r_.each_item(']', [&] {
            return ++count == 1 ? read_key(key) : count == 2 ? read_mapped(mapped) : r_.skip_value();
        });
        return read && (count == 2 || r_.reject_length(*start, 2, count, " elements, a key and a value"));
    }

    /// Newtonsoft gives a dictionary an id and a type. In a map of strings they may as well be entries, unless the text
    /// shows whose it is.
    bool is_metadata(token key) {
        const bool is_id = r_.is_key(key, "$id");
        if (!r_.options.lenient || (!is_id && !r_.is_key(key, "$type")) || r_.peek(key + 2) != '"') return false;
        const read_table* mapped = &type_.part(1).unadapted();
        if (mapped->kind == shape::optional) mapped = &mapped->part(0).unadapted();
        const bool could_be_entry = type_.part(0).unadapted().kind == shape::string &&
                                    (is_textual(mapped->kind) || mapped->kind == shape::free_form) &&
                                    mapped->kind != shape::integer;
        const std::string_view text(r_.begin(), r_.size());
        if (!is_id) return !could_be_entry || text.substr(key[2]).starts_with("\"System.Collections.");
        return !could_be_entry ||
               (r_.depth > 1 && json_cursor(text.substr(text.find_first_of("{[") + 1)).next() == R"("$id")");
    }

    bool read_listed_entry() {
        if (r_.peek() == '[' && r_.options.lenient && !(type_.form == map_form::keyed && may_be_list(type_.part(1)))) {
            return add(r_.at, [&](void* key, void* mapped) { return read_entry_as_list(key, mapped); });
        }
        return add(
            r_.at,
            [&](void* key, void* mapped) {
                if (type_.form != map_form::keyed) {
                    return read_pair(
                        type_.form == map_form::entries ? *type_.names : layout_names<default_entries>,
                        [&](std::size_t field) { return field == 0 ? read_key(key) : read_mapped(mapped); });
                }
                const std::size_t before = r_.fallbacks;
                r_.keyed = {r_.at, type_.key_field};
                const bool read = read_mapped(mapped);
                const shape kind = type_.part(0).kind;
                key_fell_back_ = r_.fallbacks != before && kind != shape::integer && kind != shape::string;
                return read;
            },
            type_.form == map_form::keyed);
    }

    bool read_object() {
        const bool drop_unknown = r_.dropping == r_.at;
        const std::size_t inside = r_.depth + 1;
        const auto read_entry = [&](void* key, void* mapped) {
            const bool quoted_numbers = std::exchange(r_.quoted_numbers, true);
            r_.map_key = r_.at;
            const bool read = read_key(key);
            r_.quoted_numbers = quoted_numbers;
            return read && r_.take(':') && read_mapped(mapped);
        };
        return r_.each_item('}', [&] {
            const token key = r_.at;
            std::string_view name;
            const bool is_string = r_.peek() == '"';
            if ((!is_string && !r_.take_bare_key(name)) || r_.peek(key + 1) != ':') return false;
            r_.at = key;
            if (is_metadata(key)) return r_.take_key(name) && r_.skip_value();
            return add(key, read_entry) ||
                   ((!is_string || r_.string_at(key, name)) && r_.drop(key + 2, inside, drop_unknown));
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
        std::string_view first;
        if (r_.peek(r_.at + 1) != '"' || r_.peek(r_.at + 2) != ':' || r_.peek(r_.at + 3) != '[') return false;
        if (!r_.string_at(r_.at + 1, first) || !is_name(first)) return false;
        if (type_.form == map_form::parallel || !may_be_list(type_.part(1))) return true;
        const read_table& key = type_.part(0).unadapted();
        if (key.kind != shape::enumeration) return key.kind != shape::string;
        return std::ranges::none_of(key.enumerators->names.entries, is_name, &name_entry::text);
    }

    /// Walks the two lists in step, so that neither is built.
    KEEPSAKE_COLD bool read_parallel() {
        const token start = r_.at;
        const bool drop_unknown = r_.dropping == start;
        std::array<token, 2> next{};
        std::array<std::size_t, 2> count{};
        const auto find_list = [&](std::size_t list) {
            next[list] = r_.at + 1;
            return count_elements(r_, count[list]);
        };
        if (!read_pair(parallel_names(), find_list)) return false;
        if (count[0] != count[1]) return r_.reject_length(*start, count[0], count[1], " values, one for each key");
        type_.operations.clear(map_, r_.options);
        const token after = r_.at;
        const std::size_t inside = r_.depth + 2;
        const auto go_to = [&](token element) { return r_.at = element, r_.depth = inside, true; };
        const auto read_entry = [&](void* key, void* mapped) {
            return go_to(next[0]) && read_key(key) && go_to(next[1]) && read_mapped(mapped);
        };
        for (std::size_t i = 0; i < count[0]; ++i) {
            if (!add(next[0], read_entry) && !r_.drop(next[0], inside, drop_unknown)) return false;
            for (token& element : next) {
                // The lists have been validated, so this cannot fail.
                go_to(element);
                r_.skip_value();
                element = r_.at + 1;
            }
        }
        r_.at = after;
        r_.depth = inside - 2;
        return true;
    }

    reader& r_;
    const read_table& type_;
    void* map_;
    bool key_fell_back_ = false;
};

template <> KEEPSAKE_ONCE bool read_as<shape::map>(reader& r, const read_table& type, void* out) {
    return map_reader(r, type, out).run();
}

}  // namespace keepsake::detail
