#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/schema.hpp>
#include <keepsake/detail/table/alternatives.hpp>

// Makes the schema that stands before the data: of a type, or of parts of other schemas.

namespace keepsake::detail::bin {

/// A type of the game's, as data holds it.
struct stored_type {
    const facts_table* table = nullptr;
    /// For the class of `.otherwise`: the field that holds its object, which is stored as kept keys instead.
    std::size_t holder = no_index;

    auto operator<=>(const stored_type&) const = default;
};

/// One type, as a schema would define it.
struct definition {
    form kind{};
    std::uint64_t detail = 0;
    std::string_view label{};
    struct item {
        std::string_view name;
        std::uint64_t number = 0;
        /// If it has a table, its number is yet to be found.
        stored_type type{};
    };
    std::vector<item> items{};
};

inline form integer_form(std::size_t size, std::int64_t min) {
    return static_cast<form>(static_cast<int>(min < 0 ? form::i8 : form::u8) + std::countr_zero(size));
}

inline std::uint64_t map_detail(const type_facts& map) {
    if (map.form == map_form::parallel) return map_parallel;
    return map.form == map_form::automatic && map.unique ? map_object : map_entries;
}

inline definition define(stored_type stored, const context& with = {}) {
    const facts_table& type = *stored.table;
    const auto with_parts = [&](form kind, std::uint64_t detail = 0) {
        definition made{kind, detail, type.tag_key};
        made.items.reserve(type.part_count);
        for (std::size_t i = 0; i != type.part_count; ++i) {
            if (i == type.other) {
                const stored_type kept{type.other_field != no_index ? &type.part(i) : nullptr, type.other_field};
                made.items.push_back({"", static_cast<std::uint64_t>(form::json), kept});
            } else if (i != stored.holder) {
                made.items.push_back({type.names != nullptr ? type.names->name(i) : "", 0, {&type.part(i)}});
            }
        }
        return made;
    };
    switch (type.kind) {
        case shape::boolean: return {form::boolean};
        case shape::character: return {form::character};
        case shape::integer: return {integer_form(type.size, type.range.min)};
        case shape::floating: return {type.size == 4 ? form::f32 : form::f64};
        case shape::string: return {form::string};
        case shape::bytes: return {form::bytes};
        case shape::enumeration: {
            const enum_table& table = *type.enumerators;
            definition made{form::enumeration, static_cast<std::uint64_t>(integer_form(type.size, table.min)) +
                                                   (table.settings.flags ? enum_flags : 0) +
                                                   (table.settings.as_numbers ? enum_as_numbers : 0)};
            for (std::size_t i = 0; i != table.values.size(); ++i)
                made.items.push_back({table.names.name(i), table.values[i]});
            return made;
        }
        case shape::optional: return with_parts(form::optional);
        case shape::sequence:
            return type.length == no_index ? with_parts(form::list) : with_parts(form::array, type.length);
        case shape::tuple: return with_parts(form::tuple);
        case shape::map:
            if (type.form == map_form::keyed) return {form::list, 0, {}, {{"", 0, {&type.part(1)}}}};
            return with_parts(form::map, map_detail(type));
        case shape::record:
            return with_parts(form::record,
                              (type.keeps_unknown_keys || stored.holder != no_index ? record_keeps_keys : 0) +
                                  (type.has_identity ? record_has_id : 0));
        case shape::variant: {
            definition made = with_parts(form::variant);
            const alternatives all(type, with);
            for (std::size_t i = type.part_count; i != all.count(); ++i)
                made.items.push_back({all.names().name(i), 0, {&all[i]}});
            return made;
        }
        case shape::adapted: return define({&type.part(0)}, with);
        case shape::reference:
            if (type.part_count == 0) return {form::pointer};
            return {form::pointer, 0, {}, {{"", 0, {&type.part(0).part(0)}}}};
        case shape::invalid:
        case shape::free_form: break;
    }
    return {form::json};
}

inline void append_count(std::string& out, std::uint64_t count) {
    char bytes[longest_count];
    out.append(bytes, put_count(bytes, count));
}

inline void append_run(std::string& out, std::string_view run) {
    append_count(out, run.size());
    out += run;
}

inline std::string header_around(std::string_view schema_bytes) {
    std::string header = std::string(magic) + version;
    append_run(header, schema_bytes);
    return header;
}

/// The number of an item that has a table is an index into `numbers`.
inline void append_definition(std::string& out, const definition& made, std::span<const std::size_t> numbers = {}) {
    out += static_cast<char>(made.kind);
    append_count(out, made.detail);
    append_run(out, made.label);
    append_count(out, made.items.size());
    for (const definition::item& item : made.items) {
        append_run(out, item.name);
        append_count(out, item.type.table != nullptr ? numbers[static_cast<std::size_t>(item.number)] : item.number);
    }
}

/// Types that are defined alike share one definition, so the bytes do not depend on which of them C++ tells apart.
class schema_builder {
public:
    schema_builder(stored_type root, const context& with) {
        add(root, with);
        // All start in one group, and groups split until their members are spelled alike.
        for (std::size_t groups = 0, before = no_index; groups != before;) before = std::exchange(groups, split());
        numbers_.assign(built_in + types_.size(), no_index);
        put_in_order(0);
        for (std::size_t& group : groups_) group = group < built_in ? group : numbers_[group];
        append_count(bytes, groups_[0]);
        for (const std::size_t type : order_) append_definition(bytes, types_[type], groups_);
    }

