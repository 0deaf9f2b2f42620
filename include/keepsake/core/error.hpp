#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/core/compiler.hpp>

namespace keepsake {

/// What went wrong, for errors and warnings alike. Later releases add codes but never renumber them.
enum class errc : std::uint8_t {
    // The text
    syntax = 1,      ///< Not JSON.
    empty_input,     ///< Nothing but white space.
    unexpected_end,  ///< The text or file is cut short.
    invalid_utf8,
    too_deep,
    too_large,
    out_of_memory,

    // A value
    type_mismatch = 20,
    out_of_range,
    wrong_length,
    invalid_value,  ///< The right JSON type with content that makes no sense, as an adapter judges it.
    unknown_name,   ///< No enumerator, variant tag or asset has this name, number or id.
    missing_field,
    unknown_key,
    duplicate_key,
    case_mismatch,    ///< A key or name was matched by ignoring letter case.
    unnamed_value,    ///< An enum value may have a name that was not seen.
    lossy_value,      ///< A value would not read back equal.
    dropped_value,    ///< A field or list element was left out of a load.
    missing_context,  ///< An adapter needs an object that the options' context lacks.
    missing_asset,    ///< The database has no entry for an asset or an enumerator.
    more_warnings,    ///< The last warning of a list that reached its cap.
    renamed,          ///< An enumerator, tag or asset was loaded by an alias.

    // Files and slots
    not_found = 60,
    io,
    invalid_name,
    already_exists,
    foreign_file,  ///< Not a file of the expected format.
    damaged,
    edited,  ///< A well-formed save whose checksum does not match.
    too_new,
    migration_failed,
    missing_codec,
    wrong_key,
    read_only,
    recovered,   ///< The backup was loaded in place of the save.
    not_stored,  ///< On the web: the change is only in memory so far.

    // Scenes
    duplicate_id = 100,
    missing_data,    ///< A live object has nothing in the save.
    unclaimed_data,  ///< The save has data that no live object takes.
    broken_reference,
    invalid_state,  ///< A call that is not allowed at this point.

    // The save guard
    breaking_change = 120,
};

/// The parts of an error or a warning. Parts that do not apply are empty or 0.
struct diagnostic {
    errc code{errc::invalid_value};
    std::string detail{};    ///< The cause or the fix, in words.
    std::string expected{};  ///< Such as `an integer from 0 to 255`.
    std::string found{};     ///< Such as `300`.
    std::string path{};      ///< A JSON Pointer, such as `/units/3/level`. Empty for the root.
    std::size_t line{};      ///< From 1.
    std::size_t column{};    ///< From 1, in characters.
    std::string file{};      ///< The file or slot, in UTF-8.
    int os_code{};           ///< `errno`, or `GetLastError()` on Windows.

    /// All the parts as one line that is safe to print.
    [[nodiscard]] KEEPSAKE_COLD std::string message() const {
        std::string text;
        const auto add = [&text](std::string_view separator, std::string_view part) {
            if (!text.empty() && !part.empty()) text += separator;
            text += part;
        };
        add("", file);
        add(": ", path);
        if (line != 0) {
            const std::string place =
                keepsake::detail::concat({"line ", std::to_string(line), ", column ", std::to_string(column)});
            add(path.empty() ? ": " : " at ", place);
        }
        if (!expected.empty()) add(": ", keepsake::detail::concat({"expected ", expected}));
        if (!found.empty()) add(expected.empty() ? ": " : ", ", keepsake::detail::concat({"found ", found}));
        add(expected.empty() && found.empty() ? ": " : "; ", detail);
        if (os_code != 0) add(" ", keepsake::detail::concat({"(OS error ", std::to_string(os_code), ")"}));
        return printable(text);
    }
};

/// Why a call failed: `error{.code = errc::invalid_value, .detail = "not a colour"}`.
using error = diagnostic;

/// Something that a call worked around.
using warning = diagnostic;

namespace detail {

KEEPSAKE_COLD inline diagnostic make_diagnostic(errc code, std::string_view detail, std::string_view expected = {},
                                                std::string_view found = {}) {
    return {code, std::string(detail), std::string(expected), std::string(found)};
}

}  // namespace detail
}  // namespace keepsake
