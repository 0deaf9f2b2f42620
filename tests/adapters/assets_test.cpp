#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters.hpp>

namespace assets_test {
namespace ks = keepsake;
using ks::errc;

enum class Music : std::uint8_t { None, Title, Boss, Credits, Count };
enum class Sfx : std::int64_t { Hiss = -70000, Click = 0, Boom = 5000, Far = std::int64_t{1} << 40 };
enum class Wide { A, B, Unseen = 5432 };

struct Clip {
    std::string file;
};
struct Item {
    int price = 0;
};
struct Texture {
    std::uint32_t index = 0;
    bool operator==(const Texture&) const = default;
};

using MusicDatabase = ks::asset_database<Music, Clip*>;
using Sounds = ks::asset_database<Sfx, std::shared_ptr<Clip>>;
using Items = ks::asset_catalog<Item>;
using Textures = ks::asset_catalog<Texture>;

struct Effects : ks::asset_catalog<std::unique_ptr<Clip>> {};
using Slots = ks::asset_catalog<std::optional<int>>;

struct Rig {
    Clip* effect = nullptr;
    std::vector<std::optional<int>> slots;
};

struct Save {
    const Clip* music = nullptr;
    const Clip* ambience = nullptr;
    std::vector<const Clip*> playlist;
    std::vector<std::shared_ptr<const Clip>> sounds;
    std::vector<const Item*> bag;
    std::map<std::string, const Item*> worn;
    std::map<const Item*, int> counts;
    std::vector<Texture> skins;
    std::optional<Texture> badge;
};

}  // namespace assets_test

template <> struct keepsake::describe<assets_test::Sfx> {
    using enum assets_test::Sfx;
    static constexpr auto value =
        enumeration(enumerator<Hiss>, enumerator<Boom>.alias("Bang"), enumerator<Far>).range(0, 1);
};
template <> struct keepsake::describe<const assets_test::Item*> {
    static constexpr auto value = asset_in<assets_test::Items>;
};
template <> struct keepsake::describe<assets_test::Rig> {
    static constexpr auto value = record(field<&assets_test::Rig::effect>.via(asset_in<assets_test::Effects>),
                                         field<&assets_test::Rig::slots>.via(asset_in<assets_test::Slots>));
};
template <> struct keepsake::describe<assets_test::Save> {
    using Save = assets_test::Save;
    static constexpr auto music = asset_in<assets_test::MusicDatabase>;
    static constexpr auto value = record(
        field<&Save::music>.via(music), field<&Save::ambience>.via(music.fallback(assets_test::Music::Title)),
        field<&Save::playlist>.via(music).drop_unknown(), field<&Save::sounds>.via(asset_in<assets_test::Sounds>),
        field<&Save::bag>.drop_unknown(), field<&Save::worn>.via(asset_in<assets_test::Items>.fallback("Rope")),
        field<&Save::counts>.drop_unknown(), field<&Save::skins>.via(asset_in<assets_test::Textures>),
        field<&Save::badge>.via(asset_in<assets_test::Textures>));
};

namespace assets_test {

constexpr ks::asset_table<Music, std::string_view> music_files{
    ks::asset<Music::Boss>("boss.ogg"), ks::asset<Music::Title>("title.ogg"), ks::asset<Music::Credits>("title.ogg"),
    ks::no_asset<Music::Count>};
static_assert(*music_files.find(Music::Boss) == "boss.ogg");
static_assert(music_files.find(Music::None) == nullptr && music_files.find(Music::Count) == nullptr);

struct Game {
    Clip title{"title.ogg"};
    Clip boss{"boss.ogg"};
    MusicDatabase music{{Music::Title, &title}, {Music::Boss, &boss}};
    Sounds sounds{{Sfx::Boom, std::make_shared<Clip>()}, {Sfx::Far, std::make_shared<Clip>()}};
    Items items{{"Rope", {1}}, {"Lantern", {2}}, {"Key", {3}}};
    Textures textures{{"bark", {7}}, {"moss", {8}}};

