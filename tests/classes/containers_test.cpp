#include <doctest/doctest.h>

#include <concepts>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>

// Look-alikes of other libraries' containers.
namespace containers_test {

namespace ks = keepsake;

/// It has no `back`, `pop_back`, `empty` or `reserve`, and moves its elements as it grows.
template <class T> class journal {
public:
    using value_type = T;
    [[nodiscard]] auto begin() const { return lines_.begin(); }
    [[nodiscard]] auto end() const { return lines_.end(); }
    [[nodiscard]] std::size_t size() const { return lines_.size(); }
    void clear() { lines_.clear(); }
    void push_back(const T& line) { lines_.push_back(line); }

private:
    std::vector<T> lines_;
};

/// It drops its oldest element when it is full.
class fixed_ring {
public:
    using value_type = int;
    [[nodiscard]] auto begin() const { return items_.begin(); }
    [[nodiscard]] auto end() const { return items_.end(); }
    [[nodiscard]] std::size_t size() const { return items_.size(); }
    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    [[nodiscard]] bool full() const { return size() == capacity_; }
    void clear() { items_.clear(); }
    void push_back(int item) {
        items_.push_back(item);
        if (size() > capacity_) items_.pop_front();
    }

protected:
    std::deque<int> items_;
    std::size_t capacity_ = 3;
};

struct ring : fixed_ring {
    ring() { capacity_ = 3; }
    void set_capacity(std::size_t most) { capacity_ = most; }
};

class short_text {
public:
    using value_type = char;
    using traits_type = std::char_traits<char>;
    [[nodiscard]] const char* c_str() const { return text_.c_str(); }
    [[nodiscard]] const char* data() const { return text_.data(); }
    [[nodiscard]] std::size_t size() const { return text_.size(); }
    [[nodiscard]] static std::size_t max_size() { return 5; }
    void assign(const char* first, std::size_t count) { text_.assign(first, count); }

private:
    std::string text_;
};

struct spot {
    int x = 0;
};

struct diary {
    std::vector<spot> spots;
    journal<spot*> visits;
    journal<std::string> notes;
    ring recent;
    fixed_ring last;
    short_text title;
};

}  // namespace containers_test

template <> struct keepsake::describe<containers_test::spot> {
    static constexpr auto value = record().identity();
};
namespace keepsake {
template <std::derived_from<containers_test::fixed_ring> T> struct describe<T> {
    static constexpr auto value = elements_only;
};
}  // namespace keepsake

namespace containers_test {

std::string diary_with(std::string_view recent) {
    std::string visits = R"({"$ref":"2"})";
    for (int i = 0; i != 20; ++i) visits += R"(,{"$ref":"1"},null)";
    return R"({"spots":[{"$id":"1","x":1},{"$id":"2","x":2}],"visits":[)" + visits +
           R"(],"notes":["a","b"],"recent":)" + std::string(recent) + R"(,"last":[7,8,9],"title":"Notes"})";
}

TEST_CASE("containers: lists with only push_back and a library's string load, and a ring grows no more than it must") {
    for (const auto& [recent, capacity] : {std::pair<std::string_view, std::size_t>("[1]", 3), {"[1,2,3,4,5]", 5}}) {
        const std::string text = diary_with(recent);
        const auto predicted = ks::from_json<diary>(text);
        REQUIRE(predicted);
        const auto general = ks::from_json<diary>("/**/" + text, {.lenient = true});
        const auto unpacked = ks::from_binary<diary>(*ks::to_binary(*predicted));
        for (const auto* const loaded : {&predicted, &general, &unpacked}) {
            REQUIRE(*loaded);
            CHECK(loaded->warnings().empty());
            CHECK(*ks::to_json(**loaded) == text);
            CHECK(*(*loaded)->visits.begin() == &(*loaded)->spots[1]);
            CHECK((*loaded)->recent.capacity() == capacity);
        }
    }
}

TEST_CASE("containers: a live ring keeps the capacity that the game gave it") {
    diary live;
    live.recent.set_capacity(50);
    REQUIRE(ks::from_json_into(live, diary_with("[1,2,3,4]")));
    CHECK(live.recent.size() == 4);
    CHECK(live.recent.capacity() == 50);
    CHECK(*live.visits.begin() == &live.spots[1]);
}

TEST_CASE("containers: what does not fit is an error, and salvage leaves it out") {
    for (const std::string_view text : {R"({"last":[1,2,3,4]})", R"({"title":"Too long"})"}) {
        const auto loaded = ks::from_json<diary>(text);
        REQUIRE_FALSE(loaded);
        CHECK(loaded.error().code == ks::errc::wrong_length);
    }
    const auto salvaged = ks::from_json<diary>(R"({"notes":["a",7,"b"],"last":[1,2,3,4]})", {.salvage = true});
    REQUIRE(salvaged);
    CHECK(salvaged.warnings().size() == 2);
    CHECK(salvaged->notes.size() == 2);
    CHECK(*salvaged->last.begin() == 1);
}

}  // namespace containers_test
