#pragma once

// JSON as text. Nothing here builds a tree, so a save of any size costs little more than its bytes, and what is not
// edited stays as it was written.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/save/format/outline.hpp>

namespace savetool {

namespace ks = keepsake;
namespace scan = keepsake::detail::outline;

/// Text that has been checked. Values are views of it, with spaces in place of any comments.
class json_text {
public:
    /// Takes what a lenient read does. `text` is moved from only on success.
    static ks::result<json_text> parse(std::string&& text);

    [[nodiscard]] const std::string& bytes() const { return bytes_; }
    [[nodiscard]] std::string_view root() const;
    /// Why only a lenient read takes it, if that is so.
    [[nodiscard]] const std::optional<std::string>& leniency() const { return leniency_; }

    /// `errc::not_found` names the first step of the JSON Pointer that leads nowhere.
    [[nodiscard]] ks::result<std::string_view> find(std::string_view pointer) const;

    /// A value with its comments.
    [[nodiscard]] std::string_view as_written(std::string_view value) const;

    /// The bytes with `json` in place of `value`.
    [[nodiscard]] std::string replaced(std::string_view value, std::string_view json) const;

    /// The bytes with `json` as a new last member or element, where `pointer` leads to nothing yet.
    [[nodiscard]] ks::result<std::string> added(std::string_view pointer, std::string_view json) const;

private:
    [[nodiscard]] std::string_view searched() const { return blanked_.empty() ? bytes_ : blanked_; }

    std::string bytes_;
    std::string blanked_;
    std::optional<std::string> leniency_;
};

inline bool is_object(std::string_view value) { return value.starts_with('{'); }
inline bool is_list(std::string_view value) { return value.starts_with('['); }

inline std::string child_path(std::string path, std::string_view key) {
    ks::detail::append_pointer_key(path, key);
    return path;
}

}  // namespace savetool
