#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>

namespace keepsake {

class value;

namespace detail {

class destination;
class reader;
struct erased_step;
struct opened_source;
namespace bin {
struct fast_readers;
}

/// What a load reads, and what it must go through first. A program gets the code of another source than JSON text, or
/// of a root's migrations, only by naming it here.
struct input {
    template <std::convertible_to<std::string_view> Text> input(const Text& json) : bytes(json) {}

    std::string_view bytes;
    const value* tree = nullptr;
    /// Null for JSON text.
    result<void> (*open)(const input& from, const read_options& options, opened_source& opened) = nullptr;
    /// For binary data, where the source file has them.
    const bin::fast_readers* fast = nullptr;

    /// The version that the root was saved with, or 0 if only the data can tell.
    int version = 0;
    /// The steps from that version on, unless the root is `.versioned()`, and what runs them.
    const erased_step* steps = nullptr;
    std::size_t step_count = 0;
    bool (*migrate)(reader& r, const input& from, destination& to) = nullptr;
};

input input_of(const value& tree);

}  // namespace detail
}  // namespace keepsake
