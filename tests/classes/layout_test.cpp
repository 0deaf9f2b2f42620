// A whole list compiles whatever else takes room in a class, and one that forgets a member is seen to.
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <array>
#include "support/json.hpp"

namespace layout_test {

namespace ks = keepsake;

struct Empty {};
struct Drawn {
    virtual ~Drawn() = default;
};
struct Ticked {
    virtual ~Ticked() = default;
};
struct alignas(16) Wide {
    virtual ~Wide() = default;
};
struct Left : virtual Drawn {};
struct Right : virtual Drawn, virtual Ticked {};
struct Shared : std::enable_shared_from_this<Shared> {};

/// Its list has `extra` only if it is `Whole`.
template <bool Whole, class Extra, class... Bases> class Thing : public Bases... {
public:
    Empty nothing;
    char letter = 'a';
    Extra extra{};
    double weight = 1;

    [[nodiscard]] std::string_view name() const { return name_; }
    void set_name(const std::string& name) { name_ = name; }

private:
    std::string name_;
};

struct Aligned {
    Aligned() : flag(true) {}
    bool flag;
    alignas(64) std::int16_t line = 1;
    alignas(8) char last = 'z';
};

/// A subclass puts its member in the padding at the end of this.
struct Padded {
    Padded() : big(1) {}
    double big;
    char little = 'a';
};
struct InPadding : Padded {
    char tucked = 'b';
};

struct Root {
    virtual ~Root() = default;
    alignas(16) int id = 1;
};
struct Branch : virtual Root {
    char leaf = 'a';
};

struct Borrower {
    explicit Borrower(std::string& text) : log(text) {}
    std::string& log;
    int hp = 1;
};

template <bool Whole> class Pack {
public:
    std::int64_t gold = 0;

    [[nodiscard]] std::vector<int> items() const { return items_; }
    void set_items(const std::vector<int>& items) { items_ = items; }

private:
    std::vector<int> items_;
};

template <bool Whole> struct Numbered {
    Numbered() : id(1) {}
    const std::int64_t id;
    std::int64_t gold = 0;
};

/// What is behind its property is larger than the getter's value.
class Boxed {
public:
    [[nodiscard]] int hp() const { return *hp_; }
    void set_hp(int hp) { *hp_ = hp; }

private:
    friend keepsake::describe<Boxed>;
    std::shared_ptr<int> hp_ = std::make_shared<int>(3);
};

struct Cache {
    Cache() : hp(1) {}
    int hp;
    std::vector<int> path;
};
struct OverCache : Cache {
    int mana = 2;
};

}  // namespace layout_test

