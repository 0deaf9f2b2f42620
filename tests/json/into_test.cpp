#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/math.hpp>
#include <keepsake/json.hpp>

namespace into_test {

namespace ks = keepsake;

/// Assigning a number tells a listener, which a read must not replace.
struct Watched {
    int number = 0;
    int* changes = nullptr;
    Watched& operator=(int next) {
        number = next;
        if (changes != nullptr) ++*changes;
        return *this;
    }
};
struct Order {
    bool falling = false;
    bool operator()(int a, int b) const { return falling ? a > b : a < b; }
};
struct Pet {
    int age = 0;
    int weight = 0;
    int cache = 0;
};
struct Live {
    Watched score;
    std::unique_ptr<Pet> pet;
    std::set<int, Order> ranks;
    ks::rect view;
};
struct Locked {
    int count = 0;
    std::mutex lock;
};
struct Shared {
    int gold = 0;
    std::optional<Locked> chest;
};

}  // namespace into_test

template <> struct keepsake::describe<into_test::Watched> {
    static constexpr adapter value{[](const into_test::Watched& held) { return held.number; }, [](int n) { return n; }};
};
template <> struct keepsake::describe<into_test::Pet> {
    static constexpr auto value = record(field<&into_test::Pet::cache>.skip());
};
template <> struct keepsake::describe<into_test::Locked> {
    static constexpr auto value = record(field<&into_test::Locked::lock>.skip());
};

namespace into_test {

TEST_CASE("a read into a live object keeps what is not saved, on both paths") {
    const std::string view = R"("view":{"serializedVersion":"2","x":1,"y":6,"width":7,"height":8})";
    for (const std::string& text : {R"({"score":5,"pet":{"age":3,"weight":2},"ranks":[1,2],)" + view + "}",
                                    std::string(R"({"view":{"x":1},"ranks":[1,2],"pet":{"age":3},"score":5})")}) {
        int changes = 0;
        Live live{{0, &changes}, std::make_unique<Pet>(Pet{1, 2, 9}), std::set<int, Order>(Order{true}), {5, 6, 7, 8}};
        const Pet* const pet = live.pet.get();
        REQUIRE(ks::from_json_into(live, text));
        CHECK(*ks::to_json(live) == R"({"score":5,"pet":{"age":3,"weight":2},"ranks":[2,1],)" + view + "}");
        CHECK(changes == 1);
        CHECK(live.pet.get() == pet);
        CHECK(pet->cache == 9);
    }
}

TEST_CASE("a part that cannot be moved is read in its place") {
    Shared shared{.gold = 1, .chest = {}};
    CHECK(!ks::from_json_into(shared, R"({"chest":{"count":2},"gold":"x"})"));
    CHECK(!shared.chest);
    REQUIRE(ks::from_json_into(shared, R"({"chest":{"count":2}})"));
    CHECK(*ks::to_json(shared) == R"({"gold":1,"chest":{"count":2}})");
}

}  // namespace into_test
