// What is written reads back equal, and what would not is refused.
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/shared_ptr.hpp>
#include <keepsake/binary.hpp>

#include "support/json.hpp"

namespace losses_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::mentions;
using support::place;
using support::warnings_of;

struct Text {
    char rows[2][4];
};
struct Fog {
    char rows[2][4];
};

struct Tagged {
    int id;
};
struct Map : Tagged {
    std::uint8_t tiles[40][40];
    std::string names[2];
    int hp;
};

struct Linked : Tagged {
    std::string& log;
    std::optional<int> hp;
};

// The functions that make a type a list.
#define LIST_OVER(items)                           \
    using value_type = int;                        \
    auto begin() const { return (items).begin(); } \
    auto end() const { return (items).end(); }     \
    auto size() const { return (items).size(); }   \
    void clear();                                  \
    void pop_back();

struct Wrapper {
    std::vector<int> items{1};
    LIST_OVER(items)
};
struct Bag {
    std::vector<int> items{1};
    int gold = 9;
    LIST_OVER(items)
};
struct DescribedBag {
    std::vector<int> items{1};
    int gold = 9;
    LIST_OVER(items)
};
struct AroundBag {
    Bag bag;
    LIST_OVER(bag)
};
struct Small {
    std::array<int, 1> items{1};
    int used = 1;
    LIST_OVER(items)
};
struct SmallBag {
    std::array<int, 1> items{1};
    int used = 1;
    int gold = 9;
    LIST_OVER(items)
};
class Queue {
    std::deque<int> items_{1};

public:
    int turn = 0;
    LIST_OVER(items_)
};
struct Hidden : private std::vector<int> {
    using vector::begin, vector::end, vector::size, vector::clear, vector::pop_back, vector::value_type;
};
template <class Extra> struct Sorted {
    std::vector<int> items{1};
    Extra extra{};
    using key_type = int;
    using key_compare = std::less<int>;
    LIST_OVER(items)
};
struct OwnHash {
    std::size_t operator()(int key) const { return static_cast<std::size_t>(key); }
};
template <class Inner> struct Derived : Inner {
    Derived() = default;
    int gold = 9;
};
template <class Inner> class Holder {
    Inner items_;

public:
    LIST_OVER(items_)
};
template <class Inner> struct RichHolder : Holder<Inner> {
    RichHolder() = default;
    int gold = 9;
};
class Pointers {
    std::vector<int> items_;

public:
    [[nodiscard]] const int* begin() const { return items_.data(); }
    [[nodiscard]] const int* end() const { return items_.data() + items_.size(); }
    [[nodiscard]] std::size_t size() const { return items_.size(); }
};
struct SmallVector : RichHolder<Pointers> {
    SmallVector() = default;
    [[nodiscard]] std::size_t capacity() const;
};
struct DenseSet : RichHolder<std::vector<int>> {
    DenseSet() = default;
    using allocator_type = std::allocator<int>;
    [[nodiscard]] allocator_type get_allocator() const;
};
class Belt {
    std::array<int, 3> slots_{};

public:
    std::size_t used = 0;
    static constexpr std::size_t max_size() { return 3; }
    LIST_OVER(slots_)
};
struct RichBelt : Belt {
    int gold = 9;
    RichBelt() = default;
};
#undef LIST_OVER

struct Flags : std::map<std::string, int> {
    Flags() = default;
    virtual ~Flags() = default;
};
struct DatedFlags : Flags {
    int day = 0;
};
struct Cached : std::set<int> {
    int sum = 0;
};

enum class Outgrown : std::uint8_t { First, Second, Third };
enum class Die { Six, Twenty };
enum class Odd : std::uint8_t { Both = 1, Other = 2, Eight = 4 };

struct Rounded {
    int tenths;
    auto operator<=>(const Rounded&) const = default;
};
struct Cell {
    int x, layer;
    auto operator<=>(const Cell&) const = default;
};

struct Open {
    int hp = 1;
    ks::value::object rest;
};
using Thing = std::variant<Open>;

