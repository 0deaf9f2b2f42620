#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/json.hpp"

namespace describe_test {

namespace ks = keepsake;
using ks::errc;
using support::failure_of;
using support::place;
using support::warnings_of;

struct Colour {
    int red{};
};

struct Scale {
    int factor;
};

/// Takes its factor from the caller, and refuses what it could not have written.
struct scaled {
    static ks::result<int> save(int number, const ks::context& with) {
        if (with.find<Scale>() == nullptr) return ks::error{errc::missing_context, "no Scale"};
        return number * with.find<Scale>()->factor;
    }
    static ks::result<int> load(int stored, const ks::context& with) {
        const int factor = with.find<Scale>()->factor;
        if (stored % factor != 0) return ks::error{errc::invalid_value, "not a multiple"};
        return stored / factor;
    }
};

struct Player {
    int hp = 10;
    std::mutex lock;
    std::function<void()> on_death;
    const int cache = 7;
    Colour colour;
    std::vector<int> prices;
    std::vector<std::uint8_t> picture;
};

struct Named {
    char tag[8] = "none";
};
struct Grid : Named {
    int cells[2][2]{};
};

class Wallet {
public:
    explicit Wallet(int coins) : coins_(coins) {}
    [[nodiscard]] int coins() const { return coins_; }

private:
    friend ks::describe<Wallet>;
    int coins_;
};

struct Switches {
    unsigned open : 1;
    unsigned level : 3;
};

struct Modded {
    int hp{};
    ks::value::object rest;
};

/// Stored as a string that holds JSON.
struct Embedded {
    std::vector<int> numbers;
};

}  // namespace describe_test

template <> struct keepsake::describe<describe_test::Colour> {
    static constexpr adapter value{[](describe_test::Colour colour) { return "#" + std::to_string(colour.red); },
                                   [](const std::string& text) -> result<describe_test::Colour> {
                                       if (text.size() != 2) return error{errc::invalid_value, {}, "a colour", text};
                                       return describe_test::Colour{text[1] - '0'};
                                   }};
};
template <> struct keepsake::describe<describe_test::Player> {
    using T = describe_test::Player;
    static constexpr auto value = record(
        field<&T::prices>.via(describe_test::scaled{}), field<&T::hp>.name("health").alias("hp").required(),
        field<&T::lock>.skip(), field<&T::on_death>.skip(), field<&T::cache>.skip(), field<&T::picture>.via(as_bytes));
};
template <> struct keepsake::describe<describe_test::Grid> {
    static constexpr auto value = members(field<&describe_test::Grid::tag>, field<&describe_test::Grid::cells>);
};
template <> struct keepsake::describe<describe_test::Wallet> {
    using T = describe_test::Wallet;
    static constexpr auto value = members(field<&T::coins_>.name("coins")).construct([] { return T(50); });
};
template <> struct keepsake::describe<describe_test::Switches> {
    using T = describe_test::Switches;
    static constexpr adapter value{[](T s) { return static_cast<unsigned>(s.open | s.level << 1); },
                                   [](unsigned bits) { return T{bits & 1U, bits >> 1U & 7U}; }};
};
template <> struct keepsake::describe<describe_test::Modded> {
    static constexpr auto value = record(field<&describe_test::Modded::rest>.unknown_keys());
};
template <> struct keepsake::describe<describe_test::Embedded> {
    using T = describe_test::Embedded;
    static constexpr adapter value{[](const T& inner) { return to_json(inner.numbers); },
                                   [](const std::string& text) -> result<T> {
                                       auto numbers = from_json<std::vector<int>>(text, {.lenient = true});
                                       if (!numbers) return numbers.error();
                                       return T{*numbers};
                                   }};
};

