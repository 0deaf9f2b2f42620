#include <save/types.hpp>
#include <support/corpus.hpp>

#if defined(KEEPSAKE_WITH_ZSTD)
#include <keepsake/save/zstd.hpp>
#endif
#if defined(KEEPSAKE_WITH_SODIUM)
#include <keepsake/save/sodium.hpp>
#endif

namespace codecs_test {

using namespace saves;

/// The fixtures were written once, by each format's first release. They must load for ever.
void check_fixture(const char* name, const std::vector<ks::codec>& codecs = {}, std::string_view format = "format1") {
    CAPTURE(name);
    const std::string bytes = support::read_file(std::filesystem::path(KEEPSAKE_FIXTURE_DIR) / format / name);
    const auto hero = ks::decode_save_as<Hero>(bytes, {.codecs = codecs});
    REQUIRE(hero);
    CHECK(hero->gold == 7);
    CHECK(hero->worldSeed == 18446744073709551557U);
    CHECK(hero.warnings().empty());
    if (codecs.empty() && format == "format1") CHECK(*ks::encode_save(*ks::decode_save(bytes)) == bytes);
    if (!codecs.empty()) CHECK(fails(ks::decode_save(bytes), errc::missing_codec));
}

TEST_CASE("files of format 1 load, and are written again to the byte") {
    for (const char* name : {"minimal.sav", "full_header.sav", "plain.json"}) check_fixture(name);
}

TEST_CASE("files of formats 2 and 3 load") {
    for (const char* name : {"minimal.sav", "full_header.sav"}) check_fixture(name, {}, "format3");
    for (const char* name : {"minimal.sav", "full_header.sav", "free_form.sav"}) check_fixture(name, {}, "format2");
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)
    check_fixture("zstd_encrypted.sav", {ks::zstd_codec(), ks::sodium_codec("fixture key")}, "format2");
#endif
}

#if defined(KEEPSAKE_WITH_ZSTD)

TEST_CASE_FIXTURE(with_store, "compression can be turned on, and its damage is found") {
    check_fixture("zstd.sav", {ks::zstd_codec()});
    const Hero hero{.name = std::string(100'000, 'a')};
    ks::save_store packed(shared, {.codecs = {ks::zstd_codec()}});
    REQUIRE(store.save(1, hero));
    CHECK(packed.save(1, *packed.load<Hero>(1)));
    CHECK(get(files, "1.sav").size() < 1000);
    CHECK(packed.load<Hero>(1)->name == hero.name);
    CHECK(store.info(1)->codecs == names{"zstd"});

    put(files, "1.sav", get(files, "1.sav") + "\r\n");
    CHECK(packed.load<Hero>(1));
    cut(files, "1.sav", 5);
    CHECK(fails(packed.load<Hero>(1), errc::damaged));
    CHECK(fails(ks::save_store(shared, {.plain = true, .codecs = {ks::zstd_codec()}}).save(1, hero),
                errc::invalid_state));
}

TEST_CASE("the size limit applies to the decompressed body, whatever the frame claims") {
    std::string body(100'000, 'a');
    body.front() = body.back() = '"';
    const std::string packed = *ks::encode_save({{}, body}, {ks::zstd_codec()});
    CHECK(ks::decode_save(packed, {.codecs = {ks::zstd_codec()}, .limits = {.max_size = 100'000}}));
    CHECK(fails(ks::decode_save(packed, {.codecs = {ks::zstd_codec()}, .limits = {.max_size = 99'999}}),
                errc::too_large));

    // A frame that states a size, and holds blocks of 128 KiB of spaces at four bytes each.
    const auto frame = [](std::uint64_t stated, int blocks) {
        std::string bytes = "\x28\xB5\x2F\xFD\xC0\x38";
        for (unsigned i = 0; i < 8; ++i) bytes += static_cast<char>(stated >> (8 * i));
        while (blocks-- > 0) bytes += {blocks == 0 ? '\x03' : '\x02', '\0', '\x10', ' '};
        return ks::zstd_codec().decode(bytes, "", ks::limits().max_size);
    };
    CHECK(frame(2 << 17, 2)->size() == 2 << 17);
    CHECK(fails(frame(std::uint64_t{100'000} << 17U, 100'000), errc::too_large));
    CHECK(fails(frame(1 << 17, 100'000), errc::damaged));
    CHECK(says(frame(500 << 20, 1), "shorter than it states"));
}

#endif
#if defined(KEEPSAKE_WITH_SODIUM)

TEST_CASE_FIXTURE(with_store, "encryption hides the body, and a wrong key is its own error") {
    check_fixture("encrypted.sav", {ks::sodium_codec("fixture key")});
    ks::save_store locked(shared, {.codecs = {ks::sodium_codec("right")}});
    const ks::save_options how{.metadata = {{"scene", "Attic"}}, .time = ks::save_time()};
    for (int i = 0; i < 2; ++i) REQUIRE(locked.save(1, Hero{.gold = 5}, how));
    CHECK(get(files, "1.sav").find("gold") == std::string::npos);
    CHECK(get(files, "1.sav") != get(files, "1.sav.bak"));
    CHECK(locked.load<Hero>(1)->gold == 5);
    CHECK(store.info(1)->metadata.at("scene") == "Attic");
    for (const char* key : {"wrong", ""}) {
        const ks::save_store other(shared, {.codecs = {ks::sodium_codec(key)}});
        CHECK(fails(other.load<Hero>(1, {.recover = true}), errc::wrong_key));
    }

    // Another header, with a checksum to match, over the same encrypted body.
    const std::string bytes = get(files, "1.sav");
    const ks::codec replay{"xchacha20poly1305", [&](auto, auto) { return bytes.substr(bytes.find('\n') + 1); }};
    put(files, "2.sav", *ks::encode_save({{.version = 3, .metadata = how.metadata}, "0"}, {replay}));
    CHECK(locked.load<Hero>(2));
    put(files, "2.sav", *ks::encode_save({{.version = 2, .metadata = how.metadata}, "0"}, {replay}));
    CHECK(fails(locked.load<Hero>(2), errc::wrong_key));

    REQUIRE(store.save(3, Hero{.gold = 9999}));
    CHECK(fails(locked.load<Hero>(3), errc::edited));
    CHECK(locked.load<Hero>(3, {.accept_edited = true})->gold == 9999);
}

#endif
#if defined(KEEPSAKE_WITH_ZSTD) && defined(KEEPSAKE_WITH_SODIUM)

TEST_CASE_FIXTURE(with_store, "compressed, then encrypted, in the background") {
    const std::vector<ks::codec> both{ks::zstd_codec(), ks::sodium_codec("fixture key")};
    check_fixture("zstd_encrypted.sav", both);
    ks::save_store sealed(shared, {.codecs = both});
    sealed.save_in_background(1, Hero{.gold = 5});
    CHECK(sealed.load<Hero>(1)->gold == 5);
}

#endif

}  // namespace codecs_test
