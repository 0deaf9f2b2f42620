#pragma once

/// What the files that are found in a folder are to its slots.

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/files/replace.hpp>
#include <keepsake/detail/save/format/examine.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

/// The save that `file` is the backup of, or was set aside beside. Any other file is its own.
inline std::string owning_save(std::string_view file) {
    if (const auto aside = aside_name::parse(file)) return std::string(aside->owner);
    return std::string(file.substr(0, file.size() - (file.ends_with(backup_suffix) ? backup_suffix.size() : 0)));
}

/// Whether `file` is named much like a save, and is none that the store keeps beside one.
inline bool is_stray(const slot_names& names, const std::string& file) {
    return owning_save(file) == file && !file.ends_with(temporary_suffix) && names.resembles(file);
}

inline std::optional<int> slot_number(const std::string& slot) {
    const auto number = integer_of<int>(slot);
    return number && *number >= 0 && std::to_string(*number) == slot ? number : std::nullopt;
}

inline bool is_autosave_name(const std::string& slot) {
    constexpr std::string_view start = "autosave-";
    return slot.starts_with(start) && slot_number(slot.substr(start.size())) > 0;
}

/// What a list shows of a slot whose file was found so.
inline slot_info slot_row(const std::string& slot, examination found) {
    slot_info row{std::move(found.line.header), slot, slot_number(slot)};
    if (found.is(errc::not_found)) return row;
    row.state = found.fault ? slot_state::good : slot_state::damaged;
    if (found.is(errc::edited)) row.state = slot_state::edited;
    if (found.is(errc::too_new)) row.state = slot_state::too_new;
    if (!found.fault) row.problem = found.fault.error();
    return row;
}

}  // namespace keepsake::detail