namespace describe_test {

TEST_CASE("name, alias, skip, required and adapters") {
    const Scale hundred{100};
    Player player;
    player.prices = {1, 2};
    player.picture = {1};
    const std::string text = R"({"health":10,"colour":"#0","prices":[100,200],"picture":"AQ=="})";
    CHECK(*ks::to_json(player, {.context = {hundred}}) == text);
    CHECK(failure_of(ks::to_json(player)) == place(errc::missing_context, "/prices/0"));

    const auto read =
        ks::from_json_into(player, R"({"hp":3,"cache":1,"colour":"#4","prices":[500]})", {.context = {hundred}});
    CHECK(warnings_of(read) == place(errc::unknown_key, "/cache"));
    CHECK(player.hp == 3);
    CHECK(player.colour.red == 4);
    CHECK(player.prices == std::vector{5});

    CHECK(failure_of(ks::from_json<Player>("{}")) == place(errc::missing_field, "/health"));
    CHECK(ks::from_json<Player>(R"({"hp":1,"colour":"red"})").error().message() ==
          "/colour at line 1, column 18: expected a colour, found red");
    CHECK(failure_of(ks::from_json<Player>(R"({"health":1,"prices":[100,5]})", {.context = {hundred}})) ==
          place(errc::invalid_value, "/prices/1"));
}

TEST_CASE("a full list covers a base class and C arrays") {
    const std::string text = R"({"tag":"1234567","cells":[[1,2],[3,4]]})";
    const auto grid = ks::from_json<Grid>(text);
    CHECK(grid->cells[1][0] == 3);
    CHECK(*ks::to_json(*grid) == text);
    CHECK(failure_of(ks::from_json<Grid>(R"({"tag":"123456789"})")) == place(errc::wrong_length, "/tag"));
}

TEST_CASE("a full list covers private members and a class with no default constructor") {
    const auto wallets = ks::from_json<std::vector<Wallet>>(R"([{"coins":3},{}])");
    CHECK(wallets->at(0).coins() == 3);
    CHECK(*ks::to_json(*wallets) == R"([{"coins":3},{"coins":50}])");
}

TEST_CASE("bit-fields go through an adapter") { CHECK(*ks::to_json(*ks::from_json<Switches>("11")) == "11"); }

TEST_CASE("a struct can keep the keys that it does not know") {
    auto modded = ks::from_json<Modded>(R"({"pet":"owl","hp":4,"mod":{"x":1.50}})");
    CHECK(modded.warnings().empty());
    CHECK(*ks::to_json(*modded) == R"({"hp":4,"pet":"owl","mod":{"x":1.50}})");
    modded->rest["hp"] = 9;
    CHECK(ks::to_json(*modded).error().code == errc::duplicate_key);
    CHECK(ks::from_json_into(*modded, R"({"hp":5})"));
    CHECK(modded->rest.empty());
}

TEST_CASE("an adapter may read and write JSON itself") {
    const auto both = support::read_unpredicted<std::vector<Embedded>>(R"(["[1,2,]","[3]"])");
    CHECK(*ks::to_json(*both) == R"(["[1,2]","[3]"])");
    CHECK(ks::from_json<std::vector<Embedded>>(R"(["[]","[1,true]"])").error().path == "/1/1");
}

#if !defined(KEEPSAKE_NO_LOCAL_TYPES)
namespace {
struct Hidden {
    int secret = 1;
};
struct Empty {};
}  // namespace

TEST_CASE("local, anonymous-namespace and empty structs work") {
    struct Local {
        Hidden hidden;
        Empty empty;
    };
    CHECK(*ks::to_json(*ks::from_json<Local>(R"({"hidden":{"secret":2},"empty":{ }})")) ==
          R"({"hidden":{"secret":2},"empty":{}})");
}
#endif

struct Wide {
    int m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10, m11, m12, m13, m14, m15, m16, m17, m18, m19, m20, m21, m22, m23,
        m24, m25, m26, m27, m28, m29, m30, m31, m32, m33, m34, m35, m36, m37, m38, m39, m40, m41, m42, m43, m44, m45,
        m46, m47, m48, m49, m50, m51, m52, m53, m54, m55, m56, m57, m58, m59, m60, m61, m62, m63, m64, m65, m66, m67,
        m68, m69, m70, m71, m72, m73, m74, m75, m76, m77, m78, m79, m80, m81, m82, m83, m84, m85, m86, m87, m88, m89,
        m90, m91, m92, m93, m94, m95, m96, m97, m98, m99, m100, m101, m102, m103, m104, m105, m106, m107, m108, m109,
        m110, m111, m112, m113, m114, m115, m116, m117, m118, m119, m120, m121, m122, m123, m124, m125, m126, m127,
        m128, m129, m130, m131, m132, m133, m134, m135, m136, m137, m138, m139, m140, m141, m142, m143, m144, m145,
        m146, m147, m148, m149, m150, m151, m152, m153, m154, m155, m156, m157, m158, m159, m160, m161, m162, m163,
        m164, m165, m166, m167, m168, m169, m170, m171, m172, m173, m174, m175, m176, m177, m178, m179, m180, m181,
        m182, m183, m184, m185, m186, m187, m188, m189, m190, m191, m192, m193, m194, m195, m196, m197, m198, m199;
};

TEST_CASE("200 members work") {
    const auto wide = ks::from_json<Wide>(R"({"m199":2,"m0":1})");
    CHECK(wide->m0 == 1);
    const std::string text = *ks::to_json(*wide);
    CHECK(text.ends_with(R"("m198":0,"m199":2})"));
    CHECK(ks::from_json<Wide>(text)->m199 == 2);
}

}  // namespace describe_test
