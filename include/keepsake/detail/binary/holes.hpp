#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <keepsake/detail/binary/matches.hpp>
#include <keepsake/detail/json/migration/holes.hpp>

namespace keepsake::detail::bin {

/// A value that stands empty in the text. Its mark says all of this, so it may be moved or copied.
struct hole {
    enum kind : std::uint8_t {
        /// The reader is sure to come for it with a type that is much the same. Its bytes have not been checked.
        expected,
        /// What becomes of it is not known. Its bytes have been checked.
        loose,
        /// The root, of whatever form.
        whole
    };

    std::size_t role = expected;
    /// Which of the load's bodies, and the type's number in that.
    std::size_t source = 0, type = 0;
    std::size_t offset = 0, size = 0;

    /// Each number is its bits from the lowest, with a tab for 1, and then a line feed.
    [[nodiscard]] std::string text(bool braces) const {
        std::string mark = concat({braces ? "{" : "[", hole_sign});
        for (std::size_t number : {role, source, type, offset, size}) {
            for (; number != 0; number /= 2) mark += number % 2 != 0 ? '\t' : ' ';
            mark += '\n';
        }
        return mark += braces ? '}' : ']';
    }

    /// Of the hole that `text` starts with.
    static std::size_t length(std::string_view text) {
        return (std::min)(text.find_first_of("]}"), text.size() - 1) + 1;
    }

    static hole from(std::string_view text) {
        std::array<std::size_t, 5> numbers{};
        std::size_t next = 0;
        std::size_t bit = 1;
        for (const char c : text.substr(0, length(text)).substr(1 + hole_sign.size())) {
            if (c == '\t' && next < numbers.size()) numbers[next] += bit;
            next += c == '\n' ? 1 : 0;
            bit = c == '\n' ? 1 : bit * 2;
        }
        return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    }
};

/// Calls `visit(offset, text)` for each hole of `json`, until it returns false.
template <class Visit> bool each_hole(std::string_view json, Visit visit) {
    for (std::size_t at = json.find(hole_sign, 1); at != std::string_view::npos; at = json.find(hole_sign, at + 1)) {
        if (!visit(at - 1, json.substr(at - 1, hole::length(json.substr(at - 1))))) return false;
    }
    return true;
}

/// Where a transcoder is to cut holes. With no types they are all loose.
struct hole_plan {
    /// Less than this is quicker to carry along as text.
    static constexpr std::size_t shortest_loose = 64;

    std::size_t source;
    matches* known = nullptr;
    /// The ids of pointers are only found in text.
    bool has_pointers = false;
    /// Types that could not be read from the data after all.
    std::span<const unpack_table* const> refused{};

    [[nodiscard]] bool can_read(const match& types) const {
        return (types.fits || types.plain) && !(has_pointers && types.to.operations.layout->operations.holds_ids);
    }

    [[nodiscard]] bool expects(const match& types) const {
        return can_read(types) && std::ranges::count(refused, &types.to) == 0;
    }

    [[nodiscard]] std::string cut(bool is_loose, const body& in, const node& type, std::string_view data,
                                  bool braces) const {
        return hole{is_loose ? hole::loose : hole::expected, source, in.number_of(type), in.offset(data.data()),
                    data.size()}
            .text(braces);
    }
};

}  // namespace keepsake::detail::bin
