#include <doctest/doctest.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>

namespace inheritance_test {

namespace ks = keepsake;

/// Has two identities, of which one comes through a diamond, and a private base.
struct entity {
    virtual ~entity() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int number = 0;
    std::string trail;
};
struct flyer : virtual entity {
    int height = 0;
};
struct swimmer : virtual entity {
    int depth = 0;
};
struct listener {
    listener() = default;
    /// This deprecates its assignment, which the library must therefore not define, for it or for a subclass.
    listener(const listener&) = default;
    virtual ~listener() = default;
    [[nodiscard]] virtual std::string_view role() const = 0;
    int heard = 0;
};
struct purse {
    int coins = 0;
    int counted = 0;
};
class duck final : public flyer, public swimmer, public listener, private purse {
public:
    [[nodiscard]] std::string_view tag() const override { return "duck"; }
    [[nodiscard]] std::string_view role() const override { return "duck"; }
    purse& wallet() { return *this; }
};

struct pond {
    std::vector<listener*> early_ears;
    std::vector<swimmer*> early_swimmers;
    std::vector<std::shared_ptr<listener>> ears;
    std::vector<std::shared_ptr<entity>> all;
    std::weak_ptr<listener> last;
};

/// Its getter hands its mail over, so a second call would save none.
struct busy_pond {
    [[nodiscard]] std::string take_mail() const { return ++calls, std::exchange(mail, ""); }
    void set_mail(std::string text) { mail = std::move(text); }

    pond water;
    mutable std::string mail;
    mutable int calls = 0;
    ks::value::object unknown;
};

struct tally {
    [[nodiscard]] int marks() const { return marks_; }
    void set_marks(int marks) { marks_ = marks; }
    int marks_ = 0;
    long rounds = 0;
};
class referee : tally {
    friend ks::describe<referee>;
    int cards_ = 0;
};

}  // namespace inheritance_test

template <> struct keepsake::describe<inheritance_test::entity> {
    using T = inheritance_test::entity;
    static constexpr auto value =
        members(field<&T::number>, field<&T::trail>.skip()).identity().versioned().after_load([](T& self) {
            self.trail += "entity ";
        });
    static constexpr auto subclasses = tagged(tag<inheritance_test::duck>("duck")).key("$type").told_by(&T::tag);
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& old) { old.rename("serial", "number"); }));
};
template <> struct keepsake::describe<inheritance_test::flyer> {
    static constexpr auto value = members(base<inheritance_test::entity>, field<&inheritance_test::flyer::height>);
};
template <> struct keepsake::describe<inheritance_test::swimmer> {
    using T = inheritance_test::swimmer;
    static constexpr auto value =
        members(base<inheritance_test::entity>, field<&T::depth>).versioned(1, "$swimmer").after_load([](T& self) {
            self.trail += "swimmer ";
        });
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& old) { old["depth"] = old["number"]; }));
};
template <> struct keepsake::describe<inheritance_test::listener> {
    using T = inheritance_test::listener;
    static constexpr auto value = members(field<&T::heard>).identity();
    static constexpr auto subclasses = tagged(tag<inheritance_test::duck>("duck")).key("$type").told_by(&T::role);
};
template <> struct keepsake::describe<inheritance_test::purse> {
    using T = inheritance_test::purse;
    static constexpr auto value = record(field<&T::counted>.skip()).after_load([](T& self) { ++self.counted; });
};
template <> struct keepsake::describe<inheritance_test::duck> {
    static constexpr auto value = members(base<inheritance_test::flyer>, base<inheritance_test::swimmer>,
                                          base<inheritance_test::listener>, base<inheritance_test::purse>);
};
template <> struct keepsake::describe<inheritance_test::busy_pond> {
    using T = inheritance_test::busy_pond;
    static constexpr auto value =
        members(field<&T::water>, property<&T::take_mail, &T::set_mail>("mail"), field<&T::mail>.skip(),
                field<&T::calls>.skip(), field<&T::unknown>.unknown_keys());
};
template <> struct keepsake::describe<inheritance_test::referee> {
    using T = inheritance_test::referee;
    static constexpr auto value =
        members(property<&T::marks, &T::set_marks>("marks"), field<&T::rounds>, field<&T::cards_>.name("cards"));
};

