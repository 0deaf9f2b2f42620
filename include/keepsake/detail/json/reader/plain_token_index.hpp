#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake::detail {

/// `token_index` in standard C++, for KEEPSAKE_NO_OS: simdjson.h includes POSIX headers on all but Windows.
class plain_token_index {
public:
    enum class outcome : std::uint8_t { ok, malformed, too_large, out_of_memory };

    outcome build(std::string_view json, std::string_view /*buffer*/) {
        if (json.size() > (std::numeric_limits<std::uint32_t>::max)()) return outcome::too_large;
        json_cursor cursor(json);
        if (cursor.at_end() || !decodes_as_utf8(json)) return outcome::malformed;
        while (!cursor.at_end()) {
            const std::string_view word = cursor.next();
            if (word[0] == '"' && !is_whole_string(word)) return outcome::malformed;
            offsets_.push_back(static_cast<std::uint32_t>(word.data() - json.data()));
        }
        // As many as simdjson leaves, for the reader to look ahead at.
        offsets_.insert(offsets_.end(), 3, static_cast<std::uint32_t>(json.size()));
        return outcome::ok;
    }

    [[nodiscard]] const std::uint32_t* offsets() const { return offsets_.data(); }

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
