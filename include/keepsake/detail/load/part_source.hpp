#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>

namespace keepsake::detail {

class pending_part;

/// A reader's side of `load_operations::put`.
struct part_source {
    const read_options& options;
    /// Reads into a blank part and, for a map, its key.
    bool (*fill)(part_source& self, void* part, void* key);
    /// Which alternative of a variant, or element of an array or a tuple.
    std::size_t index = 0;
    /// For a map that is `keyed_by` a member: `fill` reads no key.
    bool key_in_value = false;
    /// Set by `fill`: a fallback stands in for the key, or is to stand in for what an adapter stores.
    bool fell_back = false;
    /// Set by `put`: the map had the key. The new value wins, unless the key is a fallback.
    bool repeated = false;
    /// Set by a `put` that fails for a reason of its own: the container holds no more than so many elements, or it took
    /// a NaN key for another.
    std::optional<std::size_t> full_at{};
    bool met_nan = false;
    /// Where `put` leaves an adapter's error and warnings.
    result<void>* said = nullptr;
    /// Where `put` leaves a part with links, which has to wait.
    std::unique_ptr<pending_part>* waiting = nullptr;
};

/// A source that calls `read(source, part, key)`.
template <class Read> struct source_of : part_source {
    source_of(const read_options& settings, Read function)
        : part_source{settings, [](part_source& self, void* part,
                                   void* key) { return static_cast<source_of&>(self).read(self, part, key); }},
          read(function) {}

    Read read;
};

template <class Part> KEEPSAKE_INLINE bool fill_part(part_source& from, Part& part, void* key = nullptr) {
    return from.fill(from, static_cast<void*>(__builtin_addressof(part)), key);
}

}  // namespace keepsake::detail