namespace inheritance_test {

std::shared_ptr<duck> make_duck(int number) {
    auto made = std::make_shared<duck>();
    made->number = number;
    made->height = number + 1;
    made->depth = number + 2;
    made->heard = number + 3;
    made->wallet().coins = number + 4;
    return made;
}

duck* as_duck(listener* ear) { return static_cast<duck*>(ear); }

/// Each bit of `uses` adds one kind of pointer to each of two ducks.
pond pond_with(unsigned uses) {
    pond made;
    for (const int number : {10, 20}) {
        const auto one = make_duck(number);
        if ((uses & 1U) != 0) made.early_ears.push_back(one.get());
        if ((uses & 2U) != 0) made.early_swimmers.push_back(one.get());
        if ((uses & 4U) != 0) made.ears.push_back(one);
        made.all.push_back(one);
        made.last = one;
    }
    return made;
}

void check_pond(const pond& back, const pond& saved) {
    CHECK(*ks::to_json(back) == *ks::to_json(saved));
    REQUIRE(back.all.size() == 2);
    duck* const last = as_duck(back.last.lock().get());
    CHECK(last == back.all[1].get());
    for (listener* const ear : back.early_ears) CHECK((as_duck(ear) == back.all[0].get() || ear == last));
    if (!saved.early_swimmers.empty()) CHECK(back.early_swimmers.at(1) == last);
    if (!saved.ears.empty()) CHECK(back.ears.at(1).get() == last);
    CHECK(last->wallet().coins == 24);
    CHECK(last->wallet().counted == 1);
    CHECK(last->trail == "entity swimmer ");
}

TEST_CASE("inheritance: a virtual base is saved once, and a private one like any other") {
    CHECK(*ks::to_json(*make_duck(1)) ==
          R"({"$id":"1","number":1,"height":2,"$swimmer":2,"$version":2,"depth":3,"heard":4,"coins":5})");
}

TEST_CASE("inheritance: the migration of a virtual base runs once, ahead of those of its subclasses") {
    const auto old = ks::from_json<duck>(R"({"serial":7,"height":1})");
    REQUIRE(old);
    CHECK(old.warnings().empty());
    CHECK(old->number == 7);
    CHECK(old->depth == 7);
}

TEST_CASE("inheritance: pointers to two bases with identity lead to one object, whichever comes first") {
    for (unsigned uses = 0; uses != 8; ++uses) {
        CAPTURE(uses);
        const pond saved = pond_with(uses);
        for (const ks::dialect spelling : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
            const auto text = ks::to_json(saved, {.dialect = spelling});
            REQUIRE(text);
            // Newtonsoft is warned of each pointer that comes before its object, and only once.
            const std::size_t early = saved.early_ears.size() + saved.early_swimmers.size();
            CHECK(text.warnings().size() == (spelling == ks::dialect::newtonsoft ? early : 0));
            pond back;
            REQUIRE(ks::from_json_into(back, *text));
            check_pond(back, saved);
        }
        const auto bytes = ks::to_binary(saved);
        REQUIRE(bytes);
        pond back;
        REQUIRE(ks::from_binary_into(back, *bytes));
        check_pond(back, saved);
    }
}

TEST_CASE("inheritance: a getter runs once, though pointers to both bases come before their objects") {
    busy_pond saved;
    // A reference that only kept JSON has is filled in at the same time as the ids are mended.
    REQUIRE(ks::from_json_into(
        saved, R"({"water":{"all":[{"$id":"1","$type":"duck","$version":2,"$swimmer":2}]},"pet":{"$ref":"1"}})"));
    // Enough for an id to get fewer digits, and fewer bytes.
    constexpr std::size_t count = 150;
    std::vector<std::shared_ptr<duck>> ducks;
    for (std::size_t i = 0; i != count; ++i) ducks.push_back(make_duck(static_cast<int>(i)));
    pond& water = saved.water;
    for (std::size_t i = 0; i != 2 * count; ++i) {
        water.early_ears.push_back(ducks[i % count].get());
        water.early_swimmers.push_back(ducks[count - 1 - i % count].get());
    }
    water.early_ears.push_back(nullptr);
    water.all.insert(water.all.begin(), ducks.begin(), ducks.end());

    const auto once = [&](auto write) {
        saved.mail = "letter";
        saved.calls = 0;
        const ks::result<std::string> written = write();
        CHECK(saved.calls == 1);
        REQUIRE(written);
        busy_pond back;
        REQUIRE((ks::is_binary(*written) ? ks::from_binary_into(back, *written) : ks::from_json_into(back, *written)));
        CHECK(back.mail == "letter");
        std::size_t right = 0;
        for (std::size_t i = 0; i != 2 * count; ++i) {
            if (as_duck(back.water.early_ears.at(i)) == back.water.all.at(i % count).get()) ++right;
            if (back.water.early_swimmers.at(i) == back.water.all.at(count - 1 - i % count).get()) ++right;
        }
        CHECK(right == 4 * count);
        CHECK(ks::to_json(back)->ends_with(R"("pet":{"$ref":"301"}})"));
        return *written;
    };
    for (const ks::dialect spelling : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        for (const bool pretty : {false, true})
            once([&] { return ks::to_json(saved, {.pretty = pretty, .dialect = spelling}); });
    }
    CHECK(*ks::binary_to_json(once([&] { return ks::to_binary(saved); })) == once([&] { return ks::to_json(saved); }));
}

TEST_CASE("inheritance: a pointer to the second base of an object that is not saved is an error") {
    const auto stray = make_duck(1);
    pond saved = pond_with(3);
    saved.early_ears.push_back(stray.get());
    const auto text = ks::to_json(saved);
    REQUIRE_FALSE(text);
    CHECK(text.error().path == "/early_ears/2");
}

TEST_CASE("inheritance: a list takes the members and the functions of a private base") {
    referee judge;
    REQUIRE(ks::from_json_into(judge, R"({"marks":1,"rounds":2,"cards":3})"));
    CHECK(*ks::to_json(judge) == R"({"marks":1,"rounds":2,"cards":3})");
}

}  // namespace inheritance_test
