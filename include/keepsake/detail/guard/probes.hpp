#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <keepsake/detail/guard/destinations.hpp>
#include <keepsake/detail/guard/fits.hpp>
#include <keepsake/detail/guard/stretch.hpp>
#include <keepsake/json/pointer.hpp>

// A value that a migration carries over in one save may still be lost in another: when it is large, or one of several.

namespace keepsake::detail::guard {

/// Tries other values in one place of a save.
struct probe {
    verdict& out;
    const std::string& path;
    const outline_node& old;
    /// What the migrations make of a save with this value in the place. None if they refuse it.
    std::function<std::optional<value>(const value&)> migrated;

    /// `sent` is a small number that has come to `end`, where a smaller one became `least`.
    void number(const destination& end, const outline_node& now, const value& sent, const value* least) const {
        const auto arrival = [&](const value& number) {
            const value save = migrated(number).value_or(value());
            const value* const found = find_pointer(save, end.pointer);
            return found != nullptr ? *found : value();
        };
        const auto is_less = [](const value& a, const value& b) {
            return a.get<double>() && b.get<double>() && *a.get<double>() < *b.get<double>();
        };
        // A number that is converted may be an index, so it is tried only with what an `int` cannot hold.
        const bool copied = end.holds(sent);
        const bool rises = least != nullptr && is_less(*least, *end.json);
        if (!copied && !(rises && old.range.max > INT32_MAX)) return;
        for (const value& tried : awkward_numbers()) {
            const bool is_large = is_less(sent, tried);
            if (!copied && !is_large) continue;
            const value got = arrival(tried);
            if (got == tried) continue;
            const std::string cause =
                concat({"the migration turns ", tried.number_text(), " into ", excerpt(to_json(got).value_or({}))});
            if (is_large && is_less(got, *end.json)) {
                out.lose(copied, path,
                         concat({cause, "; read it as ", type_name(old), ", and clamp it if it must fit"}));
            } else if (copied && takes(now, tried)) {
                out.doubt(path, cause + ", though it keeps other numbers; make sure that it should");
            }
        }
    }

    /// The migrations tell the elements `a` and `b` apart, so each must affect the result wherever it stands.
    void elements(const sampler& samples, const value& a, const value& b, bool stays_a_collection) const {
        const auto alike = [&](const value& first, const value& second) {
            const std::optional<value> one = migrated(first);
            return one && one == migrated(second);
        };
        bool drops = false;
        if (old.size.value_or(0) > 1) {
            const value::array all(*old.size, a);
            value::array first = all;
            value::array last = all;
            first.front() = last.back() = b;
            drops = alike(all, first) != alike(all, last);
        } else if (!old.size) {
            const auto with = [&](const value* first, const value* second) {
                return samples.collection(old, first, second);
            };
            // One that is left out even when it is alone has been filtered.
            const auto displaced = [&](const value& kept, const value& other) {
                return with(&a, &b) != kept && alike(with(&a, &b), kept) && !alike(other, sampler::empty(old));
            };
            drops = alike(with(&a, nullptr), with(&b, nullptr)) || displaced(with(&a, nullptr), with(nullptr, &b)) ||
                    displaced(with(nullptr, &b), with(&a, nullptr));
        }
        if (!drops) return;
        out.lose(stays_a_collection && !old.size, path,
                 "the migration carries over only some of the elements; make sure that its loop takes them all");
    }

private:
    /// What a narrower type would refuse, wrap to 1 or less, or round.
    [[nodiscard]] value::array awkward_numbers() const {
        value::array numbers;
        if (old.kind == shape::floating) numbers.emplace_back(old.size == 32U ? 0.5 : 0.1234567890123);
        if (old.kind == shape::floating || old.range.min < 0) numbers.emplace_back(-1);
        for (const unsigned bits : {32U, 31U, 16U, 15U, 8U, 7U}) {
            if ((old.range.max >> bits) == 0) continue;
            numbers.emplace_back((std::uint64_t{1} << bits) + 1);
            break;
        }
        return numbers;
    }

    [[nodiscard]] bool takes(const outline_node& now, const value& number) const {
        if (now.kind == shape::floating) return now.size == 64U || old.size == 32U;
        std::uint64_t bits = 0;
        return number.get<std::int64_t>() && to_integer(number.number_text(), now.range, bits) == integer_fit::fits;
    }
};

}  // namespace keepsake::detail::guard
