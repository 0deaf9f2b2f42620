#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace reflection_test {

namespace ks = keepsake;

struct Nothing {};

struct Hero {
    [[no_unique_address]] Nothing mark;
    int hp = 1;
    int cache = 2;
    ks::value::object rest;
    int größe = 3;
};

struct Root {
    int root = 1;
};
struct Shape : virtual Root {
    virtual ~Shape() = default;
    virtual void draw() = 0;
    int sides = 2;
};
struct Solid {
    virtual ~Solid() = default;
    virtual void hit() = 0;
    int mass = 3;
};
class Box : public virtual Shape, public Solid {
    friend ks::describe<Box>;
    void draw() override {}
    void hit() override {}

    int depth_ = 4;
    union {
        int tint = 5;
        unsigned raw;
    };
    int corners[2]{6, 7};
};

struct [[gnu::packed]] Packed {
    int count;
    short kind;
    char mark;
};

}  // namespace reflection_test

template <> struct keepsake::describe<reflection_test::Hero> {
    using T = reflection_test::Hero;
    static constexpr auto value = record(field<&T::rest>.unknown_keys(), field<&T::cache>.skip(),
                                         field<&T::hp>.name("health"), field<&T::mark>.skip());
};
template <> struct keepsake::describe<reflection_test::Box> {
    using T = reflection_test::Box;
    static constexpr auto value = members(field<&T::depth_>, field<&T::root>, field<&T::sides>, field<&T::mass>,
                                          field<&T::tint>, field<&T::corners>);
};
template <> struct keepsake::describe<reflection_test::Packed> {
    static constexpr auto value = record(field<&reflection_test::Packed::kind>.name("sort"));
};

namespace reflection_test {

TEST_CASE("a field is matched by its address and its type") {
    CHECK(*ks::to_json(Hero{}) == R"({"health":1,"größe":3})");
}

TEST_CASE("listed members are named, wherever they are declared") {
    CHECK(*ks::to_json(Box{}) == R"({"depth_":4,"root":1,"sides":2,"mass":3,"tint":5,"corners":[6,7]})");
    CHECK(ks::from_json<Box>(R"({"root":9})")->root == 9);
}

TEST_CASE("a packed struct is reflected") {
    alignas(int) Packed packed{1, 2, 'c'};
    CHECK(*ks::to_json(packed) == R"({"count":1,"sort":2,"mark":"c"})");
}

TEST_CASE("for_each_field visits the saved fields in file order") {
    Hero hero;
    ks::for_each_field(hero, [](std::string_view /*key*/, int& member) { member *= 10; });
    CHECK(hero.cache == 2);

    std::string seen;
    ks::for_each_field(std::as_const(hero), [&](std::string_view key, auto& member) {
        static_assert(std::is_same_v<decltype(member), const int&>);
        seen += std::string(key) + "=" + std::to_string(member) + " ";
    });
    CHECK(seen == "health=10 größe=30 ");

    seen.clear();
    const auto add_key = [&](std::string_view key, const auto& /*member*/) { return seen.append(key).size(); };
    ks::for_each_field(Nothing{}, add_key);
    ks::for_each_field(Box{}, add_key);
    CHECK(seen == "depth_rootsidesmasstintcorners");
    static_assert(ks::has_fields<Root> && !ks::has_fields<std::string>);
}

}  // namespace reflection_test
