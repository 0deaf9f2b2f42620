#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/layout.hpp>

// The schema that stands before the data: made from a type, and read back from bytes.

namespace keepsake::detail::bin {

inline constexpr char version = 1;

/// The first `built_in` are types in themselves, and have these numbers. A schema defines types of the other forms.
enum class form : std::uint8_t {
    // clang-format off
    boolean, character, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, string, bytes, json,
    enumeration = 16, optional, list, array, tuple, map, record, variant
    // clang-format on
};
inline constexpr std::size_t built_in = 15;

constexpr bool is_integer(form kind) { return kind >= form::u8 && kind <= form::i64; }
constexpr bool is_signed(form kind) { return kind >= form::i8 && kind <= form::i64; }

/// The detail of an enum is the number of its integer type, plus these.
inline constexpr std::uint64_t enum_base = 15, enum_flags = 16, enum_as_numbers = 32;
/// The details of a map.
inline constexpr std::uint64_t map_object = 0, map_entries = 1, map_parallel = 2;

/// One type of a game, as a schema would define it.
struct definition {
    form kind{};
    std::uint64_t detail = 0;
    std::string_view label{};
    struct item {
        std::string_view name;
        /// Null for an enumerator, and for an alternative that is JSON. `number` then stands in the schema.
        const layout_table* type;
        std::uint64_t number = 0;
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

inline definition define(const layout_table& type, bool has_pointers) {
    if (has_pointers && type.operations.holds_ids && !type.operations.is_split) return {form::json};
    const auto with_parts = [&](form kind, std::uint64_t detail = 0) {
        definition made{kind, detail, type.tag_key};
        for (std::size_t i = 0; i != type.part_count; ++i) {
            made.items.push_back({type.names != nullptr ? type.names->name(i) : "", &type.part(i)});
            if (i == type.other) made.items.back() = {"", nullptr, static_cast<std::uint64_t>(form::json)};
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
                made.items.push_back({table.names.name(i), nullptr, table.values[i]});
            return made;
        }
        case shape::optional: return with_parts(form::optional);
        case shape::sequence:
            return type.length == no_index ? with_parts(form::list) : with_parts(form::array, type.length);
        case shape::tuple: return with_parts(form::tuple);
        case shape::map:
            if (type.form == map_form::keyed) return {form::list, 0, {}, {{"", &type.part(1)}}};
            return with_parts(form::map, map_detail(type));
        case shape::record: return with_parts(form::record, type.keeps_unknown_keys ? 1 : 0);
        case shape::variant: return with_parts(form::variant);
        case shape::adapted: return define(type.part(0), has_pointers);
        case shape::invalid:
        case shape::reference:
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

/// Types that are defined alike share one definition, so the bytes do not depend on which of them C++ tells apart.
class schema_builder {
public:
    schema_builder(const layout_table& root, bool has_pointers) : has_pointers_(has_pointers) {
        add(root);
        // All start in one group, and groups split until their members are spelled alike.
        for (std::size_t groups = 0;;) {
            std::map<std::string, std::size_t> spellings;
            auto split = group_;
            for (auto& [type, group] : split) {
                if (group >= built_in)
                    group = spellings.emplace(spell(*type, false), built_in + spellings.size()).first->second;
            }
            group_ = std::move(split);
            if (std::exchange(groups, spellings.size()) == spellings.size()) break;
        }
        put_in_order(root);
        append_count(bytes, number_of(root));
        for (const layout_table* type : order_) bytes += spell(*type, true);
    }

    std::string bytes;

private:
    void add(const layout_table& type) {
        const definition made = define(type, has_pointers_);
        if (!group_.emplace(&type, (std::min)(static_cast<std::size_t>(made.kind), built_in)).second) return;
        for (const definition::item& item : made.items) {
            if (item.type != nullptr) add(*item.type);
        }
    }

    /// Parts come before the whole, unless they hold it.
    void put_in_order(const layout_table& type) {
        const std::size_t group = group_[&type];
        if (group < built_in || !numbers_.emplace(group, 0).second) return;
        for (const definition::item& item : define(type, has_pointers_).items) {
            if (item.type != nullptr) put_in_order(*item.type);
        }
        numbers_[group] = built_in + order_.size();
        order_.push_back(&type);
    }

    std::size_t number_of(const layout_table& type) {
        const std::size_t group = group_[&type];
        return group < built_in ? group : numbers_[group];
    }

    std::string spell(const layout_table& type, bool numbered) {
        const definition made = define(type, has_pointers_);
        std::string out(1, static_cast<char>(made.kind));
        append_count(out, made.detail);
        append_run(out, made.label);
        append_count(out, made.items.size());
        for (const definition::item& item : made.items) {
            append_run(out, item.name);
            append_count(out, item.type == nullptr ? item.number
                              : numbered           ? number_of(*item.type)
                                                   : group_[item.type]);
        }
        return out;
    }

    bool has_pointers_;
    std::map<const layout_table*, std::size_t> group_;
    std::map<std::size_t, std::size_t> numbers_;
    std::vector<const layout_table*> order_;
};

KEEPSAKE_COLD KEEPSAKE_ONCE std::string make_header(const layout_table& root, bool has_pointers) {
    return header_around(schema_builder(root, has_pointers).bytes);
}

}  // namespace keepsake::detail::bin
