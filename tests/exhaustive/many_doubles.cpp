// Checks the double printer against std::to_chars on 99 million seeded values: random bits, subnormals, whole numbers,
// and decimals of each length with their neighbours. It takes too long for the test suite.

#include <bit>
#include <charconv>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <string_view>

#include <fast_float/fast_float.h>

#include <keepsake/detail/json/spelling/shortest.hpp>

int main() {
    std::uint64_t checked = 0;
    std::uint64_t wrong = 0;
    const auto check = [&](std::uint64_t bits) {
        if ((bits >> 52 & 0x7ff) == 0x7ff) return;
        char ours[48];
        char theirs[48];
        const std::string_view got(ours, keepsake::detail::spell_shortest(ours, bits));
        const std::string_view expected(theirs, std::to_chars(theirs, theirs + 48, std::bit_cast<double>(bits)).ptr);
        ++checked;
        if (got != expected && ++wrong <= 20) {
            std::cout << std::hex << bits << std::dec << ": " << got << ", expected " << expected << '\n';
        }
    };

    std::mt19937_64 random(1);
    const auto of_any_length = [&] {
        const std::uint64_t bits = random();
        return bits >> random() % 64;
    };
    const auto check_around_decimal = [&](int exponent) {
        const std::string text = std::to_string(of_any_length()) + "e" + std::to_string(exponent);
        double value = 0;
        fast_float::from_chars(text.data(), text.data() + text.size(), value);
        const auto bits = std::bit_cast<std::uint64_t>(value);
        for (const std::uint64_t neighbour : {bits - 1, bits, bits + 1}) check(neighbour);
    };
    for (int i = 0; i < 10'000'000; ++i) {
        check(random());
        check(random() << i % 52);
        check(of_any_length());
        check(std::bit_cast<std::uint64_t>(static_cast<double>(of_any_length())));
        check_around_decimal(i % 650 - 341);
        check_around_decimal(i % 47 - 24);
    }
    std::cout << checked << " doubles checked, " << wrong << " wrong\n";
    return wrong == 0 ? 0 : 1;
}
