// Ordinary structs through Boost.PFR, as on MSVC.
#undef KEEPSAKE_USE_PFR
#define KEEPSAKE_USE_PFR
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace pfr_test {

struct Stats {
    int hp = 1;
    std::optional<float> speed;
};
struct Hero {
    std::string name;
    int cache = 0;
    std::map<std::string, Stats> forms;
};
struct Pack {
    std::vector<std::unique_ptr<Stats>> pets;
};
struct Grid {
    int cells[2]{};
};
struct Party {
    Hero hero;
    Pack pack;
    Grid grid;
};

}  // namespace pfr_test

template <> struct keepsake::describe<pfr_test::Hero> {
    static constexpr auto value = record(field<&pfr_test::Hero::cache>.skip());
};

namespace pfr_test {

TEST_CASE("PFR takes the ordinary structs, and leaves the rest") {
    using keepsake::detail::suits_pfr;
    static_assert(suits_pfr<Stats>() && suits_pfr<Hero>());
    static_assert(!suits_pfr<Pack>() && !suits_pfr<Grid>() && !suits_pfr<Party>());
#if !defined(KEEPSAKE_REFLECTION)
    static_assert(std::is_same_v<keepsake::detail::members_of<Hero>, keepsake::detail::pfr_members<Hero, 0, 1, 2>>);
#endif
    const std::string text =
        R"({"hero":{"name":"Ann","forms":{"wolf":{"hp":3,"speed":2}}},"pack":{"pets":[{"hp":4,"speed":null}]},)"
        R"("grid":{"cells":[5,6]}})";
    CHECK(*keepsake::to_json(*keepsake::from_json<Party>(text)) == text);
}

}  // namespace pfr_test
