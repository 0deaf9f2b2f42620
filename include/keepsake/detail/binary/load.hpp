#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <keepsake/detail/binary/source.hpp>

// Where a load of binary data starts.

namespace keepsake::detail::bin {

KEEPSAKE_ONCE result<void> open_data(const input& from, const read_options& options, opened_source& opened) {
    // A place has 32 bits for its offset.
    const std::size_t most = (std::min)(options.limits.max_size, std::size_t{0xFFFFFFFFU});
    if (from.bytes.size() > most) return too_many_bytes(most);
    body in = from.schema != nullptr ? *from.schema : body(from.bytes);
    if (from.schema != nullptr) {
        in.move_to(from.bytes, 0);
    } else if (result<void> has_schema = in.open(); !has_schema) {
        return has_schema;
    }
    const auto data = std::make_shared<data_source>(std::move(in), options.limits, from.fast, from.plans);
    opened.owner = data;
    return data->find_root(opened.root);
}

/// The `read_exactly` of an input.
template <bool HasAddedClasses = false>
bool unpack_exactly(const input& from, void* out, object_graph* graph, const read_options& options) {
    const char* p = from.bytes.data();
    const char* const end = p + from.bytes.size();
    if (std::string_view schema; from.schema == nullptr) p = take_run(p + magic.size() + 1, end, schema);
    unpacker c{end,
               from.bytes.size(),
               options.limits.max_depth,
               options,
               {graph},
               graph != nullptr,
               from.schema != nullptr ? from.schema->most_id : from.bytes.size(),
               HasAddedClasses};
    return from.fast->steps[0].reads->operations.read(c, p, out, 0) == end;
}

/// Whether `bytes` start with the same schema as `header`, in any version of the format.
KEEPSAKE_INLINE bool has_schema_of(std::string_view bytes, std::string_view header) {
    constexpr std::size_t start = magic.size() + 1;
    return bytes.size() > header.size() && is_binary(bytes) && is_known_version(bytes[magic.size()]) &&
           bytes.substr(start).starts_with(header.substr(start));
}

KEEPSAKE_ONCE result<void> unpack_document(const binary_root& root, void* holder, const input& from,
                                           const read_options& options, const read_goal& goal) {
    return or_out_of_memory([&]() -> result<void> {
        const std::string_view bytes = from.bytes;
        const std::string_view header = root.header();
        const bool is_exact = bytes.size() <= options.limits.max_size && has_schema_of(bytes, header);
        // The most common load needs no source and no graph.
        const bool is_plain = goal.type == nullptr && from.migrate == nullptr && !root.json->has_pointers;
        if (is_exact && is_plain) {
            void* const object = root.json->renew(holder, options.context);
            unpacker c{bytes.data() + bytes.size(), bytes.size(), options.limits.max_depth, options};
            if (root.fast.steps[0].reads->operations.read(c, bytes.data() + header.size(), object, 0) == c.end)
                return root.json->hooks != nullptr ? hook_run(options).run(root.json->hooks, object) : result<void>();
        }
        input data = from;
        data.open = &open_data;
        data.fast = &root.fast;
        if (is_exact && !is_plain) data.read_exactly = &unpack_exactly<>;
        if (!is_exact && root.open_header != nullptr && bytes.size() <= options.limits.max_size) {
            const std::string open = root.open_header(*root.fast.steps[0].reads->operations.layout, options.context);
            if (!open.empty() && has_schema_of(bytes, open)) data.read_exactly = &unpack_exactly<true>;
        }
        return read_fully(*root.json, holder, data, options, goal);
    });
}

}  // namespace keepsake::detail::bin