struct Actor {
    virtual ~Actor() = default;
    int hp = 1;
};
struct Mage : Actor {};

struct Gear {
    std::string_view kind = "gear";
    [[nodiscard]] std::string_view tag() const { return kind; }
};
struct Blade : Gear {
    Blade() { kind = "blade"; }
};
struct Torch : Gear {
    Torch() { kind = "torch"; }
};
struct FireBlade : Blade {
    int flames = 3;
};

struct Renamed {
    int hp = 1;
    ks::value::object rest;
};

}  // namespace losses_test

template <> struct keepsake::describe<losses_test::Text> {
    static constexpr auto value = members(field<&losses_test::Text::rows>);
};
template <> struct keepsake::describe<losses_test::Fog> {
    static constexpr auto value = members(field<&losses_test::Fog::rows>.via(as_bytes));
};
template <> struct keepsake::describe<losses_test::Map> {
    using T = losses_test::Map;
    static constexpr auto value =
        members(field<&T::hp>, field<&T::hp>.name("life"), field<&T::id>, field<&T::names>, field<&T::tiles>.skip());
};
template <> struct keepsake::describe<losses_test::Linked> {
    static constexpr auto value = members(field<&losses_test::Linked::id>, field<&losses_test::Linked::hp>);
};
template <> struct keepsake::describe<losses_test::DescribedBag> {
    static constexpr auto value = record();
};
template <> struct keepsake::describe<losses_test::Cached> {
    static constexpr auto value = elements_only;
};
template <> struct keepsake::describe<losses_test::Outgrown> {
    static constexpr auto value = enumeration().range(0, 1);
};
template <> struct keepsake::describe<losses_test::Die> {
    static constexpr auto value = enumeration(enumerator<losses_test::Die::Six>.name("6")).range(0, 9);
};
template <> struct keepsake::describe<losses_test::Odd> {
    using enum losses_test::Odd;
    static constexpr auto value = enumeration(enumerator<Both>.name("a|b"), enumerator<Eight>.name("8")).flags();
};
template <> struct keepsake::describe<losses_test::Rounded> {
    static constexpr adapter value{[](losses_test::Rounded number) { return number.tenths / 10; },
                                   [](int whole) { return losses_test::Rounded{whole * 10}; }};
};
template <> struct keepsake::describe<losses_test::Cell> {
    static constexpr auto value = record(field<&losses_test::Cell::layer>.skip());
};
template <> struct keepsake::describe<losses_test::Open> {
    static constexpr auto value = record(field<&losses_test::Open::rest>.unknown_keys());
};
template <> struct keepsake::describe<losses_test::Thing> {
    static constexpr auto value = tagged(tag<losses_test::Open>("open")).key("$type");
};
template <> struct keepsake::describe<losses_test::Gear> {
    static constexpr auto value = members(field<&losses_test::Gear::kind>.skip());
    static constexpr auto subclasses =
        tagged(tag<losses_test::Blade>("blade"), tag<losses_test::Torch>("torch"), tag<losses_test::FireBlade>("fire"))
            .told_by(&losses_test::Gear::tag);
};
template <> struct keepsake::describe<losses_test::Blade> {
    static constexpr auto value = members(base<losses_test::Gear>);
};
template <> struct keepsake::describe<losses_test::Torch> {
    static constexpr auto value = members(base<losses_test::Gear>);
};
template <> struct keepsake::describe<losses_test::FireBlade> {
    static constexpr auto value = members(base<losses_test::Blade>, field<&losses_test::FireBlade::flames>);
};
template <> struct keepsake::describe<losses_test::Renamed> {
    static constexpr auto value =
        record(field<&losses_test::Renamed::hp>.alias("life"), field<&losses_test::Renamed::rest>.unknown_keys());
};
template <> struct keepsake::describe<losses_test::Actor> {
    static constexpr auto value = members(field<&losses_test::Actor::hp>);
};

