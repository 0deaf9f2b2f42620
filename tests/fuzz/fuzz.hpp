// What the fuzzers share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <keepsake/json.hpp>

namespace fuzz {

namespace ks = keepsake;

inline void require(bool holds, const char* claim) {
    if (holds) return;
    std::fprintf(stderr, "not true: %s\n", claim);
    std::abort();
}

inline std::string_view text_of(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// Stands in for `==`, which a NaN fails.
template <class T> std::string written(const T& value) {
    const auto text = ks::to_json(value);
    require(static_cast<bool>(text), "what was read can be written");
    return *text;
}

inline void check_message(const ks::diagnostic& note) {
    const std::string message = note.message();
    require(!message.empty(), "a diagnostic has words");
    require(std::ranges::none_of(message, [](unsigned char c) { return c < 0x20 || c == 0x7F; }),
            "a message holds no control character");
}

template <class Result> void check_messages(const Result& outcome) {
    if (!outcome) check_message(outcome.error());
    for (const ks::warning& note : outcome.warnings()) check_message(note);
}

/// The value is written as text that reads back, with no complaint, as the same value.
template <class T> void check_stable(const T& value) {
    const std::string text = written(value);
    const auto again = ks::from_json<T>(text);
    require(again && again.warnings().empty(), "what was written reads back cleanly");
    require(written(*again) == text, "what was written reads back equal");
}

}  // namespace fuzz
