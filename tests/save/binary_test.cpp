// Binary saves in a source file that does not include binary.hpp. binary/store_test.cpp has one that does.
#include <save/types.hpp>

namespace binary_test {

using namespace saves;

static_assert(ks::detail::body_codec_of<HeroV1>::writers().binary == nullptr,
              "no file of this suite may include binary.hpp");

std::string fixture(const char* name) { return *ks::read_file(std::string(KEEPSAKE_FIXTURE_DIR "/format2/") + name); }

TEST_CASE_FIXTURE(with_store, "without binary.hpp a binary save loads, and a new one has the same bytes as with it") {
    put(files, "1.sav", fixture("minimal.sav"));
    ks::save_store shipped(shared, {.body = ks::body_format::binary});
    const HeroV1 hero = *shipped.load<HeroV1>(1);
    CHECK(hero.coins == 7);
    CHECK(store.load<Hero>(1)->worldSeed == 18'446'744'073'709'551'557U);

    const std::string expected = *ks::read_file(KEEPSAKE_FIXTURE_DIR "/format3/minimal.sav");
    const auto body_of = [](const std::string& file) { return file.substr(file.find('\n')); };
    REQUIRE(shipped.save(1, hero));
    shipped.save_in_background(2, hero);
    REQUIRE(shipped.flush().at(0).status);
    ks::persistent<HeroV1> lone(shared, "lone", {.body = ks::body_format::binary});
    *lone = hero;
    REQUIRE(lone.save());
    for (const char* name : {"1.sav", "2.sav", "lone"}) CHECK(body_of(get(files, name)) == body_of(expected));
    CHECK(get(files, "1.sav.bak") == fixture("minimal.sav"));

    ks::save_store tight(shared, {.limits = {.max_size = 10}, .body = ks::body_format::binary});
    CHECK(fails(tight.save(3, hero), errc::too_large));
    CHECK(says(ks::text_store(shared, {.plain = true, .body = ks::body_format::binary}).save_text(1, "{}"), "plain"));
}

TEST_CASE("a binary save with a cut or a changed byte is damaged, and padding is no damage") {
    const std::string whole = fixture("minimal.sav");
    for (std::size_t i = whole.find('\n') + 1; i < whole.size(); ++i) {
        std::string changed = whole;
        changed[i] = static_cast<char>(changed[i] ^ 1);
        CHECK(says(ks::decode_save(changed, {.accept_edited = true}), "its checksum does not match"));
        CHECK(says(ks::decode_save(whole.substr(0, i), {.accept_edited = true}), "cut short"));
    }
    CHECK(ks::decode_save(whole + std::string(100, '\0')));
    CHECK(fails(ks::decode_save(replaced(whole, "keepsake\":2", "keepsake\":1"), {.accept_edited = true}),
                errc::damaged));
    CHECK(fails(ks::decode_save(replaced(whole, "keepsake\":2", "keepsake\":4")), errc::damaged));
    CHECK(fails(ks::decode_save(replaced(whole, "keepsake\":2", "keepsake\":4,\"new\":0")), errc::too_new));
    CHECK(says(ks::decode_save(replaced(whole, "keepsake", "keepsakf")), "the header is damaged"));
}

TEST_CASE_FIXTURE(with_store,
                  "a binary save under another key, or nested too deep, is set aside and never the backup") {
    const auto options = [](char key) {
        return ks::store_options{.codecs = {cipher(key, false)}, .body = ks::body_format::binary};
    };
    REQUIRE(ks::text_store(shared, options('a')).save_text(1, gold(1)));
    REQUIRE(ks::text_store(shared, options('b')).save_text(1, gold(2)));
    REQUIRE(ks::text_store(shared, {.body = ks::body_format::binary}).save_text(2, "[[[[1]]]]"));
    REQUIRE(ks::text_store(shared, {.limits = {.max_depth = 3}}).save_text(2, gold(2)));
    CHECK(files_in(files) == names{"1.sav", "1.sav.kept", "2.sav", "2.sav.kept"});
}

}  // namespace binary_test
