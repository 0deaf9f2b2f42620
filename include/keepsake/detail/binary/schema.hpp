#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/layout.hpp>

// The schema that stands before the data, as it is read back.

namespace keepsake::detail::bin {

/// Version 1 lacks some forms, and is read as this one is.
inline constexpr char version = 2;
constexpr bool is_known_version(char number) { return number == 1 || number == version; }

/// The first `built_in` are types in themselves, and have these numbers. A schema defines types of the other forms.
enum class form : std::uint8_t {
    // clang-format off
    boolean, character, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, string, bytes, json,
    enumeration = 16, optional, list, array, tuple, map, record, variant, pointer
    // clang-format on
};
inline constexpr std::size_t built_in = 15;

constexpr bool is_integer(form kind) { return kind >= form::u8 && kind <= form::i64; }
constexpr bool is_signed(form kind) { return kind >= form::i8 && kind <= form::i64; }

/// The detail of an enum is the number of its integer type, plus these.
inline constexpr std::uint64_t enum_base = 15, enum_flags = 16, enum_as_numbers = 32;
/// The detail of a map is one of these.
inline constexpr std::uint64_t map_object = 0, map_entries = 1, map_parallel = 2;
/// The detail of a record is a sum of these.
inline constexpr std::uint64_t record_keeps_keys = 1, record_has_id = 2;

inline constexpr std::size_t most_items = 65535;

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
    /// About how much memory a `value` takes for the names and the items of one of these and, for a fixed size, for
    /// those of its parts too.
    double own_weight = 0;
    double all_weight = 0;
    /// Of its definition.
    std::size_t offset = 0;

    [[nodiscard]] std::size_t count() const { return numbers.size(); }
    [[nodiscard]] form base() const { return kind == form::enumeration ? static_cast<form>(detail & enum_base) : kind; }
    [[nodiscard]] bool keeps_keys() const { return kind == form::record && (detail & record_keeps_keys) != 0; }
    [[nodiscard]] bool has_id() const { return kind == form::record && (detail & record_has_id) != 0; }
};

/// The weights of a list or an object, of an item, and of a byte of a name.
inline constexpr std::size_t container_weight = 128, item_weight = 32, name_weight = 4;

/// One byte of data can stand for any number of names and objects. So `size` bytes may come to this much JSON, and
/// `name_weight` times as much memory in a `value`.
inline std::uint64_t most_text(std::size_t size, const limits& bounds) {
    return (std::max<std::uint64_t>)(std::uint64_t{size} * 256, bounds.max_size / 64);
}

KEEPSAKE_COLD inline diagnostic too_wordy() {
    return make_diagnostic(errc::too_large,
                           "the data stands for more than 256 times as much JSON, and for more than a 64th of "
                           "limits.max_size");
}

/// What a variant holds.
struct variant_content {
    const node* type = nullptr;
    std::string_view tag{};
    /// False for one that is the variant's whole JSON.
    bool has_tag = false;
};

KEEPSAKE_COLD inline diagnostic fault_at(std::size_t offset, errc code, std::string_view what) {
    return make_diagnostic(code, concat({what, ", at byte ", std::to_string(offset)}));
}

KEEPSAKE_COLD inline diagnostic too_many_bytes(std::size_t max_size) {
    return make_diagnostic(errc::too_large, concat({"there are more than ", std::to_string(max_size),
                                                    " bytes, the limit in limits.max_size"}));
}

/// Bytes whose header has been read and checked. Its copies share the schema.
class body {
public:
    explicit body(std::string_view whole) : bytes(whole), end(whole.data() + whole.size()), most_id(whole.size()) {}

    std::string_view bytes;
    const char* end;
    const char* data = nullptr;
    const node* root = nullptr;
    /// Ids are counted from 1, and each takes a byte.
    std::uint64_t most_id;

