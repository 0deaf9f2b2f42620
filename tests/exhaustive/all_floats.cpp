// Checks the float printer against std::to_chars on every finite float, or on the bit patterns FIRST to LAST.
// All 2^32 take minutes, so this is no part of the test suite.

#include <bit>
#include <charconv>
#include <cstdint>
#include <iostream>
#include <string_view>
#include <system_error>

#include <keepsake/detail/json/spelling/shortest.hpp>

namespace {

bool parse_hex(std::string_view text, std::uint32_t& bits) {
    if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bits, 16);
    return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

int main(int argc, char** argv) {
    std::uint32_t first = 0;
    std::uint32_t last = 0xffff'ffff;
    if (argc != 1 && (argc != 3 || !parse_hex(argv[1], first) || !parse_hex(argv[2], last) || first > last)) {
        std::cerr << "usage: all_floats [FIRST LAST]\nFIRST <= LAST are 32-bit patterns in hexadecimal.\n";
        return 2;
    }

    std::uint64_t checked = 0;
    std::uint64_t wrong = 0;
    for (std::uint64_t pattern = first; pattern <= last; ++pattern) {
        const auto bits = static_cast<std::uint32_t>(pattern);
        if ((bits >> 23 & 0xff) == 0xff) continue;
        char ours[48];
        char theirs[48];
        const std::string_view got(ours, keepsake::detail::spell_shortest(ours, bits));
        const std::string_view expected(theirs, std::to_chars(theirs, theirs + 48, std::bit_cast<float>(bits)).ptr);
        ++checked;
        if (got != expected && ++wrong <= 20) {
            std::cout << std::hex << bits << std::dec << ": " << got << ", expected " << expected << '\n';
        }
    }
    std::cout << checked << " floats checked, " << wrong << " wrong\n";
    return wrong == 0 ? 0 : 1;
}
