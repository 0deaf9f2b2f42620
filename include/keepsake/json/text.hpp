#pragma once

/// JSON as text, for tools: no struct, no tree and no simdjson. Every token stays as it is spelled.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake {

/// Where and why `text` is not JSON, in the words of a read. Of the options, `lenient` and `limits` count.
result<void> check_json(std::string_view text, const read_options& options = {});

/// Text that passes a lenient check, laid out as `to_json` would, without its comments and trailing commas.
result<std::string> reformat_json(std::string_view text, const write_options& options = {});

/// The text of a string token, if it is one and is valid. `to_json` does the opposite.
std::optional<std::string> unquote_json(std::string_view token);

bool is_json_number(std::string_view token);

/// Whether both tokens are numbers of exactly one value, as `1.50` and `15e-1` are.
bool same_json_number(std::string_view a, std::string_view b);

/// The JSON Pointer of the member `key` of what `pointer` names.
std::string child_pointer(std::string pointer, std::string_view key);

/// Steps through the members of an object or the elements of a list, in text that passes a lenient check. Any other
/// value has none. Text that would not pass is safe, but gives items that mean nothing.
class json_items {
public:
    explicit json_items(std::string_view container);

    /// Moves to the first item, or the next. False if there is none.
    bool next();

    /// Decoded. Empty in a list.
    std::string key;
    /// A view of the text.
    std::string_view value;
    /// The view from the start of the item to that of the next one, or to the closing bracket.
    std::string_view whole;

private:
    json_cursor cursor_;
    char opener_;
};

namespace detail {

/// `check_json` with no limit on size, for text whose byte order mark is gone.
result<void> check_syntax(std::string_view text, std::size_t max_depth, bool lenient = true);

inline std::string_view after_bom(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace detail
}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/text-inl.hpp>
#endif
