#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include <keepsake/save/storage.hpp>

namespace keepsake::detail {

// Temporary files are made only inside storage::exclusively. So their names need not be unique, and any that is
// found inside such a call belongs to a save that died.
inline constexpr std::string_view temporary_suffix = ".ks-tmp";

// What the file that is being replaced is kept as.
inline constexpr std::string_view backup_suffix = ".bak";
inline constexpr std::string_view damaged_suffix = ".damaged";
inline constexpr std::string_view edited_suffix = ".edited";
inline constexpr std::string_view newer_suffix = ".newer";

inline constexpr std::chrono::milliseconds default_patience{500};

/// Changes files in steps after each of which they are whole. To be used inside `storage::exclusively`.
class replacer {
public:
    replacer(storage& files, std::chrono::milliseconds patience) : files_(files), patience_(patience) {}

    /// Puts `parts` in place of `name`. Unless `keep_as` is empty, the old file takes that suffix.
    ///
    /// The old file is copied, not moved, so `name` is never missing. It becomes the backup only after the new one
    /// is in place, so a failed save changes nothing, and the backup never shares its data with the save.
    result<void> replace(const std::string& name, std::span<const std::string_view> parts, std::string_view keep_as) {
        const std::string fresh = name + std::string(temporary_suffix);
        const std::string kept = name + std::string(keep_as);
        const std::string old = kept + std::string(temporary_suffix);
        const bool is_backup = keep_as == backup_suffix;

        result<void> saved = files_.write(fresh, parts);
        result<void> keeping;
        if (saved && !keep_as.empty()) keeping = files_.copy(name, old);
        if (saved && !keep_as.empty() && !is_backup) {
            // Nothing else holds what this file does, so the save goes ahead only once it is safe.
            saved = keeping ? rename(old, kept) : keeping;
            if (saved) saved = files_.sync();
        }
        if (saved) saved = rename(fresh, name);
        if (saved && is_backup && keeping) keeping = rename(old, kept);

        if (!saved) static_cast<void>(files_.remove(fresh));
        // Also after a success: renaming a link over another link to the same data leaves both.
        if (!keep_as.empty()) static_cast<void>(files_.remove(old));
        if (saved) saved = files_.sync();
        if (saved && !keeping) {
            warning note = keeping.error();
            note.detail = "saved, but the backup is an older one: " + note.detail;
            saved.warn(std::move(note));
        }
        return saved;
    }

    result<void> remove(std::string_view name) {
        return patiently([&] { return files_.remove(name); });
    }

    result<void> rename(std::string_view from, std::string_view to) {
        return patiently([&] { return files_.rename(from, to); });
    }

private:
    /// A virus scanner or an indexer holds a new file for a moment.
    template <class Step> result<void> patiently(Step step) {
        result<void> outcome;
        keep_trying(patience_, [&] {
            outcome = step();
            return outcome || outcome.error().code != errc::io;
        });
        return outcome;
    }

    storage& files_;
    std::chrono::milliseconds patience_;
};

/// Removes what killed saves left behind. It is only housekeeping, so a failure is left for a later attempt.
inline void remove_temporary_files(storage& files) {
    std::vector<std::string> names = files.list().value_or({});
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(temporary_suffix); });
    if (names.empty()) return;
    static_cast<void>(files.exclusively([&] {
        for (const std::string& name : names) static_cast<void>(files.remove(name));
        return result<void>();
    }));
}

}  // namespace keepsake::detail
