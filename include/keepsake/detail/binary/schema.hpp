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
/// The detail of a map is one of these.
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

/// One type of a schema that has been read.
struct node {
    form kind{};
    std::uint64_t detail = 0;
    std::string_view label{};
    std::span<const name_entry> names{};
    /// The types of its parts, or the values of its enumerators.
    std::span<const std::uint64_t> numbers{};
    /// The bytes that every value takes, or 0, and how deep such a value nests.
    std::size_t size = 0;
    std::size_t height = 0;
    /// Whether the type has a fixed size, and some bytes of that size are no value of it.
    bool checked = false;
    /// At most how much of the JSON of one value is its own names and, for a fixed size, those of its parts too.
    double own_names = 0;
    double all_names = 0;

    [[nodiscard]] std::size_t count() const { return numbers.size(); }
    [[nodiscard]] form base() const { return kind == form::enumeration ? static_cast<form>(detail & enum_base) : kind; }
};

KEEPSAKE_COLD inline diagnostic fault_at(std::size_t offset, errc code, std::string_view what) {
    return make_diagnostic(code, concat({what, ", at byte ", std::to_string(offset)}));
}

KEEPSAKE_COLD inline diagnostic too_many_bytes(std::size_t max_size) {
    return make_diagnostic(errc::too_large, concat({"there are more than ", std::to_string(max_size),
                                                    " bytes, the limit in limits.max_size"}));
}

/// Bytes whose header has been read and checked.
class body {
public:
    explicit body(std::string_view whole) : bytes(whole), end(whole.data() + whole.size()) {}
    body(const body&) = delete;
    body& operator=(const body&) = delete;

    std::string_view bytes;
    const char* end;
    const char* data = nullptr;
    const node* root = nullptr;

    [[nodiscard]] const node& part(const node& whole, std::size_t index) const {
        return nodes_[static_cast<std::size_t>(whole.numbers[index])];
    }
    [[nodiscard]] const node& type(std::size_t number) const { return nodes_[number]; }
    /// The names of all its types are numbered through.
    [[nodiscard]] std::string_view name(std::size_t number) const { return names_[number].text; }
    [[nodiscard]] std::size_t number_of(const name_entry& one) const {
        return static_cast<std::size_t>(&one - names_.data());
    }
    [[nodiscard]] std::size_t number_of(const node& one) const {
        return static_cast<std::size_t>(&one - nodes_.data());
    }
    [[nodiscard]] std::size_t offset(const char* p) const { return static_cast<std::size_t>(p - bytes.data()); }

    result<void> open() {
        if (bytes.empty()) return make_diagnostic(errc::empty_input, "there are no bytes");
        if (!is_binary(bytes) && !magic.starts_with(bytes))
            return fault_at(0, errc::foreign_file, "these are not the bytes of to_binary");
        if (bytes.size() > magic.size() && bytes[magic.size()] != version) {
            return fault_at(magic.size(), bytes[magic.size()] == 0 ? errc::damaged : errc::too_new,
                            "this build does not know the binary format's version");
        }
        std::string_view schema;
        if (bytes.size() > magic.size()) data = take_run(bytes.data() + magic.size() + 1, end, schema);
        if (data == nullptr) return fault_at(bytes.size(), errc::unexpected_end, "the schema is cut short");
        const char* const fault = read_schema(schema.data());
        if (fault != nullptr) return fault_at(offset(fault), errc::damaged, "the schema is not valid");
        return {};
    }

private:
    /// These bound the work for one value, and the stack for one level of JSON.
    static constexpr std::size_t most_items = 65535, most_flags = 8192, most_optionals = 16;

    /// Returns null, or the start of the first definition that is at fault.
    const char* read_schema(const char* const first) {
        std::uint64_t root_number = 0;
        const char* p = take_count(first, data, root_number);
        if (p == nullptr) return first;
        nodes_.reserve(4 * built_in);
        for (const int size : {1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 0, 0, 0})
            nodes_.push_back({.kind = static_cast<form>(nodes_.size()), .size = static_cast<std::size_t>(size)});
        nodes_[static_cast<std::size_t>(form::boolean)].checked = true;
        struct place {
            const char* start;
            std::size_t first_item, count;
        };
        std::vector<place> places;
        while (p != data) {
            place& at = places.emplace_back(place{p, names_.size(), 0});
            node& type = nodes_.emplace_back(node{static_cast<form>(*p)});
            std::uint64_t count = 0;
            p = take_count(p + 1, data, type.detail);
            if (p != nullptr) p = take_run(p, data, type.label);
            if (p != nullptr) p = take_count(p, data, count);
            for (; p != nullptr && at.count != count; ++at.count) {
                p = take_run(p, data, names_.emplace_back().text);
                if (p != nullptr) p = take_count(p, data, numbers_.emplace_back());
            }
            if (p == nullptr || count > most_items) return at.start;
        }
        for (std::size_t i = 0; i != places.size(); ++i) {
            node& type = nodes_[built_in + i];
            type.names = std::span(names_).subspan(places[i].first_item, places[i].count);
            type.numbers = std::span(numbers_).subspan(places[i].first_item, places[i].count);
            if (!is_well_formed(type)) return places[i].start;
        }
        for (std::size_t i = 0; i != places.size(); ++i) {
            if (!has_fitting_parts(nodes_[built_in + i])) return places[i].start;
            weigh_names(nodes_[built_in + i]);
            set_size(nodes_[built_in + i]);
        }
        if (root_number >= nodes_.size()) return first;
        root = &nodes_[static_cast<std::size_t>(root_number)];
        return nullptr;
    }