namespace losses_test {

void check_clean(const ks::result<std::string>& text, const std::string& json) {
    CHECK(*text == json);
    CHECK(warnings_of(text).empty());
}

void check_lossy(const ks::result<std::string>& written, const char* fix, const char* path = "") {
    REQUIRE(failure_of(written) == place(errc::lossy_value, path));
    CHECK(mentions(written.error(), fix));
}

template <class T> void check_refused(const T& value, const char* fix, const char* path = "") {
    for (const ks::dialect spelling : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft})
        check_lossy(ks::to_json(value, {.dialect = spelling}), fix, path);
    check_lossy(ks::to_binary(value), fix, path);
}

TEST_CASE("bytes after a char array's NUL") {
    check_clean(ks::to_json(Text{{"ab", ""}}), R"({"rows":["ab",""]})");
    CHECK(warnings_of(ks::to_json(Text{{"ab", {0, 0, 0, 1}}})) == place(errc::lossy_value, "/rows/1"));
    CHECK(ks::from_json<Fog>(*ks::to_json(Fog{{"ab", {0, 0, 0, 1}}}))->rows[1][3] == 1);
}

TEST_CASE("a whole list compiles beside long arrays and references, in any order") {
    std::string log;
    check_clean(ks::to_json(Linked{{1}, log, 2}), R"({"id":1,"hp":2})");
    check_clean(ks::to_json(Map{}), R"({"hp":0,"life":0,"id":0,"names":["",""]})");
}

TEST_CASE("a container with other members") {
    check_clean(ks::to_json(Wrapper{}), "[1]");
    check_clean(ks::to_json(Small{}), "[1]");
    check_clean(ks::to_json(Flags{}), "{}");
    check_clean(ks::to_json(Cached{}), "[]");
    check_clean(ks::to_json(DescribedBag{}), R"({"items":[1],"gold":9})");

    using ks::detail::has_more_than_elements;
    CHECK(has_more_than_elements<Bag>());
    CHECK(has_more_than_elements<AroundBag>());
    CHECK(has_more_than_elements<SmallBag>());
    CHECK(has_more_than_elements<Queue>());
    CHECK(has_more_than_elements<DatedFlags>());
    CHECK(has_more_than_elements<Derived<std::pmr::vector<int>>>());
    CHECK(has_more_than_elements<RichBelt>());
    CHECK_FALSE(has_more_than_elements<Belt>());
    CHECK_FALSE(has_more_than_elements<DenseSet>());
    using hashed = std::unordered_set<int, OwnHash>;
    CHECK(has_more_than_elements<Derived<std::unordered_map<int, int, OwnHash>>>());
    CHECK(has_more_than_elements<Derived<std::pmr::deque<int>>>());
    CHECK(has_more_than_elements<RichHolder<hashed>>());
    CHECK(has_more_than_elements<RichHolder<Pointers>>());
    CHECK(has_more_than_elements<Sorted<int>>());
    CHECK_FALSE(has_more_than_elements<Holder<hashed>>());
#if !defined(_LIBCPP_VERSION)
    // In libc++ the iterators do not name their container, so a hidden allocator looks like any other member.
    CHECK_FALSE(has_more_than_elements<Holder<std::pmr::vector<int>>>());
#endif
    CHECK_FALSE(has_more_than_elements<Holder<Pointers>>());
    CHECK_FALSE(has_more_than_elements<Sorted<std::less<int>>>());
    CHECK_FALSE(has_more_than_elements<SmallVector>());
    CHECK_FALSE(has_more_than_elements<Hidden>());
}

TEST_CASE("an enum that has outgrown its range") {
    check_clean(ks::to_json(Outgrown::Second), R"("Second")");
#if defined(KEEPSAKE_REFLECTION)
    check_clean(ks::to_json(Outgrown::Third), R"("Third")");
#else
    CHECK(failure_of(ks::to_json(Outgrown::Third)) == place(errc::unnamed_value, ""));
#endif
}