    std::string bytes;

private:
    std::size_t add(stored_type type, const context& with) {
        const auto [known, is_new] = indices_.try_emplace(type, types_.size());
        if (!is_new) return known->second;
        definition made = define(type, with);
        groups_.push_back((std::min)(static_cast<std::size_t>(made.kind), built_in));
        types_.emplace_back();
        for (definition::item& item : made.items) {
            if (item.type.table != nullptr) item.number = add(item.type, with);
        }
        types_[known->second] = std::move(made);
        return known->second;
    }

    /// Returns how many groups there are now.
    std::size_t split() {
        std::vector<std::size_t> ends(types_.size() + 1);
        std::vector<std::size_t> sorted;
        sorted.reserve(types_.size());
        spellings_.clear();
        for (std::size_t type = 0; type != types_.size(); ++type) {
            if (groups_[type] >= built_in) append_definition(spellings_, types_[type], groups_), sorted.push_back(type);
            ends[type + 1] = spellings_.size();
        }
        const auto spelling = [&](std::size_t type) {
            return std::string_view(spellings_).substr(ends[type], ends[type + 1] - ends[type]);
        };
        std::sort(sorted.begin(), sorted.end(),
                  [&](std::size_t a, std::size_t b) { return spelling(a) < spelling(b); });
        std::size_t count = 0;
        for (std::size_t i = 0; i != sorted.size(); ++i) {
            if (i == 0 || spelling(sorted[i]) != spelling(sorted[i - 1])) ++count;
            groups_[sorted[i]] = built_in + count - 1;
        }
        return count;
    }

    /// Parts come before the whole, unless they hold it.
    void put_in_order(std::size_t type) {
        const std::size_t group = groups_[type];
        if (group < built_in || numbers_[group] != no_index) return;
        numbers_[group] = 0;
        for (const definition::item& item : types_[type].items) {
            if (item.type.table != nullptr) put_in_order(static_cast<std::size_t>(item.number));
        }
        numbers_[group] = built_in + order_.size();
        order_.push_back(type);
    }

    std::map<stored_type, std::size_t> indices_;
    /// These two go by a type's index.
    std::vector<definition> types_;
    std::vector<std::size_t> groups_;
    /// By group.
    std::vector<std::size_t> numbers_;
    std::vector<std::size_t> order_;
    std::string spellings_;
};

KEEPSAKE_COLD KEEPSAKE_ONCE std::string make_header(const facts_table& root, const context& with) {
    return header_around(schema_builder({&root}, with).bytes);
}

/// A schema that is put together at run time.
class composed_schema {
public:
    /// Each gives the number of the type that it has added.
    std::size_t add(const definition& made) { return append_definition(definitions_, made), next_++; }

    /// Copies a type of another schema and all that it leads to, in their order.
    std::size_t add(const body& from, const node& root) {
        std::map<std::uint64_t, std::size_t> numbers;
        for (std::vector<std::uint64_t> open{from.number_of(root)}; !open.empty();) {
            const std::uint64_t number = open.back();
            open.pop_back();
            const node& type = from.type(static_cast<std::size_t>(number));
            if (number >= built_in && numbers.emplace(number, 0).second && type.kind != form::enumeration)
                open.insert(open.end(), type.numbers.begin(), type.numbers.end());
        }
        for (auto& [old, number] : numbers) number = next_++;
        const auto renumbered = [&](std::uint64_t old) { return old < built_in ? old : numbers.find(old)->second; };
        for (const auto& [old, number] : numbers) {
            const node& type = from.type(static_cast<std::size_t>(old));
            definition copy{type.kind, type.detail, type.label};
            for (std::size_t i = 0; i != type.count(); ++i) {
                copy.items.push_back({type.names[i].text,
                                      type.kind == form::enumeration ? type.numbers[i] : renumbered(type.numbers[i])});
            }
            append_definition(definitions_, copy);
        }
        return static_cast<std::size_t>(renumbered(from.number_of(root)));
    }

    [[nodiscard]] std::string header(std::size_t root) const {
        std::string schema;
        append_count(schema, root);
        return header_around(schema + definitions_);
    }

private:
    std::string definitions_;
    std::size_t next_ = built_in;
};

}  // namespace keepsake::detail::bin
