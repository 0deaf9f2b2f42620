#pragma once

/// Durations and times are known by what they can do, so that in the compiled mode a file need not parse <chrono>.

#include <concepts>
#include <cstdint>
#include <ratio>
#include <string>
#include <string_view>
#include <type_traits>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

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

// Each asks for a function that returns the type itself, which leaves out a derived class.

template <class T>
concept duration_like = requires(const T& span) {
    T::period::den;
    { span.count() } -> std::same_as<typename T::rep>;
    { T::zero() } -> std::same_as<T>;
    requires !std::is_aggregate_v<T>;
};

template <class T>
concept system_time_like = requires(const T& at) {
    &T::clock::to_time_t;
    { at.time_since_epoch() } -> duration_like;
    { (T::min)() } -> std::same_as<T>;
};

template <class Duration> struct duration_adapter {
    static constexpr typename Duration::rep save(Duration span) { return span.count(); }
    static constexpr Duration load(typename Duration::rep count) { return Duration(count); }
};

template <class Time> struct time_point_adapter {
    using duration = typename Time::duration;
    using period = typename Time::period;

    static_assert(std::signed_integral<typename Time::rep> && (period::num == 1 || period::den == 1) &&
                      std::nano::den % period::den == 0,
                  "keepsake: a time point must count whole seconds, days, nanoseconds or the like; convert it with "
                  ".via(...)");

    static constexpr time_scale scale() {
        return {period::num, period::den, static_cast<std::int64_t>((duration::min)().count()),
                static_cast<std::int64_t>((duration::max)().count())};
    }

    static result<std::string> save(Time at) {
        const auto count = static_cast<std::int64_t>(at.time_since_epoch().count());
        if (count != at.time_since_epoch().count())
            return error{errc::out_of_range, "the time's count is over 64 bits"};
        return format_time(count, scale());
    }

    static result<Time> load(const std::string& text) {
        const result<std::int64_t> count = parse_time(text, scale());
        if (!count) return count.error();
        return Time(duration(static_cast<typename Time::rep>(*count)));
    }
};

}  // namespace detail

/// A duration is its count, in its own units.
template <detail::duration_like Duration> struct describe<Duration> : detail::built_in {
    static constexpr detail::duration_adapter<Duration> value{};
};

/// A time of the system clock is ISO 8601 text, in UTC. Other clocks start anew with each run, so they are not saved.
template <detail::system_time_like Time> struct describe<Time> : detail::built_in {
    static constexpr detail::time_point_adapter<Time> value{};
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/adapters/chrono-inl.hpp>
#endif