    [[nodiscard]] bool is_well_formed(const node& type) const {
        const bool named = type.kind == form::enumeration || type.kind >= form::map;
        for (std::size_t i = 0; i != type.count(); ++i) {
            const std::string_view name = type.names[i].text;
            if (name.empty() ? named && type.kind != form::variant : !named || !is_plain_name(name)) return false;
            if (type.kind != form::enumeration && type.numbers[i] >= nodes_.size()) return false;
        }
        if (!type.label.empty() && (type.kind != form::variant || !is_plain_name(type.label))) return false;
        switch (type.kind) {
            case form::enumeration:
                return type.detail < 2 * enum_as_numbers && is_integer(type.base()) &&
                       ((type.detail & enum_flags) == 0 || type.count() <= most_flags) &&
                       std::ranges::adjacent_find(type.numbers, std::greater_equal<>()) == type.numbers.end();
            case form::optional:
            case form::list: return type.count() == 1 && type.detail == 0;
            case form::array: return type.count() == 1;
            case form::map: return type.count() == 2 && type.detail <= map_parallel;
            case form::record: return type.detail <= 1;
            case form::tuple:
            case form::variant: return type.detail == 0;
            default: return false;
        }
    }

    [[nodiscard]] bool has_fitting_parts(const node& type) const {
        std::size_t optionals = 0;
        for (const node* inner = &type; inner->kind == form::optional; inner = &part(*inner, 0)) {
            if (++optionals > most_optionals) return false;
        }
        for (std::size_t i = 0; type.kind == form::variant && i != type.count(); ++i) {
            const form kind = part(type, i).kind;
            if (type.names[i].text.empty() ? kind != form::json : !type.label.empty() && kind != form::record)
                return false;
        }
        return true;
    }

    void weigh_names(node& type) const {
        const bool has_one =
            type.kind == form::variant || (type.kind == form::enumeration && (type.detail & enum_flags) == 0);
        for (std::size_t i = 0; i != type.count(); ++i) {
            const auto name = static_cast<double>(type.label.size() + type.names[i].text.size() + 2);
            type.own_names = has_one ? (std::max)(type.own_names, name) : type.own_names + name;
            if (type.kind != form::enumeration) type.all_names += part(type, i).all_names;
        }
        type.all_names =
            type.own_names + type.all_names * (type.kind == form::array ? static_cast<double>(type.detail) : 1);
    }

    /// A part that is defined later has no size yet, so neither has a type that holds itself.
    void set_size(node& type) const {
        if (type.kind == form::enumeration) type.size = nodes_[static_cast<std::size_t>(type.base())].size;
        if (type.kind != form::array && type.kind != form::tuple && (type.kind != form::record || type.detail != 0))
            return;
        constexpr std::uint64_t largest = 0x7FFFFFFF;
        std::uint64_t size = 0;
        for (std::size_t i = 0; i != type.count(); ++i) {
            if (part(type, i).size == 0) return;
            size += part(type, i).size;
            type.height = (std::max)(type.height, part(type, i).height);
            type.checked = type.checked || part(type, i).checked;
        }
        ++type.height;
        if (type.kind == form::array) size *= (std::min)(type.detail, largest + 1);
        type.checked = type.checked || size == 0;
        if (size <= largest) type.size = (std::max)(static_cast<std::size_t>(size), std::size_t{1});
    }

    std::vector<node> nodes_;
    std::vector<name_entry> names_;
    std::vector<std::uint64_t> numbers_;
};

/// The integer or enum at `p`, as 64 bits of two's complement. A float gives its bits.
KEEPSAKE_INLINE std::uint64_t bits_at(const node& type, const char* p) {
    std::uint64_t bits = 0;
    const auto load = [&](auto number) { copy_number<sizeof number>(&number, p), bits = number; };
    if (type.size == 1) load(std::uint8_t{});
    if (type.size == 2) load(std::uint16_t{});
    if (type.size == 4) load(std::uint32_t{});
    if (type.size == 8) load(std::uint64_t{});
    const std::uint64_t sign = is_signed(type.base()) ? std::uint64_t{1} << ((8 * type.size - 1) % 64) : 0;
    return (bits ^ sign) - sign;
}

}  // namespace keepsake::detail::bin