TEST_CASE("names that read as something else") {
    check_clean(ks::to_json(std::map<Die, int>{{Die::Six, 1}, {Die{7}, 2}}), R"({"6":1,"7":2})");
    CHECK(mentions(ks::to_json(std::map<Die, int>{{Die{6}, 1}}).error(), "rename"));
    check_clean(ks::to_json(Odd::Both), R"("a|b")");
    check_lossy(ks::to_json(Odd{3}), "no |");
    check_lossy(ks::to_json(Odd{10}), "rename");
}

TEST_CASE("keys that are written alike") {
    check_clean(ks::to_json(std::set<Rounded>{{10}, {20}}), "[1,2]");
    check_clean(ks::to_json(std::multiset<Rounded>{{10}, {11}}), "[1,1]");
    check_refused(std::set<Rounded>{{10}, {11}, {20}}, "both written as 1");
    check_refused(std::map<Rounded, int>{{{10}, 1}, {{11}, 2}}, "both written as 1");
    check_refused(std::set<std::tuple<Cell>>{{{1, 1}}, {{1, 2}}}, R"([{"x":1}])");
}

TEST_CASE("a kept key never hides a tag or a field") {
    const auto text = ks::to_json(Thing(Open{2, {{"$type", "old"}, {"$TYPE", 2}, {"HP", 3}}}));
    const Open loaded = std::get<Open>(*ks::from_json<Thing>(*text));
    CHECK(loaded.hp == 2);
    CHECK((loaded.rest == ks::value::object{{"$TYPE", 2}, {"HP", 3}}));
    for (const Thing& clashing : {Thing(Open{2, {{"$type", 1}}}), Thing(Open{2, {{"hp", 3}}})}) {
        CHECK(ks::to_json(clashing).error().code == errc::duplicate_key);
        CHECK(ks::to_binary(clashing).error().code == errc::duplicate_key);
    }
}

TEST_CASE("an alias that stood beside its field is kept") {
    const std::string text = R"({"hp":2,"life":3})";
    check_clean(ks::to_json(*ks::from_json<Renamed>(text)), text);
    check_clean(ks::to_json(*ks::from_binary<Renamed>(*ks::to_binary(*ks::from_json<Renamed>(text)))), text);
}

TEST_CASE("an optional that holds null") {
    check_refused(std::vector<std::optional<std::optional<int>>>{1, std::make_optional<std::optional<int>>()},
                  "empty it", "/1");
    check_refused(std::optional<ks::value>(std::in_place), "empty it");
}

TEST_CASE("a subclass that gives the tag of its base") {
    using Held = std::shared_ptr<Gear>;
    check_refused(Held(std::make_shared<FireBlade>()), "told_by");
    check_clean(ks::to_json(Held(std::make_shared<Torch>())), R"({"torch":{}})");
}

#if defined(__cpp_rtti)
TEST_CASE("a derived object that is saved as its base") {
    check_clean(ks::to_json(Actor{}), R"({"hp":1})");
    check_refused<Actor>(Mage{}, "its own type");
}
#endif

TEST_CASE("at every depth and size limit, what is written loads") {
    using Nest = std::map<int, std::tuple<Thing, std::vector<std::byte>, std::optional<std::vector<int>>>>;
    const Nest nest{{1, {Open{1, {{"a", ks::value::array{}}}}, {std::byte{1}}, std::vector<int>{}}}};
    const auto written = [&](ks::write_options options, ks::limits limits) {
        options.limits = limits;
        const auto text = ks::to_json(nest, options);
        if (text) CHECK(ks::from_json<Nest>(*text, {.limits = limits}));
        return static_cast<bool>(text);
    };
    for (const ks::write_options& options : {ks::write_options{}, {.pretty = true, .dialect = ks::dialect::unity}}) {
        const std::size_t size = ks::to_json(nest, options)->size();
        CHECK(written(options, {.max_size = size}));
        CHECK_FALSE(written(options, {.max_size = size - 1}));
        const std::size_t needed = options.pretty ? 5 : 4;
        for (std::size_t depth = 0; depth < 7; ++depth)
            CHECK(written(options, {.max_depth = depth}) == (depth >= needed));
    }
}

}  // namespace losses_test
