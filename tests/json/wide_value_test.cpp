#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <random>
#include <span>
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
using member_list = std::vector<ks::value::member>;

template <class Object, class Member>
constexpr bool is_like_a_vector =
    std::ranges::contiguous_range<Object> && std::is_convertible_v<Object&, std::span<Member>> &&
    std::is_convertible_v<std::ranges::iterator_t<Object>, member_list::const_iterator> && requires(Object& object) {
        { *object.begin() } noexcept -> std::same_as<Member&>;
        { object.end() } noexcept;
        { object.size() } noexcept;
        { object.empty() } noexcept;
        { object.find(std::string_view()) } noexcept;
    };
static_assert(is_like_a_vector<object_type, ks::value::member>);
static_assert(is_like_a_vector<const object_type, const ks::value::member>);
static_assert(std::is_convertible_v<object_type::iterator, member_list::iterator>);
static_assert(!std::is_convertible_v<object_type::const_iterator, member_list::iterator>);
static_assert(std::totally_ordered_with<object_type::iterator, object_type::const_iterator>);
static_assert(std::sized_sentinel_for<object_type::const_iterator, object_type::iterator>);
static_assert(std::same_as<decltype(ks::value::member::key), std::string>);

template <class Value>
constexpr bool looks_without_throwing = requires(Value& json, std::string_view name) {
    { json.type() } noexcept;
    { json.is_null() } noexcept;
    { json.as_string() } noexcept;
    { json.as_array() } noexcept;
    { json.as_object() } noexcept;
    { json.number_text() } noexcept;
    { json.size() } noexcept;
    { json.find(name) } noexcept;
    { json.contains(name) } noexcept;
    { std::as_const(json)[name] } noexcept;
};
static_assert(looks_without_throwing<ks::value> && looks_without_throwing<const ks::value>);

template <class T>
constexpr bool moves_without_throwing = std::is_nothrow_default_constructible_v<T> &&
                                        std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T>;
static_assert(moves_without_throwing<ks::value> && moves_without_throwing<object_type>);

[[maybe_unused]] constinit const ks::value ready_before_main{};

using plain_list = std::vector<std::pair<std::string, int>>;

std::string key(std::size_t number) { return "key " + std::to_string(number); }

ks::value::object numbered(std::size_t count) {
    ks::value::object object;
    for (std::size_t i = 0; i < count; ++i) object[key(i)] = i;
    return object;
}

plain_list listed(const ks::value::object& object) {
    plain_list all;
    for (const auto& [name, content] : std::span(object)) all.emplace_back(name, content.get<int>().value_or(-1));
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
            REQUIRE(object.contains(a) == has_a);
            if (random() % 4 == 0) REQUIRE((has_a ? *object.find(a) == place(a)->second : object.find(a) == nullptr));
            const auto choice = random() % 100;
            if (choice < (turn / 1000 == 3 ? 2U : 50U)) {
                object[a] = turn;
                (has_a ? *place(a) : list.emplace_back(a, 0)).second = turn;
            } else if (choice < 54 && !list.empty()) {
                const auto end = choice % 2 == 0 ? list.begin() : list.end() - 1;
                REQUIRE(object.erase(end->first));
                list.erase(end);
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

TEST_CASE("an object is contiguous after erasing, however its address is taken") {
    using address_of = const ks::value::member* (*)(const object_type&, object_type::const_iterator);
    const std::initializer_list<address_of> ways{
        [](const object_type& object, object_type::const_iterator) { return &*object.begin(); },
        [](const object_type& object, object_type::const_iterator) { return &*(object.end() - 101); },
        [](const object_type&, object_type::const_iterator held) { return std::to_address(held); },
        [](const object_type&, object_type::const_iterator held) { return &*member_list::const_iterator(held); }};
    for (const address_of first : ways) {
        object_type object = numbered(201);
        const auto held = object.begin();
        for (std::size_t i = 1; i < 201; i += 2) REQUIRE(object.erase(key(i)));
        const ks::value::member* const members = first(object, held);
        for (std::size_t i = 0; i < 101; ++i) REQUIRE(members[i].key == key(2 * i));
    }
}

TEST_CASE("a member stays where it was found until a key is added, or one before it is erased") {
    object_type object = numbered(200);
    for (const std::size_t i : {0U, 20U, 150U}) REQUIRE(object.erase(key(i)));
    const ks::value* const found = object.find(key(100));
    REQUIRE(object.erase(key(101)));
    CHECK(&std::span(object)[98].value == found);
    CHECK(*found == 100);
}

TEST_CASE("addresses that are taken among gaps stay good, in whatever order members are reached") {
    std::mt19937 random(2);
    object_type object = numbered(150);
    plain_list list = listed(object);
    std::vector<std::pair<std::size_t, const ks::value*>> held;
    for (int turn = 150; turn < 6000; ++turn) {
        const std::size_t at = random() % list.size();
        const std::string name = key(static_cast<std::size_t>(turn));
        const auto choice = random() % 16;
        if (choice < 7) {
            held.emplace_back(at, object.find(list[at].first));
        } else if (choice == 7) {
            const std::span members(std::as_const(object));
            for (const auto& [position, content] : held) REQUIRE(&members[position].value == content);
            REQUIRE(listed(object) == list);
        } else if (choice == 8) {
            (object.begin() + static_cast<std::ptrdiff_t>(at))->key = list[at].first = name;
        } else if (choice == 9) {
            REQUIRE(object.rename(std::exchange(list[at].first, name), name));
        } else if (random() % 300 < list.size()) {
            REQUIRE(object.erase(list[at].first));
            list.erase(list.begin() + static_cast<std::ptrdiff_t>(at));
            std::erase_if(held, [&](const auto& each) { return each.first >= at; });
        } else {
            held.assign(1, {list.size(), &(object[name] = turn)});
            list.emplace_back(name, turn);
        }
        for (const auto& [position, content] : held) REQUIRE(content->get<int>() == list[position].second);
    }
}

TEST_CASE("a loop may rename members, and change the key that it stands at") {
    object_type object = numbered(200);
    for (ks::value::member& member : object) {
        REQUIRE(object.rename(member.key, member.key + '!'));
        member.key += '?';
    }
    (&*object.begin())[150].key = "changed";
    object["added"] = 1;
    for (std::size_t i = 0; i < 200; ++i) REQUIRE(object[i == 150 ? "changed" : key(i) + "!?"] == i);
}

TEST_CASE("a key that is changed through a span is found, however many searches came before") {
    object_type object = numbered(200);
    const std::span members(object);
    for (std::size_t i = 200; i < 2000; ++i) REQUIRE_FALSE(object.contains(key(i)));
    members[150].key = "changed";
    CHECK(object.find("changed") == &members[150].value);
    CHECK_FALSE(object.contains(key(150)));
}

#if !defined(KEEPSAKE_NO_THREADS)
TEST_CASE("threads may read an object that has just had keys changed and erased") {
    object_type changed = numbered(3000);
    for (ks::value::member& member : changed) member.key += '!';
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
    CHECK(listed(object).size() == 1500);
    count_found(ours);
    other.join();
    CHECK(ours == 1500);
    CHECK(theirs == 1500);
}
#endif

TEST_CASE("a wide object that was read finds the last of a repeated key") {
    std::string text = *ks::to_json(numbered(200));
    text.insert(text.size() - 1, R"(,"key 3":"again")");
    const ks::value json = *ks::from_json<ks::value>(text);
    CHECK(json.size() == 200);
    CHECK(json["key 3"] == "again");
    CHECK(json["key 199"] == 199);
}

}  // namespace wide_value_test
