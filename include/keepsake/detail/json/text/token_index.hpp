#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <simdjson.h>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

#include <keepsake/core/error.hpp>
#include <keepsake/detail/core/compiler.hpp>

// The only header that parses with simdjson. It uses the first stage alone, through classes that simdjson declares for
// its own use, and whose layout no compiler flag changes. The library may be a game's own copy, of any version.
static_assert(simdjson::SIMDJSON_VERSION_MAJOR == 3 || simdjson::SIMDJSON_VERSION_MAJOR == 4,
              "keepsake: this version of simdjson is not supported; use version 4");

namespace keepsake::detail {

/// Where each token of a text starts. Making it checks the UTF-8, and that every string ends.
class token_index {
public:
    /// `buffer` is memory that may be read, and that `json` may lie in.
    KEEPSAKE_NOINLINE std::optional<errc> build(std::string_view json, std::string_view buffer) {
        if (json.empty()) return errc::syntax;
        constexpr std::size_t least_capacity = 32;
        simdjson::error_code status = simdjson::get_active_implementation()->create_dom_parser_implementation(
            (std::max)(json.size(), least_capacity), 1, indexer_);
        if (status == simdjson::SUCCESS) {
            const std::unique_ptr<char[]> copy = is_padded(json, buffer) ? nullptr : padded_copy(json);
            status = indexer_->stage1(reinterpret_cast<const std::uint8_t*>(copy ? copy.get() : json.data()),
                                      json.size(), simdjson::stage1_mode::regular);
        }
        switch (status) {
            case simdjson::SUCCESS: return std::nullopt;
            case simdjson::CAPACITY: return errc::too_large;
            case simdjson::MEMALLOC: return errc::out_of_memory;
            default: return errc::syntax;
        }
    }

    /// They end with the size of the text.
    [[nodiscard]] const std::uint32_t* offsets() const { return indexer_->structural_indexes.get(); }
    [[nodiscard]] std::size_t size() const { return indexer_->n_structural_indexes; }

private:
    /// simdjson may read some bytes past the text.
    static bool is_padded(std::string_view json, std::string_view buffer) {
        const auto offset =
            reinterpret_cast<std::uintptr_t>(json.data()) - reinterpret_cast<std::uintptr_t>(buffer.data());
        return offset <= buffer.size() && buffer.size() - offset >= json.size() + simdjson::SIMDJSON_PADDING;
    }

    static std::unique_ptr<char[]> padded_copy(std::string_view json) {
        auto copy = std::make_unique_for_overwrite<char[]>(json.size() + simdjson::SIMDJSON_PADDING);
        std::fill_n(std::copy_n(json.data(), json.size(), copy.get()), simdjson::SIMDJSON_PADDING, ' ');
        return copy;
    }

    std::unique_ptr<simdjson::internal::dom_parser_implementation> indexer_;
};

}  // namespace keepsake::detail
