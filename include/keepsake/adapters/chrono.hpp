#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <ratio>
#include <string>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/adapters/iso8601.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

template <class Duration> struct duration_adapter {
    static constexpr typename Duration::rep save(Duration span) { return span.count(); }
    static constexpr Duration load(typename Duration::rep count) { return Duration(count); }
};

template <class Duration> struct time_point_adapter {
    using time_point = std::chrono::sys_time<Duration>;
    using period = typename Duration::period;

    static_assert(std::signed_integral<typename Duration::rep> && (period::num == 1 || period::den == 1) &&
                      std::nano::den % period::den == 0,
                  "keepsake: a time point must count whole seconds, days, nanoseconds or the like; convert it with "
                  ".via(...)");

    static result<std::string> save(time_point at) {
        // Split in the time point's own units, as converting the whole count could overflow.
        const auto count = static_cast<std::int64_t>(at.time_since_epoch().count());
        if (count != at.time_since_epoch().count())
            return error{errc::out_of_range, "the time's count is over 64 bits"};
        const bool borrow = count % period::den < 0;
        const std::int64_t whole = count / period::den - (borrow ? 1 : 0);
        const std::int64_t part = count % period::den + (borrow ? period::den : 0);
        if (whole < first_iso_second / period::num || whole > last_iso_second / period::num) {
            return error{errc::out_of_range, "the time is outside the years 0 to 9999"};
        }
        return format_iso8601({whole * period::num, part * (std::nano::den / period::den)});
    }

    /// A time that is finer than the type is rounded down.
    static result<time_point> load(const std::string& text) {
        const auto at = iso8601_parser::parse(text);
        if (!at) return error{errc::invalid_value, {}, "a time such as 2026-10-12T21:40:00Z", in_quotes(text)};
        const std::int64_t whole = at->seconds / period::num - (at->seconds % period::num < 0 ? 1 : 0);
        const std::int64_t part = at->nanoseconds / (std::nano::den / period::den);
        constexpr std::int64_t most = (Duration::max)().count();
        constexpr std::int64_t least = (Duration::min)().count();
        // Before 1970, count down from the next whole unit, so that the earliest time does not overflow on the way.
        const std::int64_t base = whole < 0 ? whole + 1 : whole;
        const std::int64_t rest = whole < 0 ? part - period::den : part;
        if (whole < 0 ? base < (least - rest) / period::den : base > (most - rest) / period::den) {
            return error{errc::out_of_range, {}, "a time that the member's type can hold", in_quotes(text)};
        }
        return time_point(Duration(static_cast<typename Duration::rep>(base * period::den + rest)));
    }
};

}  // namespace detail

/// A duration is its count, in its own units.
template <class Rep, class Period> struct describe<std::chrono::duration<Rep, Period>> {
    static constexpr detail::duration_adapter<std::chrono::duration<Rep, Period>> value{};
};

/// A time of the system clock is ISO 8601 text, in UTC. Other clocks start anew with each run, so they are not saved.
template <class Duration> struct describe<std::chrono::time_point<std::chrono::system_clock, Duration>> {
    static constexpr detail::time_point_adapter<Duration> value{};
};

}  // namespace keepsake
