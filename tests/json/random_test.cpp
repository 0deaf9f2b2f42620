#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/random.hpp>
#include <keepsake/json.hpp>

#include "support/json.hpp"

namespace random_test {
namespace ks = keepsake;

std::uint32_t fnv1a(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return hash;
}

/// Saves at each of these counts of draws, which lie around the ends of the engines' buffers. `recorded` is the hash of
/// the states as libc++ prints them, which is as the standard says, so every library must write the same files.
template <class Engine> void check_engine(std::uint32_t recorded) {
    std::string states;
    for (const unsigned draws : {0U, 1U, 11U, 12U, 23U, 24U, 311U, 312U, 313U, 623U, 624U, 625U, 1000U}) {
        CAPTURE(draws);
        Engine engine(7);
        engine.discard(draws);
        const std::string text = *ks::to_json(engine);
        states += text;
        Engine loaded = *ks::from_json<Engine>(text);
        CHECK(*ks::to_json(loaded) == text);
        int same = 0;
        while (same < 700 && loaded() == engine()) ++same;
        CHECK(same == 700);
        CHECK(*ks::to_json(loaded) == *ks::to_json(engine));
    }
    CHECK(fnv1a(states) == recorded);
}

TEST_CASE("an engine is saved as the standard's state, and its sequence continues") {
    check_engine<std::minstd_rand>(1682677573U);
    check_engine<std::mt19937>(1198573795U);
    check_engine<std::mt19937_64>(3038318019U);
    check_engine<std::ranlux24>(92812319U);
    check_engine<std::ranlux48_base>(843580932U);
    check_engine<std::knuth_b>(2572050946U);
    check_engine<std::independent_bits_engine<std::ranlux48, 64, std::uint64_t>>(1355332356U);
}

TEST_CASE("a state that the engine cannot have is an error") {
    const auto list = [](std::size_t count, std::uint64_t each, std::uint64_t last) {
        std::vector<std::uint64_t> numbers(count, each);
        numbers.back() = last;
        return *ks::to_json(numbers);
    };
    using ks::errc, support::failure_of, support::place;
    CHECK(failure_of(ks::from_json<std::minstd_rand>("[0]")) == place(errc::out_of_range, "/0"));
    CHECK(failure_of(ks::from_json<std::minstd_rand>("[2147483647]")) == place(errc::out_of_range, "/0"));
    CHECK(failure_of(ks::from_json<std::mt19937>(list(625, 1, 1))) == place(errc::wrong_length, ""));
    CHECK(failure_of(ks::from_json<std::mt19937>(list(624, 1, 1ULL << 32U))) == place(errc::out_of_range, "/623"));
    CHECK(failure_of(ks::from_json<std::mt19937>(list(624, 0, 0))) == place(errc::invalid_value, ""));
    CHECK(failure_of(ks::from_json<std::ranlux48_base>(list(13, 5, 2))) == place(errc::out_of_range, "/12"));
    CHECK(failure_of(ks::from_json<std::ranlux24>(list(26, 1, 24))) == place(errc::out_of_range, "/25"));
    // The last number picks an entry of the table.
    CHECK(failure_of(ks::from_json<std::knuth_b>(list(258, 1, 1ULL << 31U))) == place(errc::out_of_range, "/257"));
}

}  // namespace random_test
