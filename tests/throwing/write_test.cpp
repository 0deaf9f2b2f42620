#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

#include "throwing/faults.hpp"

namespace write_test {

namespace ks = keepsake;

struct Id {
    int number{};
    auto operator<=>(const Id&) const = default;
};

struct Save {
    std::string bad_text = std::string(2000, 'a').append(1, '\xFF');
    std::set<Id> ids{{1}, {2}};
    std::unordered_map<std::string, int> counts{{"b", 1}, {"a", 2}};
};

}  // namespace write_test

template <> struct keepsake::describe<write_test::Id> {
    static constexpr adapter value{[](write_test::Id id) {
                                       faults::callback();
                                       return id.number;
                                   },
                                   [](int number) { return write_test::Id{number}; }};
};

namespace write_test {

/// Fails each allocation of `call` in turn, and gives `check` each result.
template <class Call, class Check> void without_memory(Call call, Check check) {
    std::int64_t point = 0;
    for (;; ++point) {
        auto outcome = call();
        if (!faults::allocations.during(point, [&] { outcome = call(); })) break;
        REQUIRE(!outcome);
        CHECK(outcome.error().code == ks::errc::out_of_memory);
        check();
    }
    CHECK(point > 3);
}

TEST_CASE("a write that runs out of memory says so, and leaves no text") {
    const Save save;
    for (const bool pretty : {false, true}) {
        std::string out;
        const auto into = [&] {
            std::string("old").swap(out);
            return ks::to_json_into(out, save, {.pretty = pretty});
        };
        without_memory(into, [&] { CHECK(out.empty()); });
        without_memory([&] { return ks::to_json(save, {.pretty = pretty}); }, [] {});
    }
}

TEST_CASE("to_value reports a lack of memory") {
    const Save save;
    const ks::value whole = *ks::to_value(save);
    ks::result<ks::value> outcome = ks::value();
    std::int64_t point = 0;
    for (; faults::allocations.during(point, [&] { outcome = ks::to_value(save); }); ++point) {
        // Some allocations only save time, and the read goes on without them.
        CHECK((outcome ? *outcome == whole : outcome.error().code == ks::errc::out_of_memory));
    }
    CHECK(point > 3);
    CHECK((*outcome == whole));
}

TEST_CASE("an adapter's exception reaches the caller, and leaves no text") {
    const Save save;
    for (const bool pretty : {false, true}) {
        for (std::int64_t point = 0; point < 4; ++point) {
            std::string out = "old";
            const auto write = [&] { static_cast<void>(ks::to_json_into(out, save, {.pretty = pretty})); };
            CHECK_THROWS_AS(faults::callbacks.during(point, write), faults::thrown);
            CHECK(out.empty());
        }
    }
}

}  // namespace write_test
