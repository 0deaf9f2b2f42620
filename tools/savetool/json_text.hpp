#pragma once

// JSON as text. Nothing here builds a tree, so a save of any size costs little more than its bytes, and what is not
// edited stays as it was written.

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/json/text.hpp>

namespace savetool {

namespace ks = keepsake;

/// Text that has been checked. Values are views of it.
class json_text {
public:
    /// Takes what a lenient read does. `text` is moved from only on success.
    static ks::result<json_text> parse(std::string&& text);

    [[nodiscard]] const std::string& bytes() const { return bytes_; }
    [[nodiscard]] std::string_view root() const { return std::string_view(bytes_).substr(root_start_, root_size_); }
    /// Why only a lenient read takes it, if that is so.
    [[nodiscard]] const std::optional<std::string>& leniency() const { return leniency_; }

    /// `errc::not_found` names the first step of the JSON Pointer that leads nowhere.
    [[nodiscard]] ks::result<std::string_view> find(std::string_view pointer) const;

    /// The bytes with `json` in place of `value`.
    [[nodiscard]] std::string replaced(std::string_view value, std::string_view json) const;

    /// The bytes with `json` as a new last member or element, where `pointer` leads to nothing yet.
    [[nodiscard]] ks::result<std::string> added(std::string_view pointer, std::string_view json) const;

    /// The bytes without the member or element that `pointer` names. Comments stay.
    [[nodiscard]] ks::result<std::string> removed(std::string_view pointer) const;

private:
    std::string bytes_;
    std::size_t root_start_ = 0;
    std::size_t root_size_ = 0;
    std::optional<std::string> leniency_;
};

inline bool is_object(std::string_view value) { return value.starts_with('{'); }
inline bool is_list(std::string_view value) { return value.starts_with('['); }

inline std::string_view after_bom(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}
inline bool is_blank(std::string_view text) { return ks::json_cursor(text).at_end(); }
inline std::string compacted(std::string_view value) { return ks::reformat_json(value).value_or(""); }

/// Only digits count: `3.0` and `1e2` are not integers.
template <class Integer> std::optional<Integer> integer_of(std::string_view token) {
    Integer number{};
    const char* const end = token.data() + token.size();
    const std::from_chars_result read = std::from_chars(token.data(), end, number);
    if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
    return number;
}

}  // namespace savetool