    /// Goes on with other bytes, whose data starts at `start`.
    void move_to(std::string_view other, std::size_t start) {
        bytes = other;
        data = other.data() + start;
        end = other.data() + other.size();
    }

    [[nodiscard]] const node& part(const node& whole, std::size_t index) const {
        return nodes_[static_cast<std::size_t>(whole.numbers[index])];
    }
    [[nodiscard]] const node& type(std::size_t number) const { return nodes_[number]; }
    /// The names of all its types are numbered through.
    [[nodiscard]] std::string_view name(std::size_t number) const { return tables_->names[number].text; }
    [[nodiscard]] std::size_t number_of(const name_entry& one) const {
        return static_cast<std::size_t>(&one - tables_->names.data());
    }
    [[nodiscard]] std::size_t number_of(const node& one) const {
        return static_cast<std::size_t>(&one - nodes_.data());
    }
    /// All that came before the data when it was opened.
    [[nodiscard]] std::string_view header() const { return tables_->header; }
    [[nodiscard]] std::size_t offset(const char* p) const { return static_cast<std::size_t>(p - bytes.data()); }

    /// Moves past the id of a record, or the count that a pointer starts with. Null if there can be no such id.
    [[nodiscard]] const char* take_id(const node& type, const char* p, std::uint64_t& id) const {
        p = take_count(p, end, id);
        if (type.kind == form::record) return id - 1 < most_id ? p : nullptr;
        return (id > holds_object ? id - holds_object <= most_id : id <= type.count()) ? p : nullptr;
    }

    /// Moves to the content of a variant. Null if it has no such alternative.
    [[nodiscard]] const char* take_alternative(const node& variant, const char* p, variant_content& held) const {
        std::uint64_t index = 0;
        p = take_count(p, end, index);
        if (p == nullptr || index >= variant.count()) return nullptr;
        const node& content = part(variant, static_cast<std::size_t>(index));
        held = {&content, variant.names[static_cast<std::size_t>(index)].text, true};
        if (!held.tag.empty()) return p;
        return content.kind == form::record ? take_run(p, end, held.tag) : (held.has_tag = false, p);
    }

    result<void> open() {
        if (bytes.empty()) return make_diagnostic(errc::empty_input, "there are no bytes");
        if (!is_binary(bytes) && !magic.starts_with(bytes))
            return fault_at(0, errc::foreign_file, "these are not the bytes of to_binary");
        if (bytes.size() > magic.size() && !is_known_version(bytes[magic.size()])) {
            return fault_at(magic.size(), bytes[magic.size()] == 0 ? errc::damaged : errc::too_new,
                            "this build does not know the binary format's version");
        }
        std::string_view schema;
        if (bytes.size() > magic.size()) data = take_run(bytes.data() + magic.size() + 1, end, schema);
        if (data == nullptr) return fault_at(bytes.size(), errc::unexpected_end, "the schema is cut short");
        tables_ = std::make_shared<tables>(tables{std::string(bytes.substr(0, offset(data)))});
        const char* const header = tables_->header.data();
        const char* const fault = read_schema(header + offset(schema.data()), header + offset(data));
        if (fault == nullptr) return {};
        return fault_at(static_cast<std::size_t>(fault - header), errc::damaged, "the schema is not valid");
    }

private:
    /// These bound the work for one value, and the stack for one level of JSON.
    static constexpr std::size_t most_flags = 8192, most_optionals = 16;

    /// A place has 28 bits for a type or a name.
    static constexpr std::size_t most_entries = std::size_t{1} << 24U;

    struct tables {
        std::string header;
        std::vector<node> nodes{};
        std::vector<name_entry> names{};
        std::vector<std::uint64_t> numbers{};
    };

