#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/save/options.hpp>

namespace keepsake {

struct guard_options {
    /// A folder of saves from released builds. Each must load with nothing dropped, and there must be at least one.
    std::optional<std::filesystem::path> old_saves{};
    /// Set it for a type that is saved in worlds. Only the parts whose keys start with it are then read from
    /// `old_saves`, and no slot is. Unset: every part and every slot.
    std::optional<std::string> part_prefix{};
    /// For a type that is saved in slots, if `old_saves` also has worlds.
    bool skip_worlds = false;
    /// The options of the game's store: its dialect and enum style, and the codecs and context that old saves need.
    store_options store{};
    /// Turn it off if an initialiser differs from run to run, as the time does.
    bool compare_defaults = true;
    /// Warnings fail too. For a release build, which must not ship a field that the snapshot lacks.
    bool strict = false;
};

enum class accepting : std::uint8_t { safe_changes, breaking_changes };

struct [[nodiscard]] guard_report {
    std::vector<error> problems{};
    std::vector<warning> warnings{};

    /// True if there is no problem.
    explicit operator bool() const noexcept { return problems.empty(); }

    /// One line for each problem, then for each warning. Safe to print.
    [[nodiscard]] std::string message() const {
        std::string text;
        for (const error& problem : problems) text += problem.message() + "\n";
        for (const warning& note : warnings) text += "warning: " + note.message() + "\n";
        return text;
    }
};

}  // namespace keepsake
