#pragma once

#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>

namespace keepsake::detail {

// Temporary files are made only inside storage::exclusively. So their names need not be unique, and any that is
// found inside such a call belongs to a save that died.
inline constexpr std::string_view temporary_suffix = ".ks-tmp";
inline constexpr std::string_view backup_suffix = ".bak";

// What a file is set aside as. The latest of each kind has the bare suffix, and earlier ones a number after it.
inline constexpr std::string_view damaged_suffix = ".damaged";
inline constexpr std::string_view edited_suffix = ".edited";
inline constexpr std::string_view newer_suffix = ".newer";
inline constexpr std::string_view kept_suffix = ".kept";
inline constexpr std::string_view spare_suffix = ".spare";

inline std::string temporary_of(std::string_view name) { return concat({name, temporary_suffix}); }
inline std::string backup_of(std::string_view name) { return concat({name, backup_suffix}); }

/// A name as a storage that keeps no capitals would list it.
inline std::string lowered(std::string_view name) {
    std::string out(name);
    for (char& c : out) c = ascii_lower(c);
    return out;
}

}  // namespace keepsake::detail