    [[nodiscard]] ks::context context() const { return {music, sounds, items, textures}; }
    [[nodiscard]] ks::result<Save> load(std::string_view text) const {
        return ks::from_json<Save>(text, {.context = context()});
    }
    [[nodiscard]] ks::result<std::string> save(const Save& state, ks::dialect dialect = ks::dialect::native) const {
        return ks::to_json(state, {.dialect = dialect, .context = context()});
    }
};

template <class T> void check_error(const ks::result<T>& outcome, errc code, std::string_view path) {
    REQUIRE_FALSE(outcome);
    CHECK(outcome.error().code == code);
    CHECK(outcome.error().path == path);
}

template <class T> void check_warning(const ks::result<T>& outcome, errc code, std::string_view path) {
    REQUIRE(outcome);
    REQUIRE(outcome.warnings().size() == 1);
    CHECK(outcome.warnings()[0].code == code);
    CHECK(outcome.warnings()[0].path == path);
}

bool mentions(const ks::result<void>& outcome, std::string_view text) {
    return !outcome && outcome.error().message().find(text) != std::string::npos;
}

TEST_CASE("a database finds assets by enumerator and enumerators by asset") {
    Game game;
    CHECK(*game.music.find(Music::Boss) == &game.boss);
    CHECK(game.music.find(Music::None) == nullptr);
    CHECK(game.music.find(Music::Credits) == nullptr);
    CHECK(game.music.find(static_cast<Music>(200)) == nullptr);
    CHECK(game.music.key_of(&game.title) == Music::Title);
    CHECK(game.music.key_of(Save().music) == Music::None);
    const Clip stranger;
    CHECK_FALSE(game.music.key_of(&stranger));

    CHECK(game.sounds.key_of(game.sounds.find(Sfx::Far)->get()) == Sfx::Far);
    CHECK(game.sounds.find(Sfx::Hiss) == nullptr);
    CHECK_FALSE(game.sounds.key_of(std::shared_ptr<Clip>()));
}

TEST_CASE("a database made of a constexpr table is complete, and the first key of a shared asset is saved") {
    const ks::asset_database files(music_files);
    CHECK(files.validate());
    CHECK(files.size() == 3);
    CHECK(*files.find(Music::Credits) == "title.ogg");
    CHECK(files.key_of(std::string_view("title.ogg")) == Music::Title);
}

TEST_CASE("check names each enumerator that has no entry") {
    Game game;
    CHECK(game.music.validate().error().code == errc::missing_asset);
    CHECK(mentions(game.music.validate(), R"("Credits", "Count")"));
    game.music.omit(Music::Count);
    CHECK(game.music.add(Music::Credits, &game.title));
    CHECK(game.music.validate());
    CHECK(mentions(game.sounds.validate(), "Hiss"));
}

TEST_CASE("an enum that may have an unseen enumerator never passes as complete") {
    ks::asset_database<Wide, int> numbers{{Wide::A, 1}, {Wide::B, 2}};
#if defined(KEEPSAKE_REFLECTION)
    CHECK(mentions(numbers.validate(), "Unseen"));
#else
    CHECK(mentions(numbers.validate(), ".range(low, high)"));
    CHECK_FALSE(numbers.add(Wide::Unseen, 3));
    CHECK(mentions(numbers.validate(), "5432 is no known enumerator"));
#endif
}

TEST_CASE("a mistake in filling a database or a catalog changes nothing, and check reports it") {
    Clip clip;
    CHECK(mentions(MusicDatabase{{Music::None, &clip}}.validate(), "means no asset"));
    CHECK(mentions(MusicDatabase{{Music::Boss, nullptr}}.validate(), "null asset"));
    Game game;
    CHECK_FALSE(game.music.add(Music::Boss, &clip));
    CHECK(*game.music.find(Music::Boss) == &game.boss);
    CHECK(game.music.validate().error().code == errc::duplicate_id);

    CHECK(game.items.validate());
    CHECK_FALSE(game.items.alias("Key", "Rope"));
    CHECK_FALSE(game.items.alias("Old", "Absent"));
    CHECK_FALSE(game.items.add("", {}));
    CHECK(game.items.find("Key")->price == 3);
    CHECK(mentions(game.items.validate(), R"("Key" was added twice)"));
}

TEST_CASE("assets keep their addresses as a catalog grows and moves") {
    Items items;
    std::vector<const Item*> addresses;
    for (int i = 0; i < 3000; ++i) {
        items.add(std::to_string(i), {i});
        addresses.push_back(items.find(std::to_string(i)));
    }
    const Items moved = std::move(items);
    for (const Item* item : addresses) REQUIRE(moved.key_of(item) == std::to_string(item->price));
}

TEST_CASE("pointers, shared pointers and handles are saved as keys and load as the same assets") {
    const Game game;
    const Item* const key = game.items.find("Key");
    const Save state{&game.boss,     nullptr,         {&game.title}, {*game.sounds.find(Sfx::Boom)},
                     {key, nullptr}, {{"hand", key}}, {{key, 2}},    {{8}, Texture{}},
                     Texture{7}};
    CHECK(*game.save(state) == R"({"music":"Boss","ambience":"None","playlist":["Title"],"sounds":["Boom"],)"
                               R"("bag":["Key",""],"worn":{"hand":"Key"},"counts":{"Key":2},"skins":["moss",""],)"
                               R"("badge":"bark"})");
    CHECK(
        game.save(state, ks::dialect::unity)->starts_with(R"({"music":2,"ambience":0,"playlist":[1],"sounds":[5000])"));
    for (const auto dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        const auto back = game.load(*game.save(state, dialect));
        REQUIRE(back);
        CHECK(back.warnings().empty());
        CHECK((back->music == state.music && back->ambience == nullptr && back->playlist == state.playlist));
        CHECK((back->sounds == state.sounds && back->bag == state.bag && back->worn == state.worn));
        CHECK((back->counts == state.counts && back->skins == state.skins && back->badge == state.badge));
    }
}

TEST_CASE("a map keyed by asset is written in an order that does not depend on addresses") {
    const Game game;
    Save state;
    state.counts = {{game.items.find("Rope"), 1}, {game.items.find("Lantern"), 2}, {game.items.find("Key"), 3}};
    CHECK(game.save(state)->find(R"("counts":{"Key":3,"Lantern":2,"Rope":1})") != std::string::npos);
}

TEST_CASE("an unknown asset is an error, a fallback or a dropped element, as declared") {
    const Game game;
    // A removed enumerator, a removed number, and an enumerator with no entry.
    for (const std::string unknown : {R"("Gone")", "77", R"("Credits")"}) {
        CAPTURE(unknown);
        check_error(game.load(R"({"music":)" + unknown + "}"), errc::unknown_name, "/music");

        const auto replaced = game.load(R"({"ambience":)" + unknown + R"(,"music":"Boss"})");
        check_warning(replaced, errc::unknown_name, "/ambience");
        CHECK((replaced->ambience == &game.title && replaced->music == &game.boss));

        const auto dropped = game.load(R"({"playlist":["Boss",)" + unknown + ",1]}");
        check_warning(dropped, errc::dropped_value, "/playlist/1");
        CHECK(dropped->playlist == std::vector<const Clip*>{&game.boss, &game.title});
    }
    check_error(game.load(R"({"ambience":true})"), errc::type_mismatch, "/ambience");
    check_error(game.load(R"({"playlist":[[]]})"), errc::type_mismatch, "/playlist/0");
    check_error(game.load(R"({"skins":["bark","gone"]})"), errc::unknown_name, "/skins/1");
}

TEST_CASE("a removed id is dropped, replaced or found by its alias") {
    Game game;
    const std::string_view text = R"({"bag":["Rope","OldLamp","Key"]})";
    const auto dropped = game.load(text);
    check_warning(dropped, errc::dropped_value, "/bag/1");
    CHECK(dropped->bag == std::vector{game.items.find("Rope"), game.items.find("Key")});
    check_warning(game.load(R"({"counts":{"OldLamp":1,"Key":2}})"), errc::dropped_value, "/counts/OldLamp");

    const auto replaced = game.load(R"({"worn":{"hand":"OldLamp"}})");
    check_warning(replaced, errc::unknown_name, "/worn/hand");
    CHECK(replaced->worn.at("hand") == game.items.find("Rope"));

    REQUIRE(game.items.alias("OldLamp", "Lantern"));
    check_warning(game.load(text), errc::renamed, "/bag/1");
    CHECK(game.save(*game.load(text))->find(R"(["Rope","Lantern","Key"])") != std::string::npos);
    CHECK(game.load(R"({"sounds":["Bang"]})")->sounds.at(0) == *game.sounds.find(Sfx::Boom));
}

TEST_CASE("a fallback that is itself missing is an error") {
    Game game;
    game.music = {};
    game.items = {};
    CHECK(game.load(R"({"ambience":"Gone"})").error().code == errc::missing_asset);
    check_error(game.load(R"({"worn":{"hand":"Gone"}})"), errc::missing_asset, "/worn/hand");
}

TEST_CASE("an id in another letter case is taken, with a warning, if only one fits") {
    Game game;
    const auto taken = game.load(R"({"skins":["BARK"]})");
    check_warning(taken, errc::case_mismatch, "/skins/0");
    CHECK(taken->skins.at(0).index == 7);
    REQUIRE(game.textures.add("Bark", {9}));
    CHECK(game.load(R"({"skins":["Bark"]})")->skins.at(0).index == 9);
    check_error(game.load(R"({"skins":["BARK"]})"), errc::unknown_name, "/skins/0");
}

TEST_CASE("no asset never loads as the asset whose handle is zero") {
    Game game;
    REQUIRE(game.textures.add("first", {0}));
    CHECK(game.textures.key_of(Texture{}) == "first");
    check_error(game.load(R"({"skins":[""]})"), errc::invalid_value, "/skins/0");
}

TEST_CASE("a derived catalog may own its assets, and an optional handle tells zero from none") {
    Effects effects;
    effects.add("spark", std::make_unique<Clip>());
    const Slots slots{{"first", 0}};
    const std::string_view text = R"({"effect":"spark","slots":["first",""]})";
    const Rig rig = *ks::from_json<Rig>(text, {.context = {effects, slots}});
    CHECK(rig.effect == effects.find("spark")->get());
    CHECK((rig.slots == std::vector<std::optional<int>>{0, std::nullopt}));
    CHECK(*ks::to_json(rig, {.context = {effects, slots}}) == text);
}

TEST_CASE("saving an asset that the database lacks is an error at its path") {
    const Game game;
    const Clip stranger{"title.ogg"};
    Save state;
    state.playlist = {&game.title, &stranger};
    check_error(game.save(state), errc::missing_asset, "/playlist/1");
    state = {};
    state.sounds = {nullptr};
    check_error(game.save(state), errc::missing_asset, "/sounds/0");
}

TEST_CASE("a missing context is an error that no fallback, drop or salvage hides") {
    check_error(ks::to_json(Save{}), errc::missing_context, "/music");
    check_error(ks::from_json<Save>(R"({"ambience":"Gone"})"), errc::missing_context, "/ambience");
    check_error(ks::from_json<Save>(R"({"bag":["Rope"]})", {.salvage = true}), errc::missing_context, "/bag/0");
}

TEST_CASE("each call resolves in the databases that it is given") {
    const Game one;
    const Game other;
    CHECK(one.load(R"({"music":"Boss"})")->music == &one.boss);
    CHECK(other.load(R"({"music":"Boss"})")->music == &other.boss);
}

}  // namespace assets_test
