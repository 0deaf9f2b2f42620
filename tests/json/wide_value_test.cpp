#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace wide_value_test {

namespace ks = keepsake;

using object_type = ks::value::object;

template <class Object, class Member>
constexpr bool is_like_a_list =
    std::ranges::bidirectional_range<Object> && std::ranges::sized_range<Object> && requires(Object& object) {
        { *object.begin() } noexcept -> std::same_as<Member&>;
        { object.end() } noexcept;
        { object.size() } noexcept;
        { object.empty() } noexcept;
        { object.find(std::string_view()) } noexcept;
    };
static_assert(is_like_a_list<object_type, ks::value::member>);
static_assert(is_like_a_list<const object_type, const ks::value::member>);
static_assert(std::is_trivially_copyable_v<object_type::iterator> && sizeof(object_type::iterator) == sizeof(void*));
static_assert(std::is_convertible_v<object_type::iterator, object_type::const_iterator>);
static_assert(!std::is_convertible_v<object_type::const_iterator, object_type::iterator>);
static_assert(std::equality_comparable_with<object_type::iterator, object_type::const_iterator>);
static_assert(std::same_as<decltype(ks::value::member::key), const std::string>);

template <class Value>
constexpr bool looks_without_throwing = requires(Value& json) {
    { json.type() } noexcept;
    { json.is_null() } noexcept;
    { json.as_string() } noexcept;
    { json.number_text() } noexcept;
};
static_assert(looks_without_throwing<ks::value> && looks_without_throwing<const ks::value>);

template <class T>
constexpr bool moves_without_throwing = std::is_nothrow_default_constructible_v<T> &&
                                        std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T>;
static_assert(moves_without_throwing<ks::value> && moves_without_throwing<object_type>);

[[maybe_unused]] constinit const ks::value ready_before_main{};

/// Every other key is too long to lie inside a string.
std::string key(std::size_t number) {
    return (number % 2 == 0 ? "key " : "a key that needs its own memory, ") + std::to_string(number);
}

object_type numbered(std::size_t count) {
    object_type object;
    for (std::size_t i = 0; i < count; ++i) object[key(i)] = i;
    return object;
}

/// What a member should be, and where.
struct entry {
    std::string key;
    int number = 0;
    const ks::value* address = nullptr;
};

bool matches(const object_type& object, const std::vector<entry>& model) {
    const auto same = [](const ks::value::member& member, const entry& wanted) {
        return member.key == wanted.key && &member.value == wanted.address && member.value == wanted.number;
    };
    return std::equal(object.begin(), object.end(), model.begin(), model.end(), same) &&
           std::equal(model.rbegin(), model.rend(), std::make_reverse_iterator(object.end()),
                      [&](const entry& wanted, const ks::value::member& member) { return same(member, wanted); });
}

TEST_CASE("an object of any width does what a plain list would, and no member ever moves") {
    for (const std::size_t keys : {3U, 12U, 40U, 400U}) {
        std::mt19937 random(static_cast<unsigned>(keys));
        object_type object;
        std::vector<entry> model;
        const auto place = [&](const std::string& name) { return std::ranges::find(model, name, &entry::key); };
        for (int turn = 0; turn < 4000; ++turn) {
            const std::string a = key(random() % keys);
            const std::string b = key(random() % keys);
            const bool has_a = place(a) != model.end();
            REQUIRE(object.contains(a) == has_a);
            REQUIRE(object.find(a) == (has_a ? place(a)->address : nullptr));
            const auto choice = random() % 100;
            // The object is nearly emptied in the third quarter, and fills again in the fourth.
            if (choice < (turn / 1000 == 2 ? 2U : 55U)) {
                const ks::value& member = object[a] = turn;
                if (!has_a) model.push_back({a, 0, &member});
                place(a)->number = turn;
            } else if (choice < 75) {
                REQUIRE(object.erase(a) == has_a);
                if (has_a) model.erase(place(a));
            } else if (choice < 92) {
                REQUIRE(object.rename(a, b) == has_a);
                if (has_a && a != b && place(b) != model.end()) model.erase(place(b));
                if (has_a) place(a)->key = b;
            } else if (choice < 95) {
                ks::value holder = std::move(object);
                object = std::move(*holder.as_object());
            } else if (choice == 95) {
                object_type copy = object;
                REQUIRE(copy == object);
                object = std::move(copy);
                for (entry& each : model) each.address = object.find(each.key);
            } else {
                REQUIRE(matches(object, model));
            }
            REQUIRE(object.size() == model.size());
        }
        CHECK(matches(object, model));
    }
}

