#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/map_forms.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/json/reader/records.hpp>
#include <keepsake/json/reader/sequences.hpp>
#include <keepsake/json/text/fused_key.hpp>

namespace keepsake::detail {

template <class Key> struct entry_key {
    typename Key::type value = blank<typename Key::type>();
    bool fell_back = false;

    static bool read(reader& r, void* key) {
        auto& self = *static_cast<entry_key*>(key);
        const std::size_t fallbacks = r.fallbacks;
        const bool read = read_erased<Key>(r, static_cast<void*>(std::addressof(self.value)));
        self.fell_back = r.fallbacks != fallbacks;
        return read;
    }
};

/// Reads a key and a value into the map, through `read(entry_key&, mapped&)`.
template <class Model, class Read> bool read_entry(reader& r, token where, typename Model::type& map, Read read) {
    entry_key<typename Model::key> key;
    blank_holder<typename Model::mapped::type> mapped;
    if (!read(key, *mapped)) return false;
    if (unique_keys<typename Model::type> && key.fell_back && map.find(key.value) != map.end()) {
        r.warn(where, errc::dropped_value, "the map already has the fallback of this key; it was left out");
        return true;
    }
    return add_entry(map, std::move(key.value), std::move(*mapped)) || r.repeated_key(where);
}

/// The two required fields of an entry, or of parallel lists.
template <class Layout, read_function First, read_function Second>
bool read_pair(reader& r, void* first, void* second) {
    static constexpr std::array<field_reader, 2> readers{{{First, {.required = true}}, {Second, {.required = true}}}};
    static constexpr record_table table{layout_names<Layout>, readers.data(), true, false};
    std::array<field_slot, 2> slots{{{first}, {second}}};
    return read_fields(r, table, slots.data());
}

template <class Model> bool read_keyed(reader& r, typename Model::mapped::type& out) {
    if constexpr (Model::mapped::kind == shape::record) {
        return read_record<keying_field<Model>>(r, out, field_indices<typename Model::mapped::type>{});
    } else {
        return read_erased<typename Model::mapped>(r, static_cast<void*>(std::addressof(out)));
    }
}

template <class Model> bool read_listed_entry(reader& r, void* map) {
    return read_entry<Model>(r, r.at, *static_cast<typename Model::type*>(map), [&](auto& key, auto& mapped) {
        if constexpr (Model::layout::form == map_form::keyed) {
            const std::size_t fallbacks = r.fallbacks;
            if (!read_keyed<Model>(r, mapped)) return false;
            key = {mapped.*Model::layout::key_member,
                   r.fallbacks != fallbacks && Model::key::kind != shape::integer && Model::key::kind != shape::string};
            return true;
        } else {
            return read_pair<entry_layout<Model>, &entry_key<typename Model::key>::read,
                             &read_erased<typename Model::mapped>>(r, &key, static_cast<void*>(std::addressof(mapped)));
        }
    });
}

template <class Model> bool read_object_entry(reader& r, void* map) {
    return read_entry<Model>(r, r.at, *static_cast<typename Model::type*>(map), [&](auto& key, auto& mapped) {
        const bool quoted_numbers = std::exchange(r.quoted_numbers, true);
        const bool read = entry_key<typename Model::key>::read(r, &key);
        r.quoted_numbers = quoted_numbers;
        return read && r.take(':') &&
               read_erased<typename Model::mapped>(r, static_cast<void*>(std::addressof(mapped)));
    });
}

KEEPSAKE_NOINLINE inline bool read_object_entries(reader& r, void* map, read_function add) {
    const bool drop_unknown = r.dropping == r.at;
    const std::size_t inside = r.depth + 1;
    return r.each_item('}', [&] {
        const token key = r.at;
        if (r.peek() != '"' || r.peek(key + 1) != ':') return false;
        if (add(r, map)) return true;
        std::string_view name;
        const bool valid_key = parse_string(r.text_at(key), r.end(), r.scratch, name) != nullptr;
        return valid_key && r.drop(key + 2, inside, drop_unknown);
    });
}

/// One of two parallel lists: its next element, and how many it has.
struct list_cursor {
    token at = nullptr;
    std::size_t count = 0;

    static bool find(reader& r, void* cursor) {
        static_cast<list_cursor*>(cursor)->at = r.at + 1;
        return count_elements(r, static_cast<list_cursor*>(cursor)->count);
    }

    /// The list has been validated, so this cannot fail.
    void skip_element(reader& r, std::size_t depth) {
        r.at = at;
        r.depth = depth;
        r.skip_value();
        at = r.at + 1;
    }
};

inline bool starts_parallel(reader& r, const name_table& names) {
    std::string_view first;
    return r.peek(r.at + 1) == '"' && r.peek(r.at + 2) == ':' && r.peek(r.at + 3) == '[' &&
           parse_string(r.text_at(r.at + 1), r.end(), r.scratch, first) != nullptr &&
           (equal_ignoring_case(first, names.name(0)) || equal_ignoring_case(first, names.name(1)));
}

/// Walks the two lists in step, so that neither is built.
template <class Model> bool read_parallel(reader& r, typename Model::type& map) {
    const token start = r.at;
    const bool drop_unknown = r.dropping == start;
    list_cursor keys;
    list_cursor values;
    if (!read_pair<parallel_layout<Model>, &list_cursor::find, &list_cursor::find>(r, &keys, &values)) return false;
    if (keys.count != values.count)
        return reject_length(r, start, keys.count, values.count, " values, one for each key");
    make_empty(map, r.options);
    const token after = r.at;
    const std::size_t outside = r.depth;
    for (std::size_t i = 0; i < keys.count; ++i) {
        r.at = keys.at;
        r.depth = outside + 2;
        const bool read = read_entry<Model>(r, keys.at, map, [&](auto& key, auto& mapped) {
            if (!entry_key<typename Model::key>::read(r, &key)) return false;
            r.at = values.at;
            return read_erased<typename Model::mapped>(r, static_cast<void*>(std::addressof(mapped)));
        });
        if (!read && !r.drop(keys.at, outside + 2, drop_unknown)) return false;
        keys.skip_element(r, outside + 2);
        values.skip_element(r, outside + 2);
    }
    r.at = after;
    r.depth = outside;
    return true;
}

template <class Model> bool read_map(reader& r, typename Model::type& map) {
    const char opener = r.peek();
    if (opener != '[' && opener != '{') return r.mismatch("an object or a list of entries");
    if constexpr (recognises_parallel<Model>()) {
        if (opener == '{' && starts_parallel(r, layout_names<parallel_layout<Model>>))
            return read_parallel<Model>(r, map);
    }
    make_empty(map, r.options);
    if (opener == '[') return read_elements(r, std::addressof(map), &read_listed_entry<Model>);
    return read_object_entries(r, std::addressof(map), &read_object_entry<Model>);
}

}  // namespace keepsake::detail
