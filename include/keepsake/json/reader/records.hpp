#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/kept_keys.hpp>
#include <keepsake/json/reader/free_form.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/reflect/record_fields.hpp>

// One loop reads every record, from a table. A type adds only the table and the addresses of its members.

namespace keepsake::detail {

struct field_reader {
    read_function read;
    field_flags flags;
};

struct record_table {
    name_table names;
    const field_reader* fields;
    bool has_required;
    /// False where a field that keeps its initialiser would be nonsense, as the key of an entry would.
    bool salvages_fields;
    /// The field, if any, by which a map is keyed. It is required, and is never salvaged.
    std::size_t key_field = no_index;

    [[nodiscard]] bool salvages(std::size_t field) const { return salvages_fields && field != key_field; }
};

/// One field during one read.
struct field_slot {
    void* member;
    token key = nullptr;
    /// Set by `find_written_keys`.
    bool has_written_key = false;
};

/// Takes the keys that no field has. A function pointer, so that only a program that keeps them gets the code.
struct key_sink {
    void* state;
    bool (*add)(void* state, token key, std::string_view name);
};

/// One object during one read.
struct open_record {
    const record_table& table;
    field_slot* slots;
    const key_sink* sink;
    token start;
    bool searched = false;
};

/// Notes which fields have their own name somewhere in the object, and stays.
KEEPSAKE_COLD inline void find_written_keys(reader& r, open_record& object) {
    const token at = std::exchange(r.at, object.start);
    const std::size_t depth = r.depth--;
    // A fault in the text ends the search, and is met again by the read.
    r.each_item('}', [&] {
        std::string_view name;
        if (!r.take_string(name) || !r.take(':')) return false;
        const std::size_t index = object.table.names.find_written(name);
        if (index != name_table::none) object.slots[index].has_written_key = true;
        return r.skip_value();
    });
    r.at = at;
    r.depth = depth;
    object.searched = true;
}

/// A key with an escape, an alias, one in another letter case, or an unknown one. A field's own name outranks the other
/// two wherever it stands. Leaves `index` at `none` if it has read the value too.
KEEPSAKE_NOINLINE inline bool read_unusual_key(reader& r, open_record& object, std::size_t& index) {
    const name_table& names = object.table.names;
    const token key = r.at;
    std::string_view name;
    if (!r.take_string(name) || !r.take(':')) return false;
    if (key == r.tag.key) return r.skip_value();
    if (object.start == r.tag.object && name == r.tag.name) {
        return r.fail(key, make_diagnostic(errc::duplicate_key, "the type key is given twice"));
    }
    index = names.find(name);
    const bool exact = index != name_table::none;
    if (exact && names.name(index) == name) return true;
    if (!exact) index = names.find_ignoring_case(name);
    if (index != name_table::none && (exact || object.slots[index].key == nullptr)) {
        if (!object.searched) {
            find_written_keys(r, object);
            parse_string(r.text_at(key), r.end(), r.scratch, name);
        }
        if (!object.slots[index].has_written_key) {
            if (!exact) r.warn_taken(key, errc::case_mismatch, name, names.name(index));
            return true;
        }
    }
    index = name_table::none;
    const key_sink* const sink = object.sink;
    return sink != nullptr ? sink->add(sink->state, key, name) : r.unknown_key(key) && r.skip_value();
}

/// Reading a second object over the first would mix their fields, so the first is noted, for a new try to skip.
KEEPSAKE_COLD inline bool repeat_field(reader& r, token earlier_key, token key) {
    if (r.peek(earlier_key + 2) == '{') r.superseded_found.push_back(earlier_key + 2);
    return r.repeated_key(key);
}

KEEPSAKE_NOINLINE inline bool check_required(reader& r, token start, const record_table& table,
                                             const field_slot* slots) {
    for (std::size_t i = 0; i < table.names.count; ++i) {
        if ((!table.fields[i].flags.required && i != table.key_field) || slots[i].key != nullptr) continue;
        diagnostic missing = make_diagnostic(
            errc::missing_field, concat({"the required key ", in_quotes(table.names.name(i)), " is missing"}));
        append_pointer_key(missing.path, table.names.name(i));
        if (!r.options.salvage || !table.salvages(i)) return r.fail(start, std::move(missing));
        r.notes.warn(*start, std::move(missing));
    }
    return true;
}

KEEPSAKE_NOINLINE inline bool read_fields(reader& r, const record_table& table, field_slot* slots,
                                          const key_sink* sink = nullptr) {
    if (r.peek() != '{') return r.mismatch("an object");
    open_record object{table, slots, sink, r.at};
    const std::size_t inside = r.depth + 1;
    key_order::place place = key_order::start(table.names);
    const auto read_field = [&] {
        const token key = r.at;
        if (r.peek() != '"') return false;
        // A name has no escape, so one that matches the raw bytes up to the next token is the key.
        const std::size_t span = key[1] - key[0];
        std::size_t index = name_table::none;
        if (r.peek(key + 1) == ':' && r.text_at(key + 1)[-1] == '"')
            index = r.order.find(table.names, place, {r.here() + 1, span - 2});
        if (index != name_table::none) [[likely]] {
            r.at += 2;
        } else {
            std::size_t found = name_table::none;
            if (!read_unusual_key(r, object, found)) return false;
            if (found == name_table::none) return true;
            index = found;
        }
        field_slot& slot = slots[index];
        if (slot.key != nullptr && !repeat_field(r, slot.key, key)) return false;
        slot.key = key;
        if (!r.superseded.empty() && std::binary_search(r.superseded.begin(), r.superseded.end(), r.at)) {
            return r.skip_value();
        }
        const field_reader& field = table.fields[index];
        if (field.flags.drop_unknown) r.dropping = r.at;
        return field.read(r, slot.member) || (table.salvages(index) && r.drop(key + 2, inside, false));
    };
    return r.each_item('}', read_field) && (!table.has_required || check_required(r, object.start, table, slots));
}

inline bool read_fields_keeping_rest(reader& r, const record_table& table, field_slot* slots, value::object& rest) {
    if (r.peek() != '{') return r.mismatch("an object");
    object_builder kept(r, rest);
    const key_sink sink{&kept, [](void* builder, token key, std::string_view name) {
                            return static_cast<object_builder*>(builder)->add(key, name);
                        }};
    return read_fields(r, table, slots, &sink) && kept.finish();
}

template <std::size_t Key = no_index, class T, std::size_t... I>
bool read_record(reader& r, T& out, std::index_sequence<I...> /*fields*/) {
    using fields = fields_of<T>;
    [[maybe_unused]] constexpr auto flags = fields::flags();
    static constexpr std::array<field_reader, sizeof...(I)> readers{{{&read_erased<field_model<T, I>>, flags[I]}...}};
    static constexpr record_table table{field_names<T>, readers.data(), ((Key != no_index) || ... || flags[I].required),
                                        true, Key};
    [[maybe_unused]] const auto members = fields::tie(out);
    std::array<field_slot, sizeof...(I)> slots{
        {{const_cast<void*>(static_cast<const void*>(std::addressof(fields::template get<I>(members))))}...}};
    if constexpr (fields::keeps_unknown_keys) {
        return read_fields_keeping_rest(r, table, slots.data(), kept_keys<T>(members));
    } else {
        return read_fields(r, table, slots.data());
    }
}

}  // namespace keepsake::detail
