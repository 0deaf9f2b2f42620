#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>

#include <simdjson.h>

#include <keepsake/core/compiler.hpp>

// The only header that includes simdjson. Its types change with -march and with debug checks, so they stay inside one
// function, and files that are built with different flags can share every other.

namespace keepsake::detail {

enum class index_status : std::uint8_t { ok, malformed, too_large, out_of_memory };

/// Has the On-Demand parser check the UTF-8 and the strings of `json`, which is not empty, and find where each token
/// starts. Then calls `use(state, offsets)`. The offsets end with `json.size()`, and are freed afterwards.
KEEPSAKE_NOINLINE inline index_status with_token_index(std::string_view json, void* state,
                                                       void (*use)(void*, const std::uint32_t*)) {
    using parser = simdjson::ondemand::parser;
    // Debug checks add a pointer to the end of the parser, and the linker may take its constructor or destructor from
    // a file that has them. Zeroed room to spare makes every such mix safe.
    alignas(parser) std::array<std::byte, sizeof(parser) + 4 * sizeof(void*)> storage{};
    const auto destroy = [](parser* doomed) { std::destroy_at(doomed); };
    const std::unique_ptr<parser, decltype(destroy)> indexer(new (storage.data()) parser, destroy);

    // The padding is for simdjson's value parsers, which are not used. Indexing copies its last block and reads nothing
    // past the text; a test with a guard page holds every kernel to that.
    const simdjson::padded_string_view view(json.data(), json.size(), json.size() + simdjson::SIMDJSON_PADDING);
    auto tokens = indexer->iterate_raw(view);
    switch (tokens.error()) {
        case simdjson::SUCCESS: use(state, tokens.value_unsafe().position()); return index_status::ok;
        case simdjson::CAPACITY: return index_status::too_large;
        case simdjson::MEMALLOC: return index_status::out_of_memory;
        default: return index_status::malformed;
    }
}

}  // namespace keepsake::detail
