#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/save/options.hpp>

namespace keepsake {

struct guard_options {
    /// A folder of saves from released builds. Each must load with nothing dropped, and there must be at least one.
    std::optional<std::filesystem::path> old_saves{};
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

namespace detail::schema {

struct outline_part;

/// What a check of one shape or one step has found.
struct findings {
    std::vector<error> problems{};
    /// What only the author of a change can judge. They are warnings until the change is accepted.
    std::vector<warning> doubts{};
    /// The fields for which some old saves have no key.
    std::set<const outline_part*> added{};

    void fail(const std::string& path, std::string detail) {
        problems.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }
    void doubt(const std::string& path, std::string detail) {
        doubts.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }
};

}  // namespace detail::schema
}  // namespace keepsake
