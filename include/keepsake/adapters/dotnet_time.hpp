#pragma once

/// The TimeSpan and DateTime of C#, as Newtonsoft writes them. Each is a `std::chrono` type that counts the same ticks.

#include <chrono>
#include <concepts>
#include <cstdint>
#include <ratio>
#include <string>

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

using dotnet_ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
using dotnet_time = std::chrono::sys_time<dotnet_ticks>;

}  // namespace detail

/// `"00:01:30"`, or with days and a fraction `"2.01:30:00.5000000"`.
struct time_span : detail::dotnet_ticks {
    constexpr time_span() : duration(0) {}
    template <std::convertible_to<detail::dotnet_ticks> Duration> constexpr time_span(Duration span) : duration(span) {}
};

/// A time in UTC that starts as `default(DateTime)`, which is written `"0001-01-01T00:00:00"`.
struct date_time : detail::dotnet_time {
    constexpr date_time() : time_point(std::chrono::sys_days(std::chrono::year(1) / 1 / 1)) {}
    template <std::convertible_to<detail::dotnet_time> Time> constexpr date_time(Time at) : time_point(at) {}
};

template <> struct describe<time_span> {
    static constexpr adapter value{[](time_span span) { return detail::format_time_span(span.count()); },
                                   [](const std::string& text) -> result<time_span> {
                                       const result<std::int64_t> ticks = detail::parse_time_span(text);
                                       if (!ticks) return ticks.error();
                                       return time_span(detail::dotnet_ticks(*ticks));
                                   }};
};

template <> struct describe<date_time> {
    using as_time = detail::time_point_adapter<detail::dotnet_time>;
    static constexpr adapter value{[](date_time at) -> result<std::string> {
                                       if (at == date_time()) return std::string("0001-01-01T00:00:00");
                                       return as_time::save(at);
                                   },
                                   [](const std::string& text) -> result<date_time> {
                                       const result<detail::dotnet_time> at = as_time::load(text);
                                       if (!at) return at.error();
                                       return date_time(*at);
                                   }};
};

}  // namespace keepsake
