#pragma once

#include <cstddef>

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/detail/adapters/iso8601.hpp>

namespace keepsake::detail {

KEEPSAKE_ONCE result<std::string> format_time(std::int64_t count, const time_scale& scale) {
    // Split in the time point's own units, as converting the whole count could overflow.
    const bool borrow = count % scale.den < 0;
    const std::int64_t whole = count / scale.den - (borrow ? 1 : 0);
    const std::int64_t part = count % scale.den + (borrow ? scale.den : 0);
    if (whole < first_iso_second / scale.num || whole > last_iso_second / scale.num) {
        return error{errc::out_of_range, "the time is outside the years 0 to 9999"};
    }
    return format_iso8601({whole * scale.num, part * (std::nano::den / scale.den)});
}

KEEPSAKE_ONCE result<std::int64_t> parse_time(std::string_view text, const time_scale& scale) {
    const auto at = iso8601_parser::parse(text);
    if (!at) return error{errc::invalid_value, {}, "a time such as 2026-10-12T21:40:00Z", in_quotes(text)};
    const std::int64_t whole = at->seconds / scale.num - (at->seconds % scale.num < 0 ? 1 : 0);
    const std::int64_t part = at->nanoseconds / (std::nano::den / scale.den);
    // Before 1970, count down from the next whole unit, so that the earliest time does not overflow on the way.
    const std::int64_t base = whole < 0 ? whole + 1 : whole;
    const std::int64_t rest = whole < 0 ? part - scale.den : part;
    if (whole < 0 ? base >= (scale.least - rest) / scale.den : base <= (scale.most - rest) / scale.den) {
        return base * scale.den + rest;
    }
    // The two ends of a DateTime mean "never" and "for ever", as those of any other time do.
    if (at->seconds == first_iso_second + 366 * seconds_per_day && at->nanoseconds == 0) return scale.least;
    if (at->seconds == last_iso_second && at->nanoseconds == 999'999'900) return scale.most;
    return error{errc::out_of_range, {}, "a time that the member's type can hold", in_quotes(text)};
}

inline constexpr std::uint64_t ticks_per_second = 10'000'000;
inline constexpr std::uint64_t ticks_per_day = ticks_per_second * seconds_per_day;

KEEPSAKE_ONCE std::string format_time_span(std::int64_t ticks) {
    const auto bits = static_cast<std::uint64_t>(ticks);
    const std::uint64_t size = ticks < 0 ? 0 - bits : bits;
    std::string text = ticks < 0 ? "-" : "";
    if (size >= ticks_per_day) text.append(std::to_string(size / ticks_per_day)).append(".");
    // The rest is a time of day, whose fraction has all of its digits or none.
    const std::string time = format_iso8601({static_cast<std::int64_t>(size % ticks_per_day / ticks_per_second), 0});
    text.append(time, time.find('T') + 1, 8);
    if (size % ticks_per_second == 0) return text;
    return text.append(".").append(std::to_string(ticks_per_second + size % ticks_per_second), 1);
}

KEEPSAKE_ONCE result<std::int64_t> parse_time_span(std::string_view text) {
    const bool negative = text.starts_with('-');
    std::string_view rest = text.substr(negative ? 1 : 0);
    std::uint64_t days = 0;
    if (const std::size_t digits = rest.find_first_not_of("0123456789"); digits - 1 < 8 && rest[digits] == '.') {
        for (const char c : rest.substr(0, digits)) days = days * 10 + static_cast<std::uint64_t>(c - '0');
        rest.remove_prefix(digits + 1);
    }
    const auto time = iso8601_parser::parse(concat({"1970-01-01T", rest}));
    if (!time || rest.find(':') != 2 || rest.find_first_not_of("0123456789:.") != std::string_view::npos) {
        return error{errc::invalid_value, {}, "a time span such as 2.01:30:00.5", in_quotes(text)};
    }
    const std::uint64_t most = std::uint64_t{INT64_MAX} + (negative ? 1 : 0);
    const auto in_day = static_cast<std::uint64_t>(time->seconds) * ticks_per_second +
                        static_cast<std::uint64_t>(time->nanoseconds / 100);
    if (days > (most - in_day) / ticks_per_day) {
        return error{errc::out_of_range, {}, "a time span of up to 10675199.02:48:05", in_quotes(text)};
    }
    const std::uint64_t size = days * ticks_per_day + in_day;
    return static_cast<std::int64_t>(negative ? 0 - size : size);
}

}  // namespace keepsake::detail
