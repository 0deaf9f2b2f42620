#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/binary/schema.hpp>

namespace keepsake::detail::bin {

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
    /// Of such a type: some bytes are no value of it.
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

    /// Null, or the start of the first definition that is at fault.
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
