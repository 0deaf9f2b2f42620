#pragma once

// Applies the changes of one copy of a value to a file that someone else has changed since that copy was read.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/detail/table/type_table.hpp>

namespace keepsake::detail {

/// Texts of one type, laid out alike and with no comments. Ours is as the writer makes it. An empty one is missing.
struct three_texts {
    /// What both sides started from.
    std::string_view base;
    std::string_view ours;
    std::string_view theirs;
    /// A new object, for the fields that `base` leaves to their initialisers.
    std::string_view blank{};
};

enum class merge_reach : std::uint8_t {
    all_parts,
    /// Structs are taken apart, and anything else is one value.
    fields,
};

/// The JSON Pointer of something in the old file that the new one has no room for, so that the old one must be kept.
using displaced_part = std::optional<std::string>;

/// A text with the changes of both sides. Where both have set one value, ours wins. It also wins where both have
/// changed a list in ways that do not add up, and `displaced` is then set. Null stands for a type whose parts cannot be
/// taken apart, as they refer to each other by number.
std::string merge_changes(const three_texts& texts, const facts_table* type, displaced_part& displaced,
                          merge_reach reach = merge_reach::all_parts);

/// Whether two sides can change different parts of this text of the type.
bool has_parts(std::string_view text, const facts_table& type);

}  // namespace keepsake::detail

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/settings/three_way-inl.hpp>
#endif
