// Queues, and the standard types of the opt-in headers.
#include <chrono>
#include <forward_list>
#include <functional>
#include <memory>
#include <queue>
#include <stack>
#include <string>
#include <valarray>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/calendar.hpp>
#include <keepsake/adapters/sequences.hpp>
#include <keepsake/json.hpp>

#include "support/json.hpp"

namespace standard_types_test {
namespace ks = keepsake;

template <class Compare> using heap = std::priority_queue<int, std::vector<int>, Compare>;

/// Numbers with the same tens have equal priority.
struct ByTens {
    bool operator()(int a, int b) const { return a / 10 < b / 10; }
};
struct ByRemainder {
    int divisor = 2;
    bool operator()(int a, int b) const { return a % divisor < b % divisor; }
};
struct ByCost {
    const int* costs = nullptr;
    bool operator()(int a, int b) const { return costs[a % 3] < costs[b % 3]; }
};

template <class Heap> Heap filled(Heap queue) {
    for (int i = 0; i < 60; ++i) queue.push(i * 37 % 41);
    for (int i = 0; i < 7; ++i) queue.pop();
    return queue;
}

template <class Heap> std::vector<int> popped(Heap queue) {
    std::vector<int> order;
    for (; !queue.empty(); queue.pop()) order.push_back(queue.top());
    return order;
}

struct Counted : std::queue<int> {
    int pushes = 0;
};
static_assert(!ks::detail::described<Counted>, "it would lose its own member");

TEST_CASE("a queue and a stack are lists, and their elements need not be copyable") {
    auto queue = ks::from_json<std::queue<std::unique_ptr<int>>>("[1,2,3]");
    CHECK(*queue->front() == 1);
    queue->pop();
    CHECK(*ks::to_json(*queue) == "[2,3]");
    REQUIRE(ks::from_json_into(*queue, "[4]"));
    CHECK((queue->size() == 1 && *queue->front() == 4));
    CHECK(ks::from_json<std::stack<int>>("[1,2,3]")->top() == 3);
}

TEST_CASE("a priority queue pops equal elements in the same order after a load") {
    const auto queue = filled(heap<ByTens>());
    CHECK(popped(*ks::from_json<heap<ByTens>>(*ks::to_json(queue))) == popped(queue));
    CHECK(popped(*ks::from_json<heap<ByTens>>("[10,30,0,20]")) == std::vector{30, 20, 10, 0});
}

TEST_CASE("a comparator that is data is saved") {
    const auto queue = filled(heap<ByRemainder>({7}));
    const std::string text = *ks::to_json(queue);
    CHECK(text.ends_with(R"(],"comparator":{"divisor":7}})"));
    CHECK(popped(*ks::from_json<heap<ByRemainder>>(text)) == popped(queue));
}

TEST_CASE("any other comparator stays as the target has it") {
    const auto check = [](auto live) {
        const auto queue = filled(live);
        REQUIRE(ks::from_json_into(live, *ks::to_json(queue)));
        CHECK(popped(live) == popped(queue));
    };
    const int costs[] = {5, 1, 3};
    check(heap<ByCost>({costs}));
    check(heap<std::function<bool(int, int)>>(ByRemainder{5}));
}

struct Almanac {
    std::forward_list<int> list;
    std::valarray<int> values;
    std::chrono::year_month_day date{};
    std::chrono::year year{};
    std::chrono::month month{};
    std::chrono::day day{};
    std::chrono::weekday weekday{};
};

TEST_CASE("forward lists, valarrays and calendar types come back") {
    const std::string text =
        R"({"list":[1,2],"values":[3,4],"date":"2024-02-29","year":-44,"month":3,"day":15,"weekday":5})";
    auto read = *ks::from_json<Almanac>(text);
    CHECK((read.list.front() == 1 && read.values[1] == 4 && read.weekday == std::chrono::Friday));
    CHECK(read.date == std::chrono::year(2024) / 2 / 29);
    CHECK(*ks::to_json(read) == text);
    CHECK(ks::from_json<Almanac>(*ks::to_json(Almanac{}))->date == std::chrono::year_month_day{});

    const std::string no_such_date = support::place(ks::errc::invalid_value, "/date");
    CHECK(support::failure_of(ks::from_json<Almanac>(R"({"date":"2023-02-29"})")) == no_such_date);
    read.date += std::chrono::years(1);
    CHECK(support::failure_of(ks::to_json(read)) == no_such_date);
}

}  // namespace standard_types_test
