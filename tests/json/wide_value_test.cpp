#include <algorithm>
#include <cstddef>
#include <iterator>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace wide_value_test {

namespace ks = keepsake;

static_assert(std::random_access_iterator<ks::value::object::iterator>);
static_assert(std::random_access_iterator<ks::value::object::const_iterator>);

using plain_list = std::vector<std::pair<std::string, int>>;

std::string key(std::size_t number) { return "key " + std::to_string(number); }

ks::value::object numbered(std::size_t count) {
    ks::value::object object;
    for (std::size_t i = 0; i < count; ++i) object[key(i)] = i;
    return object;
}

plain_list listed(const ks::value::object& object) {
    plain_list all;
    for (const auto& [name, content] : object) all.emplace_back(name, content.get<int>().value_or(-1));
    return all;
}

TEST_CASE("an object of any width does what a plain list would") {
    for (const std::size_t keys : {20U, 130U, 600U}) {
        std::mt19937 random(static_cast<unsigned>(keys));
        ks::value::object object;
        plain_list list;
        const auto place = [&](const std::string& name) {
            return std::ranges::find(list, name, &plain_list::value_type::first);
        };
        for (int turn = 0; turn < 6000; ++turn) {
            const std::string a = key(random() % keys);
            const std::string b = key(random() % keys);
            const bool has_a = place(a) != list.end();
            REQUIRE((object.find(a) != nullptr) == has_a);
            if (has_a) REQUIRE(*object.find(a) == place(a)->second);
            const auto choice = random() % 100;
            if (choice < (turn / 1000 == 3 ? 2U : 50U)) {
                object[a] = turn;
                (has_a ? *place(a) : list.emplace_back(a, 0)).second = turn;
            } else if (choice < 70) {
                REQUIRE(object.erase(a) == has_a);
                if (has_a) list.erase(place(a));
            } else if (choice < 85) {
                REQUIRE(object.rename(a, b) == has_a);
                if (has_a && a != b && place(b) != list.end()) list.erase(place(b));
                if (has_a) place(a)->first = b;
            } else if (choice < 98 && has_a && place(b) == list.end()) {
                object.begin()[place(a) - list.begin()].key = b;
                place(a)->first = b;
            } else if (choice == 98) {
                std::reverse(object.begin(), object.end());
                std::reverse(list.begin(), list.end());
            } else if (choice == 99) {
                REQUIRE(listed(object) == list);
                if (turn % 4 == 0) object = ks::value::object(object);
            }
            REQUIRE(object.size() == list.size());
        }
        CHECK(listed(object) == list);
    }
}

TEST_CASE("a key may be changed through a reference that is held across searches, erasures and a move") {
    ks::value::object first = numbered(200);
    std::string& held = first.begin()[7].key;
    const ks::value* const content = first.find(key(7));
    for (std::size_t i = 8; i < 200; ++i) REQUIRE(first.erase(key(i)));
    const ks::value::object object = std::move(first);
    for (std::size_t i = 1000; i < 3000; ++i) {
        const std::string before = std::exchange(held, key(i));
        REQUIRE(object.find(key(i)) == content);
        REQUIRE(object.find(before) == nullptr);
    }
}

TEST_CASE("a key that an iterator has doubled is found until both are erased") {
    ks::value::object object = numbered(200);
    object.begin()->key = key(100);
    object["added"] = 1;
    for (ks::value::object each : {object, std::move(object)}) {
        CHECK(each.erase(key(100)));
        CHECK(each.erase(key(100)));
        CHECK_FALSE(each.erase(key(100)));
    }
}

TEST_CASE("after erasing, an iterator stands at the next member") {
    ks::value::object object = numbered(300);
    for (auto at = object.begin(); at != object.end(); ++at) object.erase(at->key);
    REQUIRE(object.size() == 150);
    CHECK(object.begin()[149].key == key(299));
    while (!object.empty()) REQUIRE(object.erase(object.begin()->key));
    CHECK(*ks::to_json(object) == "{}");
}

TEST_CASE("a wide object that was read finds the last of a repeated key") {
    std::string text = *ks::to_json(numbered(200));
    text.insert(text.size() - 1, R"(,"key 3":"again")");
    const ks::value json = *ks::from_json<ks::value>(text);
    CHECK(json.size() == 200);
    CHECK(json["key 3"] == "again");
    CHECK(json["key 199"] == 199);
}

}  // namespace wide_value_test
