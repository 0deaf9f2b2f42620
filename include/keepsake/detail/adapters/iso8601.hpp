#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>

namespace keepsake::detail {

struct instant {
    std::int64_t seconds;  ///< Since 1970, in UTC.
    std::int64_t nanoseconds;
};

inline constexpr std::int64_t seconds_per_day = 86400;
inline constexpr std::int64_t first_iso_second = -62167219200;  // 0000-01-01T00:00:00Z
inline constexpr std::int64_t last_iso_second = 253402300799;   // 9999-12-31T23:59:59Z

/// `2026-10-12T21:40:00.25Z`, with a fraction only as long as it needs to be. The year must have four digits.
inline std::string format_iso8601(instant at) {
    const std::int64_t since_first = at.seconds - first_iso_second;
    const std::int64_t day = since_first / seconds_per_day + first_iso_second / seconds_per_day;
    const std::int64_t clock = since_first % seconds_per_day;
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(static_cast<int>(day)))};
    std::string text;
    const auto add = [&text](std::int64_t number, std::size_t width, std::string_view after) {
        const std::string digits = std::to_string(number);
        text.append(width - digits.size(), '0').append(digits).append(after);
    };
    add(static_cast<int>(date.year()), 4, "-");
    add(static_cast<unsigned>(date.month()), 2, "-");
    add(static_cast<unsigned>(date.day()), 2, "T");
    add(clock / 3600, 2, ":");
    add(clock / 60 % 60, 2, ":");
    add(clock % 60, 2, at.nanoseconds != 0 ? "." : "");
    if (at.nanoseconds != 0) {
        add(at.nanoseconds, 9, "");
        text.erase(text.find_last_not_of('0') + 1);
    }
    return text + 'Z';
}

/// A date, then maybe a time after `T` or a space, with or without seconds, a fraction and a zone. No zone means UTC.
class iso8601_parser {
public:
    static std::optional<instant> parse(std::string_view text) {
        iso8601_parser in(text);
        instant at{in.date() * seconds_per_day, 0};
        if (in.take("Tt ")) {
            at.seconds += in.hours_and_minutes(true);
            if (in.take(":")) {
                at.seconds += in.number(2, 60);
                if (in.take(".,")) at.nanoseconds = in.fraction();
            }
            at.seconds -= in.zone();
        }
        return in.valid_ && in.rest_.empty() ? std::optional(at) : std::nullopt;
    }

private:
    explicit iso8601_parser(std::string_view text) : rest_(text) {}

    bool take(std::string_view any_of) {
        if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
        rest_.remove_prefix(1);
        return true;
    }

    void expect(std::string_view any_of) { valid_ = take(any_of) && valid_; }

    [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

    int number(int width, int most) {
        int sum = 0;
        for (; width > 0 && at_digit(); --width, rest_.remove_prefix(1)) sum = sum * 10 + (rest_.front() - '0');
        valid_ = valid_ && width == 0 && sum <= most;
        return sum;
    }

    std::int64_t date() {
        const std::chrono::year year(number(4, 9999));
        expect("-");
        const std::chrono::month month(static_cast<unsigned>(number(2, 12)));
        expect("-");
        const std::chrono::year_month_day full(year, month, std::chrono::day(static_cast<unsigned>(number(2, 31))));
        valid_ = valid_ && full.ok();
        return valid_ ? std::chrono::sys_days(full).time_since_epoch().count() : 0;
    }

    std::int64_t hours_and_minutes(bool minutes_required) {
        const std::int64_t hours = number(2, 23);
        const bool has_minutes = take(":") || at_digit() || minutes_required;
        return hours * 3600 + (has_minutes ? std::int64_t{number(2, 59)} * 60 : 0);
    }

    std::int64_t fraction() {
        valid_ = valid_ && at_digit();
        std::int64_t sum = 0;
        for (std::int64_t weight = 100'000'000; at_digit(); weight /= 10) sum += number(1, 9) * weight;
        return sum;
    }

    std::int64_t zone() {
        if (take("+")) return hours_and_minutes(false);
        if (take("-")) return -hours_and_minutes(false);
        take("Zz");
        return 0;
    }

    std::string_view rest_;
    bool valid_ = true;
};

}  // namespace keepsake::detail
