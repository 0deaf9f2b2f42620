#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <memory_resource>
#include <string>
#include <variant>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/atomic.hpp>
#include <keepsake/adapters/math.hpp>
#include <keepsake/json.hpp>

#include "throwing/faults.hpp"

namespace read_test {

namespace ks = keepsake;

struct Name {
    std::string text = "a name that is too long to lie in the string";
};
struct Pet {
    Name name;
    int age = 0;
};
class Pack {
public:
    [[nodiscard]] const std::vector<std::string>& maps() const { return maps_; }
    void set_maps(std::vector<std::string> maps) { faults::callback(), maps_ = std::move(maps); }
    [[nodiscard]] const std::unique_ptr<int>& gem() const { return gem_; }
    void set_gem(std::unique_ptr<int> gem) { faults::callback(), gem_ = std::move(gem); }

private:
    std::vector<std::string> maps_{"the map that every pack starts with"};
    std::unique_ptr<int> gem_ = std::make_unique<int>(1);
};
struct Hero {
    int gold = 0;
    Pack pack;
    std::vector<Pet> pets;
    std::map<std::string, std::variant<int, std::string>> notes;
    std::unique_ptr<Pet> mount;
    std::pmr::string title;
    std::atomic<int> kills;
    ks::rect view;
    ks::value::object rest;
};

}  // namespace read_test

template <> struct keepsake::describe<read_test::Name> {
    static constexpr adapter value{
        [](const read_test::Name& name) { return name.text; },
        [](std::string text) { return faults::callback(), read_test::Name{std::move(text)}; }};
};
template <> struct keepsake::describe<read_test::Pack> {
    using Pack = read_test::Pack;
    static constexpr auto value =
        members(property<&Pack::maps, &Pack::set_maps>("maps"), property<&Pack::gem, &Pack::set_gem>("gem"))
            .after_load([](Pack& /*pack*/) { faults::callback(); });
};
template <> struct keepsake::describe<read_test::Hero> {
    static constexpr auto value = record(field<&read_test::Hero::rest>.unknown_keys());
};

namespace read_test {

const std::string fields =
    R"("pack":{"maps":["a map whose name needs its own memory"],"gem":2},)"
    R"("pets":[{"name":"the first pet, with a long name","age":1},{"name":"\u00e9","age":2}],)"
    R"("notes":{"a key that needs its own memory":{"string":"and a value that needs it too"}},)"
    R"("mount":{"name":"a horse with a very long name","age":9},"title":"a title that needs its own memory",)"
    R"("kills":4,"view":{"serializedVersion":"2","x":1,"y":2,"width":3,"height":4})";

/// For the predicted pass, for the reader, and for salvage, which must not take a lack of memory for bad data.
const std::array<std::string, 3> texts{R"({"gold":7,)" + fields + "}",
                                       "{" + fields + R"(,"Gold":7,/* note */"modded":[1,{"a":2}]})",
                                       "{" + fields + R"(,"gold":"none"})"};
const ks::read_options options{.lenient = true, .salvage = true};

std::unique_ptr<Hero> live_hero(std::pmr::memory_resource& own) {
    // NOLINTNEXTLINE(modernize-make-unique): an atomic cannot be moved.
    return std::unique_ptr<Hero>(new Hero{.gold = 1,
                                          .pets = {Pet{}},
                                          .mount = std::make_unique<Pet>(),
                                          .title = std::pmr::string("old", &own),
                                          .kills = 1});
}

TEST_CASE("a read with one allocation failing gives the whole value or out_of_memory") {
    for (const std::string& text : texts) {
        const auto whole = ks::from_json<Hero>(text, options);
        std::int64_t point = 0;
        for (bool reached = true; reached; ++point) {
            std::unique_ptr<ks::result<Hero>> hero;
            void* const place = ::operator new(sizeof *hero);
            reached = faults::allocations.during(
                point, [&] { hero.reset(new (place) ks::result<Hero>(ks::from_json<Hero>(text, options))); });
            CHECK(
                (*hero ? *ks::to_json(**hero) == *ks::to_json(*whole) : hero->error().code == ks::errc::out_of_memory));
        }
        CHECK(point > 10);
    }
}

TEST_CASE("a read into a target changes all of it or none, whatever throws") {
    for (const std::string& text : texts) {
        for (faults::fuse* const fuse : {&faults::allocations, &faults::callbacks}) {
            std::pmr::monotonic_buffer_resource own;
            const std::string before = *ks::to_json(*live_hero(own));
            const auto whole = live_hero(own);
            REQUIRE(ks::from_json_into(*whole, text, options));
            std::int64_t point = 0;
            for (bool reached = true; reached; ++point) {
                const auto hero = live_hero(own);
                bool read = false;
                try {
                    reached = fuse->during(point, [&] {
                        const ks::result<void> outcome = ks::from_json_into(*hero, text, options);
                        read = outcome || outcome.error().code != ks::errc::out_of_memory;
                    });
                } catch (const faults::thrown&) {
                    CHECK(fuse == &faults::callbacks);
                }
                CHECK(*ks::to_json(*hero) == (read ? *ks::to_json(*whole) : before));
                CHECK(hero->title.get_allocator().resource() == &own);
            }
            CHECK(point > 3);
        }
    }
}

}  // namespace read_test
