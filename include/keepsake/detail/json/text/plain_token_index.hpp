#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake::detail {

/// `token_index` in standard C++, for KEEPSAKE_NO_OS: simdjson.h includes POSIX headers on all but Windows.
class plain_token_index {
public:
    std::optional<errc> build(std::string_view json, std::string_view /*buffer*/) {
        if (json.size() > (std::numeric_limits<std::uint32_t>::max)()) return errc::too_large;
        json_cursor cursor(json);
        if (cursor.at_end() || !decodes_as_utf8(json)) return errc::syntax;
        while (!cursor.at_end()) {
            const std::string_view word = cursor.next();
            if (word[0] == '"' && !is_whole_string(word)) return errc::syntax;
            offsets_.push_back(static_cast<std::uint32_t>(word.data() - json.data()));
        }
        offsets_.push_back(static_cast<std::uint32_t>(json.size()));
        return std::nullopt;
    }

    [[nodiscard]] const std::uint32_t* offsets() const { return offsets_.data(); }
    [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }

private:
    /// Whether it is closed, and holds no control character.
    static bool is_whole_string(std::string_view word) {
        bool is_escaped = false;
        for (const char c : word.substr(1)) {
            if (static_cast<unsigned char>(c) < 0x20) return false;
            if (c == '"' && !is_escaped) return true;
            is_escaped = c == '\\' && !is_escaped;
        }
        return false;
    }

    std::vector<std::uint32_t> offsets_;
};

}  // namespace keepsake::detail