TEST_CASE("references and iterators outlast changes to other keys, and the growth of a list that holds the object") {
    ks::value::array list(1);
    ks::value& stats = list[0]["stats"];
    const std::string& name = *(stats["name"] = "Ada").as_string();
    const auto first = list[0].as_object()->begin();
    for (std::size_t i = 0; i < 200; ++i) list.emplace_back(), list[0][key(i)] = i;
    for (std::size_t i = 0; i < 199; ++i) REQUIRE(list[0].erase(key(i)));
    REQUIRE(list[0].rename("stats", "hero"));
    stats["hp"] = list[0][key(199)];
    CHECK(first->key == "hero");
    CHECK(&name == stats["name"].as_string());
    CHECK(*ks::to_json(list[0]["hero"]) == R"({"name":"Ada","hp":199})");
}

TEST_CASE("a loop that erases the member it stands at visits each member once") {
    for (const std::size_t count : {1U, 6U, 300U}) {
        std::vector<std::size_t> visited;
        const auto goes = [&](const ks::value::member& member) {
            return visited.emplace_back(*member.value.get<std::size_t>()) % 3 != 1;
        };
        object_type object = numbered(count);
        const auto check_and_reset = [&] {
            CHECK(visited.size() == count);
            CHECK(std::ranges::adjacent_find(visited) == visited.end());
            CHECK(object.size() == count / 3);
            visited.clear();
            object = numbered(count);
        };
        for (const auto& member : object) {
            if (goes(member)) object.erase(member.key);
        }
        check_and_reset();
        for (auto at = object.begin(); at != object.end();) {
            if (!goes(*at) || !object.erase(at->key)) ++at;
        }
        check_and_reset();
        for (auto at = object.begin(); at != object.end();) {
            if (const auto member = at++; goes(*member)) object.erase(member->key);
        }
        check_and_reset();
    }
}

TEST_CASE("a loop may replace the member it stands at with one that has a new key") {
    object_type object = numbered(100);
    for (auto& [name, content] : object) {
        if (name.ends_with('!')) continue;
        const std::string new_name = name + '!';
        const ks::value moved = std::move(content);
        object.erase(name);
        object[new_name] = moved;
    }
    REQUIRE(object.size() == 100);
    for (std::size_t i = 0; i < 100; ++i) REQUIRE(object[key(i) + '!'] == i);
}

TEST_CASE("a key may be a view of what the call changes") {
    for (const std::size_t count : {4U, 100U}) {
        object_type object = numbered(count);
        const std::string& second = std::next(object.begin())->key;
        REQUIRE(object.rename(object.begin()->key, second));
        CHECK(object[key(1)] == 0);
        REQUIRE(object.rename(object.begin()->key, std::string_view(object.begin()->key).substr(2)));
        CHECK(object[key(1).substr(2)] == 0);
        CHECK(object.size() == count - 1);
    }
    ks::value json = key(1);
    json[*json.as_string()] = true;
    CHECK(json == object_type{{key(1), true}});
}

TEST_CASE("keys that differ only in length, in a zero byte or far from their start are distinct") {
    object_type object;
    for (std::size_t i = 0; i < 100; ++i) object[std::string(i, '\0')] = object[std::string(i, 'a') + 'b'] = i;
    REQUIRE(object.size() == 200);
    for (std::size_t i = 0; i < 100; ++i) REQUIRE(object[std::string(i, '\0')] == i);
}

TEST_CASE("objects are equal in any order, and a cleared one is as new") {
    object_type object = numbered(50);
    REQUIRE(object.erase(key(0)));
    object[key(0)] = 0;
    CHECK(object == numbered(50));
    REQUIRE(object.rename(key(7), "other"));
    CHECK(object != numbered(50));
    object.clear();
    CHECK(object.begin() == object.end());
    object["a"] = 1;
    CHECK(object == object_type{{"a", 0}, {"a", 1}});
}

#if !defined(KEEPSAKE_NO_THREADS)
TEST_CASE("threads may read an object that has just had keys changed and erased") {
    object_type changed = numbered(3000);
    for (const ks::value::member& member : changed) changed.rename(member.key, member.key + '!');
    for (std::size_t i = 1; i < 3000; i += 2) REQUIRE(changed.erase(key(i) + '!'));
    const object_type& object = changed;
    const auto count_found = [&](std::size_t& found) {
        for (std::size_t i = 0; i < 3000; i += 2) {
            const ks::value* const content = object.find(key(i) + '!');
            found += static_cast<std::size_t>(content != nullptr && *content == i && object.contains(key(2998) + '!'));
        }
    };
    std::size_t theirs = 0;
    std::size_t ours = 0;
    std::thread other([&] { count_found(theirs); });
    CHECK(std::distance(object.begin(), object.end()) == 1500);
    count_found(ours);
    other.join();
    CHECK(ours == 1500);
    CHECK(theirs == 1500);
}
#endif

TEST_CASE("a wide object that was read finds the last of a repeated key") {
    std::string text = *ks::to_json(numbered(200));
    text.insert(text.size() - 1, R"(,"key 4":"again")");
    const ks::value json = *ks::from_json<ks::value>(text);
    CHECK(json.size() == 200);
    CHECK(json["key 4"] == "again");
    CHECK(json[key(199)] == 199);
}

}  // namespace wide_value_test
