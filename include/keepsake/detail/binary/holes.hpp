#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/binary/matches.hpp>

namespace keepsake::detail::bin {

/// A list, a map or bytes that stand empty in the text, and are to be read from the data.
struct hole {
    match* types;
    std::string_view data;
    bool filled = false;
};

/// A hole is followed by its number in white space: a tab, then the bits from the lowest, with a tab for 1. Its offset
/// would not do, as the reader moves the text when it migrates another part of it.
inline std::string hole_mark(std::size_t number) {
    std::string mark = "\t";
    for (; number != 0; number /= 2) mark += number % 2 != 0 ? '\t' : ' ';
    return mark;
}

/// `no_index` unless `text` starts with a hole.
inline std::size_t hole_number(std::string_view text) {
    if (text.size() < 3 || text[2] != '\t') return no_index;
    std::size_t number = 0;
    for (std::size_t i = 3, bit = 1; i != text.size() && is_space(text[i]); ++i, bit *= 2)
        number += text[i] == '\t' ? bit : 0;
    return number;
}

/// Where a load wants holes, and those that it got.
struct hole_plan {
    matches known;
    /// The ids of pointers are only found in text.
    bool has_pointers;
    /// Types that could not be read from the data after all.
    std::vector<const unpack_table*> refused{};
    std::vector<hole> holes{};

    [[nodiscard]] std::string next_mark() const { return hole_mark(holes.size()); }
};

}  // namespace keepsake::detail::bin
