#include <doctest/doctest.h>

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

#include <fast_float/fast_float.h>

#include <keepsake/detail/json/spelling/decimal.hpp>
#include <keepsake/detail/json/spelling/dialects.hpp>
#include <keepsake/detail/json/spelling/integer.hpp>
#include <keepsake/detail/json/spelling/shortest.hpp>

#include "../support/corpus.hpp"

namespace spelling_test {

namespace detail = keepsake::detail;

/// What `spell` writes, or a complaint if it strays outside its 48 bytes.
template <class T> std::string text_of(char* (*spell)(char*, T), T value) {
    std::string buffer(64, '#');
    char* const out = buffer.data() + 8;
    char* const end = spell(out, value);
    if (!buffer.starts_with("########") || !buffer.ends_with("########")) return "(out of bounds)";
    return {out, end};
}

template <class T> std::string integer(T value) {
    return text_of<T>([](char* out, T n) { return detail::write_integer(out, n); }, value);
}
template <class Bits> std::string shortest(Bits bits) { return text_of<Bits>(detail::spell_shortest, bits); }
template <class Bits> std::string unity(Bits bits) { return text_of<Bits>(detail::spell_unity, bits); }
template <class Bits> std::string newtonsoft(Bits bits) { return text_of<Bits>(detail::spell_newtonsoft, bits); }

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

template <class Bits> using real = std::conditional_t<sizeof(Bits) == 4, float, double>;
template <class Bits> constexpr int fraction_bits = std::numeric_limits<real<Bits>>::digits - 1;
template <class Bits> constexpr Bits sign_bit = Bits{1} << (sizeof(Bits) * 8 - 1);
template <class Bits> constexpr Bits infinity = (sign_bit<Bits> - 1) >> fraction_bits<Bits> << fraction_bits<Bits>;

/// Not by strtod, which on MinGW rounds some doubles twice.
template <class Bits> Bits read(const std::string& text) {
    real<Bits> value = 0;
    REQUIRE(fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size());
    return bits_of(value);
}

template <class T> std::string standard(T value) {
    char buffer[48];
    return {buffer, std::to_chars(buffer, buffer + sizeof(buffer), value).ptr};
}

/// Sets the processor's treatment of subnormals for a scope, where the test knows how to.
class subnormal_mode {
public:
    subnormal_mode(const subnormal_mode&) = delete;
    subnormal_mode& operator=(const subnormal_mode&) = delete;
#if defined(__SSE2__)
    static constexpr bool settable = true;
    explicit subnormal_mode(bool flush) { _mm_setcsr(flush ? saved_ | 0x8040U : saved_ & ~0x8040U); }
    ~subnormal_mode() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#else
    static constexpr bool settable = false;
    explicit subnormal_mode(bool /*flush*/) {}
#endif
};

/// Finite values other than zero: around every power of two and ten, short decimals, and random ones.
template <class Bits> std::vector<Bits> sample() {
    std::vector<Bits> values;
    const auto add = [&](Bits bits) {
        const Bits magnitude = bits & ~sign_bit<Bits>;
        if (magnitude != 0 && magnitude < infinity<Bits>) values.push_back(bits);
    };
    const auto add_around = [&](Bits bits) {
        for (const Bits near : {Bits{bits - 1}, bits, Bits{bits + 1}}) add(near);
    };
    for (Bits bits = 0; bits <= infinity<Bits>; bits += Bits{1} << fraction_bits<Bits>) add_around(bits);
    for (int bit = 0; bit < fraction_bits<Bits>; ++bit) add_around(Bits{1} << bit);
    for (int tens = -324; tens <= 308; ++tens) add_around(read<Bits>("1e" + std::to_string(tens)));

    if constexpr (sizeof(Bits) == 8) {
        // Of all doubles, these come nearest to a whole number of quarters when they are scaled.
        add_around(bits_of(5592117679628511 * 0x1p163));
        add_around(bits_of(8887055249355788 * 0x1p664));
    }

    std::mt19937_64 random(7);
    for (int i = 0; i < 4000; ++i) {
        add(static_cast<Bits>(random()));
        const std::uint64_t digits = random() % detail::numerals::power_of_ten(1 + i % 9);
        add_around(read<Bits>(std::to_string(digits) + "e" + std::to_string(i % 23 - 13)));
    }
    for (int i = 0; i < 200; ++i) add(static_cast<Bits>(random() >> (64 - fraction_bits<Bits>)));
    return values;
}

template <class T> void check_integers() {
    std::vector<T> values = {(std::numeric_limits<T>::min)(), (std::numeric_limits<T>::max)()};
    const auto add = [&](std::uint64_t n) { values.insert(values.end(), {static_cast<T>(n), static_cast<T>(0 - n)}); };
    for (std::uint64_t n = 0; n < 2100; ++n) add(n);
    for (int k = 0; k < 20; ++k) {
        const std::uint64_t power = detail::numerals::power_of_ten(k);
        for (const std::uint64_t n : {power - 1, power, power + 1, (power << 32) - 1, power << 32}) add(n);
    }
    std::mt19937_64 random(7);
    for (int i = 0; i < 2000; ++i) add(random() >> i % 64);
    for (const T value : values) REQUIRE(integer(value) == standard(value));
}

TEST_CASE("integers are spelt as std::to_chars spells them") {
    check_integers<std::int32_t>();
    check_integers<std::uint32_t>();
    check_integers<std::int64_t>();
    check_integers<std::uint64_t>();
}

TEST_CASE("the shortest spelling takes the shorter notation, and ties go to even") {
    CHECK(shortest(std::uint32_t{0}) == "0");
    CHECK(shortest(sign_bit<std::uint32_t>) == "-0");
    CHECK(shortest(std::uint64_t{0}) == "0");
    CHECK(shortest(sign_bit<std::uint64_t>) == "-0");
    CHECK(shortest(bits_of(0.3F)) == "0.3");
    CHECK(shortest(bits_of(-1.0F)) == "-1");
    CHECK(shortest(bits_of(0.001F)) == "0.001");
    CHECK(shortest(bits_of(0.0001F)) == "1e-04");
    CHECK(shortest(bits_of(10000.0F)) == "10000");
    CHECK(shortest(bits_of(100000.0F)) == "1e+05");
    CHECK(shortest(bits_of(1.2345679e10F)) == "12345678848");
    CHECK(shortest(bits_of(2097152.25F)) == "2097152.2");
    CHECK(shortest(bits_of(2097152.75F)) == "2097152.8");
    CHECK(shortest(bits_of(0.1 + 0.2)) == "0.30000000000000004");
    CHECK(shortest(bits_of(65535.0)) == "65535");
    CHECK(shortest(bits_of(100000.0)) == "1e+05");
    CHECK(shortest(bits_of(0x1p64)) == "18446744073709551616");
    CHECK(shortest(bits_of(0x1p70)) == "1180591620717411303424");
    CHECK(shortest(bits_of(0x1p74)) == "1.888946593147858e+22");
    CHECK(shortest(bits_of(1e23)) == "1e+23");
    CHECK(shortest(bits_of(1125899906842624.25)) == "1125899906842624.2");
}

TEST_CASE_TEMPLATE("the shortest spelling is that of std::to_chars", Bits, std::uint32_t, std::uint64_t) {
    const subnormal_mode keep(false);
    for (const Bits bits : sample<Bits>()) {
        const std::string expected = standard(std::bit_cast<real<Bits>>(bits));
        // Where subnormals are flushed and cannot be restored, std::to_chars is no reference for them.
        if (!subnormal_mode::settable && (expected == "0" || expected == "-0")) continue;
        REQUIRE(shortest(bits) == expected);
    }
}

TEST_CASE_TEMPLATE("every spelling reads back", Bits, std::uint32_t, std::uint64_t) {
    const subnormal_mode keep(false);
    for (const Bits bits : sample<Bits>()) {
        REQUIRE(read<Bits>(shortest(bits)) == bits);
        REQUIRE(read<Bits>(unity(bits)) == bits);
        REQUIRE(read<Bits>(newtonsoft(bits)) == bits);
    }
}

TEST_CASE("subnormals keep their digits when the processor flushes them to zero") {
    const subnormal_mode flush(true);
    CHECK(shortest(std::uint32_t{1}) == "1e-45");
    CHECK(shortest(std::uint64_t{1}) == "5e-324");
    CHECK(shortest(std::uint64_t{0x800f'ffff'ffff'ffff}) == "-2.225073858507201e-308");
    CHECK(unity(std::uint32_t{1}) == "1.401298464324817e-45");
    CHECK(unity(std::uint64_t{1}) == "5e-324");
    CHECK(newtonsoft(std::uint32_t{1}) == "1.401298E-45");
    CHECK(newtonsoft(std::uint64_t{1}) == "4.94065645841247E-324");
}

TEST_CASE("JsonUtility's spelling") {
    CHECK(unity(std::uint32_t{0}) == "0.0");
    CHECK(unity(sign_bit<std::uint32_t>) == "-0.0");
    CHECK(unity(bits_of(-590.0F)) == "-590.0");
    CHECK(unity(bits_of(0.15F)) == "0.15000000596046449");
    CHECK(unity(bits_of(0.15)) == "0.15");
    CHECK(unity(bits_of(1e-6)) == "0.000001");
    CHECK(unity(bits_of(1e-7)) == "1e-7");
    CHECK(unity(bits_of(3.6e-13)) == "3.6e-13");
    CHECK(unity(bits_of(1e20)) == "100000000000000000000.0");
    CHECK(unity(bits_of(1e21)) == "1e21");
    CHECK(unity(bits_of(3.4e38)) == "3.4e38");
}

TEST_CASE("Newtonsoft's spelling") {
    CHECK(newtonsoft(sign_bit<std::uint32_t>) == "0.0");
    CHECK(newtonsoft(sign_bit<std::uint64_t>) == "0.0");
    CHECK(newtonsoft(bits_of(0.15F)) == "0.15");
    CHECK(newtonsoft(bits_of(0.0001F)) == "0.0001");
    CHECK(newtonsoft(bits_of(0.00001F)) == "1E-05");
    CHECK(newtonsoft(bits_of(9999999.0F)) == "9999999.0");
    CHECK(newtonsoft(bits_of(1e7F)) == "1E+07");
    CHECK(newtonsoft(bits_of(16777216.0F)) == "16777216.0");
    CHECK(newtonsoft(bits_of(1048576.125F)) == "1048576.13");
    CHECK(newtonsoft(bits_of(1.0 / 3)) == "0.33333333333333331");
    CHECK(newtonsoft(bits_of(1e14)) == "100000000000000.0");
    CHECK(newtonsoft(bits_of(-1e15)) == "-1E+15");
    CHECK(newtonsoft(bits_of(1125899906842624.25)) == "1125899906842624.3");
}

void check_rows(const char* file, std::string (*spell)(std::uint32_t)) {
    std::istringstream rows(support::read_file(support::corpus(file)));
    std::uint32_t bits = 0;
    int count = 0;
    for (std::string expected; rows >> std::hex >> bits >> expected; ++count) CHECK(spell(bits) == expected);
    CHECK(rows.eof());
    CHECK(count > 0);
}

TEST_CASE("floats are spelt as Unity and Newtonsoft spelt them" * doctest::skip(support::no_corpus())) {
    check_rows("floats/unity.tsv", unity<std::uint32_t>);
    check_rows("floats/newtonsoft.tsv", newtonsoft<std::uint32_t>);
}

TEST_CASE("every real number in Unity's files is spelt the same again" * doctest::skip(support::no_corpus())) {
    int count = 0;
    for (const auto& file : std::filesystem::directory_iterator(support::corpus("unity"))) {
        const std::string text = support::read_file(file.path());
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (text[at] == '"') {
                for (++at; text.at(at) != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
            } else if (text[at] == '-' || (text[at] >= '0' && text[at] <= '9')) {
                const std::string number = text.substr(at, text.find_first_not_of("0123456789.e-", at) - at);
                at += number.size() - 1;
                if (number.find_first_of(".e") == std::string::npos) continue;
                CHECK(unity(read<std::uint32_t>(number)) == number);
                ++count;
            }
        }
    }
    CHECK(count > 0);
}

#if defined(__SIZEOF_INT128__)
TEST_CASE("a compiler with no 128-bit type gets the same products") {
    std::vector<std::uint64_t> values = {0, 1, 0xffff'ffff, 0x1'0000'0000, std::uint64_t{1} << 63, ~std::uint64_t{0}};
    std::mt19937_64 random(7);
    while (values.size() < 20) values.push_back(random());
    for (const std::uint64_t a : values) {
        for (const std::uint64_t b : values) {
            for (const std::uint64_t carry : values) {
                const detail::numerals::wide by_halves = detail::numerals::multiply_by_halves(a, b, carry);
                REQUIRE(by_halves.high == detail::numerals::multiply(a, b, carry).high);
                REQUIRE(by_halves.low == a * b + carry);
            }
        }
    }
}
#endif

struct leading_bits {
    std::uint64_t floor = 0;
    std::uint64_t next_64 = 0;
    bool is_exact = true;
    int log2 = 0;
};

/// 10^k by schoolbook arithmetic that shares nothing with the library.
leading_bits derive_power(int k) {
    constexpr int point = 40;
    std::vector<std::uint64_t> limbs(2 * std::size_t{point});
    limbs[point] = 1;
    for (int step = 0; step < std::abs(k); ++step) {
        std::uint64_t carry = 0;
        for (std::size_t i = 0; i < limbs.size(); ++i) {
            std::uint64_t& limb = limbs[k > 0 ? i : limbs.size() - 1 - i];
            const std::uint64_t n = k > 0 ? limb * 10 + carry : carry << 32 | limb;
            limb = k > 0 ? n & 0xffff'ffff : n / 10;
            carry = k > 0 ? n >> 32 : n % 10;
        }
    }
    const auto bit = [&](int i) { return limbs[static_cast<std::size_t>(i / 32)] >> i % 32 & 1; };
    int top = 64 * point - 1;
    while (bit(top) == 0) --top;

    leading_bits power{.log2 = top - 32 * point};
    for (int i = top; i > top - 64; --i) power.floor = power.floor << 1 | bit(i);
    for (int i = top - 64; i > top - 128; --i) power.next_64 = power.next_64 << 1 | bit(i);
    for (int i = top - 64; i >= 0; --i) power.is_exact = power.is_exact && bit(i) == 0;
    return power;
}

TEST_CASE("the tables hold the powers of ten") {
    int k = detail::numerals::first_float_power;
    for (const std::uint64_t entry : detail::numerals::float_powers) {
        const leading_bits power = derive_power(k);
        CHECK(entry == power.floor + (power.is_exact ? 0 : 1));
        CHECK(detail::numerals::floor_log2_pow10(k) == power.log2);
        ++k;
    }
    k = detail::numerals::first_double_power;
    for (const detail::numerals::wide entry : detail::numerals::double_powers) {
        const leading_bits power = derive_power(k);
        CHECK(entry.high == power.floor);
        CHECK(entry.low == power.next_64 + (k >= 0 && k <= 55 ? 0 : 1));  // 5^55 is the last to fit
        CHECK(detail::numerals::floor_log2_pow10(k) == power.log2);
        k += detail::numerals::double_power_step;
    }
    k = detail::numerals::first_grisu_power;
    for (const std::uint64_t entry : detail::numerals::grisu_powers) {
        const leading_bits power = derive_power(k);
        CHECK(entry == power.floor + (power.next_64 >> 63));
        CHECK(detail::numerals::floor_log2_pow10(k) == power.log2);
        k += 8;
    }
}

}  // namespace spelling_test
