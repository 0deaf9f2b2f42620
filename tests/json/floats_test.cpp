#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace floats_test {

template <class F> F parsed(const std::string& number) {
    // The quick path needs room after the number.
    const std::string text = number + ',' + std::string(20, ' ');
    F out{};
    REQUIRE(keepsake::detail::parse_float(text.data(), text.data() + text.size(), out) == text.data() + number.size());
    return out;
}

TEST_CASE("a decimal next to the middle of two floats reads as the nearer one") {
    std::mt19937 random(1);
    for (int turn = 0; turn < 50'000; ++turn) {
        const auto bits = static_cast<std::uint32_t>(0x3C000000U + random() % 0x11000000U);
        const double middle = (double{std::bit_cast<float>(bits)} + double{std::bit_cast<float>(bits + 1)}) / 2;
        std::array<char, 40> digits{};
        std::to_chars(digits.data(), digits.data() + digits.size(), turn % 3 == 0 ? -middle : middle,
                      std::chars_format::fixed, 15);
        std::string number(digits.data(), turn % 4 == 0 ? 1 + random() % 17 : 15);
        if (number.ends_with('.') || number == "-") number += '5';
        INFO(number);
        REQUIRE(parsed<float>(number) == std::strtof(number.c_str(), nullptr));
        REQUIRE(parsed<double>(number) == std::strtod(number.c_str(), nullptr));
    }
}

TEST_CASE("a misspelt float is refused, however much text follows it") {
    for (const std::string number : {"01", "-01.5", "00.5", "1.", "1.e5", ".5", "-", "-.5", "x", "1e", "+1"}) {
        INFO(number);
        CHECK_FALSE(keepsake::from_json<std::array<float, 2>>('[' + number + ",0]" + std::string(20, ' ')));
    }
}

}  // namespace floats_test
