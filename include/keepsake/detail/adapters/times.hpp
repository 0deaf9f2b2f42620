#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>

// Times as text, with their types erased.

namespace keepsake::detail {

/// What a time point counts, as a fraction of a second with 1 on one side, and how far.
struct time_scale {
    std::int64_t num;
    std::int64_t den;
    std::int64_t least;
    std::int64_t most;
};

/// The count is since 1970.
result<std::string> format_time(std::int64_t count, const time_scale& scale);

/// A time that is finer than the scale is rounded down.
result<std::int64_t> parse_time(std::string_view text, const time_scale& scale);

/// A TimeSpan of .NET, `-2.01:30:00.5000000`, from and to its ticks of 100 ns.
std::string format_time_span(std::int64_t ticks);
result<std::int64_t> parse_time_span(std::string_view text);

}  // namespace keepsake::detail
