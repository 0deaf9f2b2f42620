#pragma once

/// `std::chrono::year_month_day` as `"2026-10-12"`, and `year`, `month`, `day` and `weekday` as numbers.

#include <chrono>
#include <cstdint>
#include <string>

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

/// `Stored` holds every value of the part, valid or not.
template <class Part, class Number, class Stored> struct calendar_part_adapter {
    static constexpr Stored save(Part part) { return static_cast<Stored>(static_cast<Number>(part)); }
    static constexpr Part load(Stored number) { return Part(number); }
};

}  // namespace detail

template <> struct describe<std::chrono::year> : detail::built_in {
    static constexpr detail::calendar_part_adapter<std::chrono::year, int, std::int16_t> value{};
};
template <> struct describe<std::chrono::month> : detail::built_in {
    static constexpr detail::calendar_part_adapter<std::chrono::month, unsigned, std::uint8_t> value{};
};
template <> struct describe<std::chrono::day> : detail::built_in {
    static constexpr detail::calendar_part_adapter<std::chrono::day, unsigned, std::uint8_t> value{};
};

/// Sunday is 0.
template <> struct describe<std::chrono::weekday> : detail::built_in {
    [[maybe_unused]] static constexpr adapter value{
        [](std::chrono::weekday day) { return static_cast<std::uint8_t>(day.c_encoding()); },
        [](std::uint8_t number) { return std::chrono::weekday(number); }};
};

/// A date that was never set, which is all zeros, is `"0000-00-00"`. Any other must exist.
template <> struct describe<std::chrono::year_month_day> : detail::built_in {
    using date = std::chrono::year_month_day;
    using as_time = detail::time_point_adapter<std::chrono::sys_days>;
    [[maybe_unused]] static constexpr adapter value{
        [](const date& day) -> result<std::string> {
            if (day == date{}) return std::string("0000-00-00");
            if (!day.ok()) return error{errc::invalid_value, "the calendar has no such date"};
            result<std::string> text = as_time::save(day);
            if (text) text->resize(text->find('T'));
            return text;
        },
        [](const std::string& text) -> result<date> {
            if (text == "0000-00-00") return date{};
            const result<std::chrono::sys_days> day = as_time::load(text);
            if (!day) return error{errc::invalid_value, {}, "a date such as 2026-10-12", detail::in_quotes(text)};
            return date(*day);
        }};
};

}  // namespace keepsake
