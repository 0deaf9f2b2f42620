#pragma once

/// The TimeSpan and DateTime of C#, as Newtonsoft writes them. Each is a `std::chrono` type that counts the same ticks.

#include <chrono>
#include <concepts>
#include <cstdint>
#include <ratio>
#include <string>

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/core/result.hpp>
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

namespace detail {

struct time_span_adapter {
    static std::string save(time_span span) { return format_time_span(span.count()); }
    static result<time_span> load(const std::string& text) {
        const result<std::int64_t> ticks = parse_time_span(text);
        if (!ticks) return ticks.error();
        return time_span(dotnet_ticks(*ticks));
    }
};

struct date_time_adapter {
    static result<std::string> save(date_time at) {
        if (at == date_time()) return std::string("0001-01-01T00:00:00");
        return time_point_adapter<dotnet_time>::save(at);
    }
    static result<date_time> load(const std::string& text) {
        const result<dotnet_time> at = time_point_adapter<dotnet_time>::load(text);
        if (!at) return at.error();
        return date_time(*at);
    }
};

}  // namespace detail

template <> struct describe<time_span> : detail::built_in {
    static constexpr detail::time_span_adapter value{};
};

template <> struct describe<date_time> : detail::built_in {
    static constexpr detail::date_time_adapter value{};
};

}  // namespace keepsake
