#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/json/read.hpp>

// What a type looks like in a file, as run-time data. Adapters are already resolved, and so are the write options.

namespace keepsake::detail::schema {

/// A value of a selector, as JSON, and the tag of the arm that its union then holds.
struct outline_case {
    value selector;
    std::string arm;
};

/// A field, an enumerator, an alternative or an element.
struct outline_part {
    std::size_t node{};  ///< Unused for an enumerator.
    std::string name{};
    std::vector<std::string> aliases{};
    std::uint64_t bits{};  ///< An enumerator's value.
    bool required{};
    bool drop_unknown{};
    /// The JSON of a field's initialiser. Empty if it is not known, or is just the initialisers of its own fields.
    std::string initial{};
    /// A field that an earlier snapshot lacked, so that some saves are known to be without its key.
    bool added_later{};
    /// Of a union: the key of its selector, and each `when`.
    std::string selector{};
    std::vector<outline_case> cases{};
};

struct outline_operations;

/// Where the objects of a `.versioned()` class hold its version.
struct outline_mark {
    std::string key{};
    int current{};
    int unmarked{};
    /// A snapshot has neither this nor `operations`.
    int oldest{};
    const outline_operations* operations{};

    bool operator==(const outline_mark& other) const {
        return key == other.key && current == other.current && unmarked == other.unmarked;
    }
};

struct outline_node {
    shape kind{};
    /// An optional, a sequence or a shared pointer has one; a map has its key and its value.
    std::vector<outline_part> parts{};
    integer_range range{};
    /// The length of an array, the most bytes of a `char[N]` that ends in NUL, or the bits of a float.
    std::optional<std::size_t> size{};
    /// The most elements of a container that can be full.
    std::optional<std::size_t> capacity{};
    /// What a duration, a time or a bitset counts.
    std::string unit{};
    /// The nanoseconds that a time is rounded down to, but at least `finest_tick`. 0 if a snapshot does not say.
    std::int64_t tick{};

    map_form form{};  ///< As it is written: `automatic` is an object.
    /// The names in a map's layout, the field that keys it, or the key of a variant's tag.
    std::string key_name{};
    std::string value_name{};

    bool sorted{};  ///< A set, which does not keep the order of a list.
    bool unique{};  ///< A set or a map that holds each key once.
    bool keeps_unknown_keys{};
    bool only_objects{};  ///< `value::object`.

    bool any_length{};

    /// A struct's own, and then its bases'. They are not among its parts.
    std::vector<outline_mark> marks{};
    /// A snapshot does not have this.
    const outline_operations* operations{};
    /// The size of a class in memory, which differs between platforms.
    std::optional<class_size> bytes{};

    bool has_identity{};
    /// An adapter or a property holds it by value, so the pointers to its class cannot lead to it.
    bool is_temporary{};
    bool is_weak{};
    /// The structs that a reference can name, and what `.otherwise` keeps, which a snapshot leaves out.
    std::vector<std::size_t> targets{};
    bool is_hierarchy{};
    /// A root that ends with Unity's table of references, or a hierarchy whose objects are rows of it.
    bool has_rows{};

    bool by_number{};
    bool flags{};
    bool closed{};
    bool has_fallback{};
    bool may_miss_names{};       ///< Its names were looked for in a range that nobody has vouched for.
    bool seems_to_miss_names{};  ///< And what was found there suggests that there are more.

    /// The part that a file reaches with this name or alias.
    [[nodiscard]] const outline_part* find(std::string_view name) const {
        for (const outline_part& part : parts) {
            if (part.name == name || std::ranges::count(part.aliases, name) != 0) return &part;
        }
        return nullptr;
    }

    [[nodiscard]] bool points_to(std::size_t node) const { return std::ranges::count(targets, node) != 0; }

    /// An optional, or a shared pointer, which may hold its object in place.
    [[nodiscard]] bool wraps() const { return kind == shape::optional || (kind == shape::reference && !parts.empty()); }

    /// Records, enums and variants are in an outline once, however often they are used. Only they can recurse.
    [[nodiscard]] bool is_shared() const {
        return kind == shape::record || kind == shape::enumeration || kind == shape::variant;
    }
};

/// The root is the first node.
using type_outline = std::vector<outline_node>;

inline bool is_pointed_to(const type_outline& types, std::size_t node) {
    return std::ranges::any_of(types, [node](const outline_node& pointer) { return pointer.points_to(node); });
}

inline constexpr std::string_view table_key = "references";
inline constexpr std::string_view bitset_unit = "bits";
inline constexpr std::string_view time_unit = "time";
/// The system clock counts microseconds or less, by platform, and all platforms must write the same snapshot.
inline constexpr std::int64_t finest_tick = 1000;

/// Makes an object of one member. In an arm of `?:`, GCC 15 takes a braced list for a dangling pointer.
inline value object_with(const char* key, value member) {
    value object;
    object[key] = std::move(member);
    return object;
}

/// The `type` of a row in Unity's table.
inline value row_type(std::string_view tag) {
    const dotnet_name parts(tag);
    return value::object{{"class", parts.name}, {"ns", parts.space}, {"asm", parts.assembly}};
}

inline value enumerator_number(const outline_node& node, std::uint64_t bits) {
    return node.range.min < 0 ? value(static_cast<std::int64_t>(bits)) : value(bits);
}

/// The initialiser that the outline gives for the field itself.
inline std::optional<value> stated_default(const outline_part& field) {
    result<value> parsed = from_json<value>(field.initial, {.lenient = true});
    if (!parsed) return std::nullopt;
    return std::move(*parsed);
}

}  // namespace keepsake::detail::schema