template <class Extra, class... Bases> struct keepsake::describe<layout_test::Thing<true, Extra, Bases...>> {
    using T = layout_test::Thing<true, Extra, Bases...>;
    static constexpr auto value = members(field<&T::weight>, field<&T::nothing>.skip(), field<&T::letter>,
                                          field<&T::extra>.skip(), property<&T::name, &T::set_name>("name"));
};
template <class Extra, class... Bases> struct keepsake::describe<layout_test::Thing<false, Extra, Bases...>> {
    using T = layout_test::Thing<false, Extra, Bases...>;
    static constexpr auto value = members(field<&T::weight>, field<&T::nothing>.skip(), field<&T::letter>,
                                          property<&T::name, &T::set_name>("name"));
};
template <> struct keepsake::describe<layout_test::Aligned> {
    using T = layout_test::Aligned;
    static constexpr auto value = members(field<&T::flag>, field<&T::line>, field<&T::last>);
};
template <> struct keepsake::describe<layout_test::Padded> {
    static constexpr auto value = members(field<&layout_test::Padded::big>, field<&layout_test::Padded::little>);
};
template <> struct keepsake::describe<layout_test::InPadding> {
    static constexpr auto value = members(base<layout_test::Padded>, field<&layout_test::InPadding::tucked>);
};
template <> struct keepsake::describe<layout_test::Root> {
    static constexpr auto value = members(field<&layout_test::Root::id>);
};
template <> struct keepsake::describe<layout_test::Branch> {
    static constexpr auto value = members(base<layout_test::Root>, field<&layout_test::Branch::leaf>);
};
template <> struct keepsake::describe<layout_test::Borrower> {
    static constexpr auto value = members(field<&layout_test::Borrower::hp>);
};
template <> struct keepsake::describe<layout_test::Pack<true>> {
    using T = layout_test::Pack<true>;
    static constexpr auto value = members(field<&T::gold>, property<&T::items, &T::set_items>("items"));
};
template <> struct keepsake::describe<layout_test::Pack<false>> {
    using T = layout_test::Pack<false>;
    static constexpr auto value = members(property<&T::items, &T::set_items>("items"));
};
template <> struct keepsake::describe<layout_test::Numbered<true>> {
    using T = layout_test::Numbered<true>;
    static constexpr auto value = members(field<&T::id>.skip(), field<&T::gold>);
};
template <> struct keepsake::describe<layout_test::Numbered<false>> {
    static constexpr auto value = members(field<&layout_test::Numbered<false>::id>.skip());
};
template <> struct keepsake::describe<layout_test::Boxed> {
    using T = layout_test::Boxed;
    static constexpr auto value = members(property<&T::hp, &T::set_hp>("hp"), field<&T::hp_>.skip());
};
template <> struct keepsake::describe<layout_test::Cache> {
    static constexpr auto value = members(field<&layout_test::Cache::hp>).partial();
};
template <> struct keepsake::describe<layout_test::OverCache> {
    static constexpr auto value = members(base<layout_test::Cache>, field<&layout_test::OverCache::mana>);
};

namespace layout_test {

template <class Extra, class... Bases> void check_thing() {
    CHECK(*ks::to_json(Thing<true, Extra, Bases...>()) == R"({"weight":1,"letter":"a","name":""})");
#if defined(KEEPSAKE_SEES_LAYOUT)
    CHECK(ks::detail::layout_shows_forgotten<Thing<false, Extra, Bases...>>());
#endif
}

TEST_CASE("a forgotten member shows beside bases, vtables and a property") {
    using Large = std::int64_t[8];
    // Where pointers have four bytes, a single vector could be padding.
    using Lists = std::array<std::vector<int>, 8 / sizeof(void*)>;
    check_thing<std::int64_t[2]>();
    check_thing<Lists, Drawn>();
    check_thing<Lists, Drawn, Ticked>();
    check_thing<Lists, Shared>();
    check_thing<Large, Drawn, Wide>();
    check_thing<Large, Left, Right>();
}

TEST_CASE("neither a getter that copies a list nor a const member hides a forgotten one") {
    CHECK(*ks::to_json(Pack<true>()) == R"({"gold":0,"items":[]})");
    CHECK(*ks::to_json(Numbered<true>()) == R"({"gold":0})");
#if defined(KEEPSAKE_SEES_LAYOUT)
    CHECK(ks::detail::layout_shows_forgotten<Pack<false>>());
    CHECK(ks::detail::layout_shows_forgotten<Numbered<false>>());
#endif
}

TEST_CASE("a large member behind a property is listed as skipped") { CHECK(*ks::to_json(Boxed()) == R"({"hp":3})"); }

TEST_CASE("alignment, shared padding, a virtual base and a reference are no forgotten members") {
    std::string log;
    CHECK(*ks::to_json(Aligned()) == R"({"flag":true,"line":1,"last":"z"})");
    CHECK(*ks::to_json(InPadding()) == R"({"big":1,"little":"a","tucked":"b"})");
    CHECK(*ks::to_json(Branch()) == R"({"id":1,"leaf":"a"})");
    CHECK(*ks::to_json(Borrower(log)) == R"({"hp":1})");
}

TEST_CASE("a partial list excuses its own class in a subclass too") {
    CHECK(*ks::to_json(OverCache()) == R"({"hp":1,"mana":2})");
}

}  // namespace layout_test
