#pragma once

#include <bitset>
#include <cstddef>
#include <string>

#include <keepsake/core/result.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {

/// A bitset is a string of 0 and 1, with bit 0 last. A shorter one loads, so a game can add bits.
template <std::size_t N> struct describe<std::bitset<N>> : detail::built_in {
    static constexpr adapter value{
        [](const std::bitset<N>& bits) { return bits.to_string(); },
        [](const std::string& text) -> result<std::bitset<N>> {
            const std::size_t excess = text.size() > N ? text.size() - N : 0;
            if (text.find_first_not_of("01") != std::string::npos || text.find('1') < excess) {
                return error{errc::invalid_value,
                             {},
                             "up to " + std::to_string(N) + " digits, each 0 or 1",
                             detail::in_quotes(text)};
            }
            return std::bitset<N>(text, excess);
        }};
};

}  // namespace keepsake
