// No way of reading adds more to a container than it can hold.
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>

#include "support/json.hpp"

namespace bounded_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

template <class T> class Pair {
public:
    using value_type = T;
    static constexpr std::size_t max_size() { return 2; }
    static constexpr std::size_t capacity() { return 2; }

    T* data() { return slots_.data(); }
    T* begin() { return slots_.data(); }
    T* end() { return begin() + used_; }
    T& back() { return slots_.at(used_ - 1); }
    [[nodiscard]] const T* data() const { return slots_.data(); }
    [[nodiscard]] const T* begin() const { return slots_.data(); }
    [[nodiscard]] const T* end() const { return begin() + used_; }
    [[nodiscard]] std::size_t size() const { return used_; }
    [[nodiscard]] bool empty() const { return used_ == 0; }

    void reserve(std::size_t count) { CHECK(count <= max_size()); }
    void resize(std::size_t count) { reserve(used_ = count); }
    void emplace_back(const T& item = {}) { slots_.at(used_++) = item; }
    void pop_back() { --used_; }
    void clear() { used_ = 0; }

private:
    std::array<T, 2> slots_{};
    std::size_t used_ = 0;
};

template <class Inner> struct Two : Inner {
    static constexpr std::size_t max_size() { return 2; }
};

struct Town {
    int people = 0;
};
struct Atlas {
    Pair<Town> towns;
    Two<std::map<int, Town*>> roads;
};

}  // namespace bounded_test

template <> struct keepsake::describe<bounded_test::Town> {
    static constexpr auto value = record().identity();
};

namespace bounded_test {

template <class T, class Saved> void check_holds_two(Saved saved, const char* third) {
    for (const auto& read : {ks::from_json<T>(*ks::to_json(saved)), ks::from_binary<T>(*ks::to_binary(saved))})
        CHECK(failure_of(read) == place(errc::wrong_length, third));
    const auto salvaged = ks::from_json<T>(*ks::to_json(saved), {.salvage = true});
    CHECK(salvaged->size() == 2);
    CHECK(warnings_of(salvaged) == place(errc::dropped_value, third));

    saved.erase(saved.begin());
    CHECK(ks::from_json<T>(*ks::to_json(saved))->size() == 2);
    CHECK(ks::from_binary<T>(*ks::to_binary(saved))->size() == 2);
}

TEST_CASE("a list, a set or a map past its max_size") {
    check_holds_two<Pair<int>>(std::vector{1, 2, 3}, "/2");
    check_holds_two<Pair<std::int64_t>>(std::vector{1, 2, 3}, "/2");
    check_holds_two<Pair<std::string>>(std::vector<std::string>{"a", "b", "c"}, "/2");
    check_holds_two<Two<std::set<int>>>(std::set{1, 2, 3}, "/2");
    check_holds_two<Two<std::map<int, int>>>(std::map<int, int>{{1, 1}, {2, 2}, {7, 7}}, "/7");
}

TEST_CASE("bytes past a list's max_size") {
    using Bytes = Pair<std::byte>;
    CHECK(ks::from_json<Bytes>(R"("AQI=")")->size() == 2);
    CHECK(failure_of(ks::from_json<Bytes>(R"("AQID")")) == place(errc::wrong_length, ""));
    CHECK(failure_of(ks::from_json<Bytes>("[1,2,3]")) == place(errc::wrong_length, ""));
    CHECK(failure_of(ks::from_binary<Bytes>(*ks::to_binary(std::vector<std::byte>(3)))) ==
          place(errc::wrong_length, ""));
}

TEST_CASE("objects and pointers past a max_size") {
    CHECK(ks::from_json<Atlas>(R"({"towns":[{},{}],"roads":{"1":null,"2":null}})"));
    CHECK(failure_of(ks::from_json<Atlas>(R"({"towns":[{},{},{}]})")) == place(errc::wrong_length, "/towns/2"));
    CHECK(failure_of(ks::from_json<Atlas>(R"({"roads":{"1":null,"2":null,"3":null}})")) ==
          place(errc::wrong_length, "/roads/3"));
}

}  // namespace bounded_test
