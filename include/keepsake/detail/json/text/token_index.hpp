#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/detail/json/text/simdjson_core.hpp>
#include <keepsake/detail/json/text/utf8_check.hpp>
#include <keepsake/json/cursor.hpp>

#if !defined(KEEPSAKE_NO_OS)
// The only header that parses with simdjson. It uses the first stage alone, through classes that simdjson declares for
// its own use, and whose layout no compiler flag changes. The library may be a game's own copy, of any version.
static_assert(simdjson::SIMDJSON_VERSION_MAJOR == 3 || simdjson::SIMDJSON_VERSION_MAJOR == 4,
              "keepsake: this version of simdjson is not supported; use version 4");
#endif

namespace keepsake::detail {

#if !defined(KEEPSAKE_NO_OS)
KEEPSAKE_PER_BINARY inline const bool lends_utf8_check = (vector_utf8_check = &simdjson::validate_utf8) != nullptr;
#endif

/// Where each token of a text starts.
using token_index = std::vector<std::uint32_t>;

/// `index_tokens` in standard C++.
inline std::optional<errc> index_plainly(std::string_view json, token_index& offsets) {
    const auto is_whole_string = [](std::string_view word) {
        bool is_escaped = false;
        for (const char c : word.substr(1)) {
            if (static_cast<unsigned char>(c) < 0x20) return false;
            if (c == '"' && !is_escaped) return true;
            is_escaped = c == '\\' && !is_escaped;
        }
        return false;
    };
    if (!decodes_as_utf8(json)) return errc::syntax;
    for (json_cursor cursor(json); !cursor.at_end();) {
        const std::string_view word = cursor.next();
        if (word[0] == '"' && !is_whole_string(word)) return errc::syntax;
        offsets.push_back(static_cast<std::uint32_t>(word.data() - json.data()));
    }
    return std::nullopt;
}

/// Checks the UTF-8 too, and that every string ends. `buffer` is memory that may be read, and that `json` may lie in.
inline std::optional<errc> index_tokens(std::string_view json, [[maybe_unused]] std::string_view buffer,
                                        token_index& offsets) {
#if defined(KEEPSAKE_NO_OS)
    return index_plainly(json, offsets);
#else
    // simdjson takes four bytes for each that it is shown, so it is shown pieces that end with a key.
    constexpr std::size_t usual_piece = 16 * 1024;
    constexpr std::size_t padding = simdjson::SIMDJSON_PADDING;
    const auto lead = reinterpret_cast<std::uintptr_t>(json.data()) - reinterpret_cast<std::uintptr_t>(buffer.data());
    const std::size_t readable = lead <= buffer.size() ? buffer.size() - lead : 0;
    std::unique_ptr<simdjson::internal::dom_parser_implementation> indexer;
    std::string padded;
    for (std::size_t at = 0, least = usual_piece; at != json.size();) {
        const std::size_t end = (std::min)(json.find("\":", at + least), json.size() - 1) + 1;
        const std::size_t size = end - at;
        simdjson::error_code status = simdjson::SUCCESS;
        if (!indexer || indexer->capacity() < size) {
            indexer.reset();
            status = simdjson::get_active_implementation()->create_dom_parser_implementation(size + 1024, 1, indexer);
        }
        if (status != simdjson::SUCCESS) return status == simdjson::CAPACITY ? errc::too_large : errc::out_of_memory;
        const char* piece = json.data() + at;
        if (end + padding > (std::max)(readable, json.size())) {
            padded.reserve(size + padding);
            piece = padded.assign(piece, size).append(padding, ' ').data();
        }
        status = indexer->stage1(reinterpret_cast<const std::uint8_t*>(piece), size, simdjson::stage1_mode::regular);
        if (status == simdjson::UNCLOSED_STRING && end != json.size()) {
            least = 2 * size;
            continue;
        }
        if (status != simdjson::SUCCESS) return errc::syntax;
        const std::uint32_t* const found = indexer->structural_indexes.get();
        const std::size_t first = offsets.size();
        const std::size_t count = first + indexer->n_structural_indexes;
        // The rest is taken to be as dense, and a little more.
        if (const std::uint64_t rest = json.size() - end; offsets.capacity() <= count)
            offsets.reserve(count + 1 + static_cast<std::size_t>(count * rest / end + rest / 64));
        offsets.insert(offsets.end(), found, found + (count - first));
        for (std::uint32_t& offset : std::span(offsets).subspan(first)) offset += static_cast<std::uint32_t>(at);
        at = end;
        least = usual_piece;
    }
    return std::nullopt;
#endif
}

}  // namespace keepsake::detail
