#pragma once

// Output for people. No control character in a save reaches the terminal through these.

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/error.hpp>

namespace savetool {

/// Indented, and still JSON unless `max_depth` folds something.
void print_json(std::ostream& out, std::string_view value, std::size_t max_depth);

/// A value on one line, cut short if it is long.
std::string one_line(std::string_view value);

/// The start of `text`, short enough for a message. It is not yet made printable.
std::string excerpt(std::string_view text);
std::string in_quotes(std::string_view text);

/// The key of a part, whole. One that could be misread is a JSON string, which `--part` takes too.
std::string key_text(std::string_view key);

/// Such as `1 part` or `2 parts`.
std::string counted(std::size_t count, std::string_view noun);

/// To standard output. The first row has every column.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// In characters.
std::size_t width_of(std::string_view text);

/// The line of `text` that an error is about, with a mark under its column. Empty if it names no line.
std::string marked_line(std::string_view text, const keepsake::error& error);

}  // namespace savetool