    /// Returns null, or the start of the first definition that is at fault.
    const char* read_schema(const char* const first, const char* const last) {
        auto& [header, nodes, names, numbers] = *tables_;
        std::uint64_t root_number = 0;
        const char* p = take_count(first, last, root_number);
        if (p == nullptr) return first;
        nodes.reserve(4 * built_in);
        for (const int size : {1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 0, 0, 0})
            nodes.push_back({.kind = static_cast<form>(nodes.size()), .size = static_cast<std::size_t>(size)});
        nodes[static_cast<std::size_t>(form::boolean)].checked = true;
        struct place {
            const char* start;
            std::size_t first_item, count;
        };
        std::vector<place> places;
        while (p != last) {
            place& at = places.emplace_back(place{p, names.size(), 0});
            node& type = nodes.emplace_back(node{static_cast<form>(*p)});
            std::uint64_t count = 0;
            p = take_count(p + 1, last, type.detail);
            if (p != nullptr) p = take_run(p, last, type.label);
            if (p != nullptr) p = take_count(p, last, count);
            for (; p != nullptr && at.count != count; ++at.count) {
                p = take_run(p, last, names.emplace_back().text);
                if (p != nullptr) p = take_count(p, last, numbers.emplace_back());
            }
            if (p == nullptr || count > most_items || nodes.size() + names.size() > most_entries) return at.start;
        }
        nodes_ = nodes;
        for (std::size_t i = 0; i != places.size(); ++i) {
            node& type = nodes[built_in + i];
            type.offset = static_cast<std::size_t>(places[i].start - header.data());
            type.names = std::span(names).subspan(places[i].first_item, places[i].count);
            type.numbers = std::span(numbers).subspan(places[i].first_item, places[i].count);
            if (!is_well_formed(type)) return places[i].start;
        }
        for (std::size_t i = 0; i != places.size(); ++i) {
            if (!has_fitting_parts(nodes[built_in + i])) return places[i].start;
            weigh(nodes[built_in + i]);
            set_size(nodes[built_in + i]);
        }
        if (root_number >= nodes.size()) return first;
        root = &nodes[static_cast<std::size_t>(root_number)];
        return nullptr;
    }

    [[nodiscard]] bool is_well_formed(const node& type) const {
        const bool has_keys = type.kind == form::map || type.kind == form::record ||
                              (type.kind == form::enumeration && (type.detail & enum_flags) != 0);
        const bool has_strings = type.kind == form::enumeration || type.kind == form::variant;
        for (std::size_t i = 0; i != type.count(); ++i) {
            const std::string_view name = type.names[i].text;
            if (has_keys ? name.empty() || !is_plain_name(name) : !has_strings && !name.empty()) return false;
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
            case form::record: return type.detail <= record_keeps_keys + record_has_id;
            case form::pointer: return type.count() <= 1 && type.detail == 0;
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
            if (kind != form::record && (type.names[i].text.empty() ? kind != form::json : !type.label.empty()))
                return false;
        }
        return type.kind != form::pointer || type.count() == 0 || part(type, 0).kind == form::record ||
               part(type, 0).kind == form::variant;
    }

    void weigh(node& type) const {
        if (type.kind == form::optional) return;
        const bool has_one =
            type.kind == form::variant || (type.kind == form::enumeration && (type.detail & enum_flags) == 0);
        for (std::size_t i = 0; i != type.count(); ++i) {
            // An enumerator's name is only a string, and flags seldom have all of theirs.
            const std::size_t name = type.label.size() + type.names[i].text.size() + 1;
            const auto item =
                static_cast<double>(type.kind == form::enumeration ? name : name_weight * name + item_weight);
            type.own_weight = has_one ? (std::max)(type.own_weight, item) : type.own_weight + item;
            if (type.kind != form::enumeration) type.all_weight += part(type, i).all_weight;
        }
        if (type.kind != form::enumeration) type.own_weight += container_weight;
        type.all_weight =
            type.own_weight + type.all_weight * (type.kind == form::array ? static_cast<double>(type.detail) : 1);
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

    std::shared_ptr<tables> tables_;
    std::span<const node> nodes_;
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
