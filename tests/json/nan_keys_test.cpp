// A sorted container takes NaN for any key, and a load must not.
#include <compare>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>

#include "support/json.hpp"

namespace nan_keys_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

struct Spot {
    int floor;
    double x;
    auto operator<=>(const Spot&) const = default;
};

/// Under -ffast-math a comparison with NaN may give anything, so a container may well find a place for one.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
constexpr bool compares_anyhow = true;
#else
constexpr bool compares_anyhow = false;
#endif

TEST_CASE("a NaN key fails the load, and salvage keeps every other entry" * doctest::skip(compares_anyhow)) {
    using Curve = std::map<float, int>;
    for (const char* text : {R"({"NaN":9,"0.5":1,"2":2})", R"({"0.5":1,"NaN":9,"2":2})", R"({"0.5":1,"2":2,"NaN":9})",
                             R"([{"key":0.5,"value":1},{"key":"NaN","value":9},{"key":2,"value":2}])"}) {
        CHECK(ks::from_json<Curve>(text).error().code == errc::invalid_value);
        const auto salvaged = ks::from_json<Curve>(text, {.salvage = true});
        CHECK((*salvaged == Curve{{0.5F, 1}, {2.0F, 2}}));
        CHECK(salvaged.warnings().size() == 1);
    }
}

TEST_CASE("NaN in a set, or in a part of a key" * doctest::skip(compares_anyhow)) {
    const std::vector<float> numbers{not_a_number, 1, 2};
    CHECK(ks::from_json<std::set<float>>(*ks::to_json(numbers)).error().code == errc::invalid_value);
    CHECK(ks::from_binary<std::set<float>>(*ks::to_binary(numbers)).error().code == errc::invalid_value);
    CHECK((*ks::from_binary<std::set<float>>(*ks::to_binary(numbers), {.salvage = true}) == std::set<float>{1, 2}));
    CHECK(failure_of(ks::from_json<std::set<Spot>>(R"([{"floor":1,"x":2},{"floor":1,"x":"NaN"}])")) ==
          place(errc::invalid_value, "/1"));
    CHECK(failure_of(ks::from_json<std::set<std::pair<int, float>>>(R"([[1,2],[1,"NaN"]])")) ==
          place(errc::invalid_value, "/1"));
}

/// Its comparisons with NaN disagree from one call to the next, as they may under -ffast-math.
struct fickle_less {
    static inline std::minstd_rand dice;
    bool operator()(float a, float b) const {
        const auto is_nan = [](float number) { return ks::to_json(number)->starts_with('"'); };
        return is_nan(a) || is_nan(b) ? dice() % 3 == 0 : a < b;
    }
};

template <class T> bool is_whole_or_refused(const ks::result<T>& loaded) {
    return loaded ? loaded->size() == 3 : loaded.error().code == errc::invalid_value;
}

TEST_CASE("however NaN compares, no entry is lost unnoticed") {
    for (int i = 0; i < 100; ++i) {
        CHECK(is_whole_or_refused(ks::from_json<std::set<float, fickle_less>>(R"([1,"NaN",2])")));
        CHECK(is_whole_or_refused(ks::from_json<std::map<float, int, fickle_less>>(R"({"1":1,"NaN":9,"2":2})")));
    }
    for (const char* text : {R"({"NaN":9,"0.5":1,"2":2})", R"({"0.5":1,"NaN":9,"2":2})", R"({"0.5":1,"2":2,"NaN":9})"})
        CHECK(is_whole_or_refused(ks::from_json<std::map<float, int>>(text)));
    for (const char* text : {R"([[1,"NaN"],[1,2],[1,3]])", R"([[1,2],[1,"NaN"],[1,3]])", R"([[1,2],[1,3],[1,"NaN"]])"})
        CHECK(is_whole_or_refused(ks::from_json<std::set<std::pair<int, float>>>(text)));
    CHECK(is_whole_or_refused(
        ks::from_json<std::set<Spot>>(R"([{"floor":1,"x":2},{"floor":1,"x":"NaN"},{"floor":2,"x":0}])")));
    const std::vector<float> numbers = *ks::from_json<std::vector<float>>(R"(["NaN",1,2])");
    CHECK(is_whole_or_refused(ks::from_binary<std::set<float>>(*ks::to_binary(numbers))));
}

TEST_CASE("a NaN key that the container could hold reads back") {
    const std::map<float, int> alone{{not_a_number, 1}};
    CHECK(ks::from_json<std::map<float, int>>(*ks::to_json(alone))->size() == 1);
    CHECK(ks::from_binary<std::set<float>>(*ks::to_binary(std::set{not_a_number}))->size() == 1);
    CHECK(ks::from_json<std::unordered_map<float, int>>(R"({"0.5":1,"NaN":2})")->size() == 2);
    CHECK(ks::from_json<std::set<float>>(R"(["Infinity","-Infinity",1,1])")->size() == 3);
}

}  // namespace nan_keys_test
