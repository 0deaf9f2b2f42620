#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/save/format.hpp>
#include <storage/helpers.hpp>

namespace format_test {

using namespace saves;

const std::string body = R"({"gold":5,"name":"a b \" }"})";

std::string sample() {
    const ks::save_header header{.version = 2,
                                 .time = ks::save_time(std::chrono::seconds(1'791'841'200)),
                                 .sequence = 9,
                                 .metadata = {{"checksum", "x"}, {"scene", "Bed room"}},
                                 .thumbnail = {std::byte{1}, std::byte{2}}};
    return *ks::encode_save({header, body});
}

TEST_CASE("the bytes of a file") {
    // The checksum is that of `xxhsum -H3`.
    CHECK(sample() == R"({"$keepsake":1,"version":2,"time":"2026-10-12T21:40:00Z","sequence":9,)"
                      R"("metadata":{"checksum":"x","scene":"Bed room"},"thumbnail":"AQI=","size":28,)"
                      R"("checksum":"d7cc6655a3b67f3c"})"
                      "\n" +
                          body);
    CHECK(*ks::encode_save(*ks::decode_save(sample())) == sample());
    CHECK(ks::decode_save_header(sample())->sequence == 9);
    CHECK(fails(ks::decode_save_header(sample().substr(0, 50)), errc::unexpected_end));
    CHECK(fails(ks::decode_save_header(body), errc::foreign_file));
}

TEST_CASE("no cut and no changed bit passes for a good save") {
    const std::string whole = sample();
    for (std::size_t i = 0; i < whole.size(); ++i) {
        CAPTURE(i);
        CHECK(fails(ks::decode_save(whole.substr(0, i), {.accept_edited = true}), errc::damaged));
        for (unsigned bit = 0; bit < 8; ++bit) {
            std::string changed = whole;
            changed[i] = static_cast<char>(changed[i] ^ static_cast<char>(1U << bit));
            CHECK_FALSE(ks::decode_save(changed));
        }
    }
}

TEST_CASE("a save that only passed through an editor is not edited") {
    const std::string indented = replaced(replaced(replaced(sample(), ",\"", ",\n\t\""), "\":", "\": "), "{", "{\n\t");
    const std::string pretty = *ks::encode_save({{}, "{\n  \"gold\": 5\n}\n"});
    for (const std::string& saved : {sample(), indented, pretty}) {
        const std::string windows = "\xEF\xBB\xBF" + replaced(saved + "\n", "\n", "\r\n");
        for (const std::string& bytes : {saved, saved + "\n", "\n" + saved, windows}) {
            CAPTURE(bytes);
            const auto files = std::make_shared<ks::memory_storage>();
            put(*files, "1.sav", bytes);
            const ks::text_store store(files);
            CHECK(store.info(1)->state == slot_state::good);
            const auto loaded = store.load_text(1);
            REQUIRE(loaded);
            CHECK(loaded.warnings().empty());
            CHECK(*ks::reformat_json(loaded->body) == (saved == pretty ? gold(5) : body));
        }
    }
}

TEST_CASE("a pretty save may be laid out afresh") {
    for (const char* json : {"{\n  \"gold\": 5\n}", "{\n    \"gold\": 5\n}"}) {
        const std::string saved = *ks::encode_save({{}, json});
        for (const char* line_end : {"  \n", "\r", "\n\t", ""}) CHECK(ks::decode_save(replaced(saved, "\n", line_end)));
        CHECK(fails(ks::decode_save(replaced(saved, "5\n", "6 \n")), errc::edited));
        CHECK(fails(ks::decode_save(replaced(saved, "5\n", "5 // }}\n")), errc::edited));
    }
}

TEST_CASE("each fault is named") {
    const auto decode = [](std::string_view from, std::string_view to) {
        return ks::decode_save(replaced(sample(), from, to));
    };
    CHECK(fails(decode("a b", "ab"), errc::edited));
    CHECK(fails(decode("Bed room", "Attic"), errc::edited));
    CHECK(fails(decode("\"gold\":5,", "\"gold\":5, // rich\n"), errc::edited));
    CHECK(says(decode("\"gold\":5", "\"gold\":5x"), "/gold at line 2, column 9"));
    CHECK(says(decode("\"version\":2", "\"version\":\"2\""), "its version is not valid"));
    CHECK(says(ks::decode_save(sample().substr(0, sample().size() - 8)), "its body has 20 of 28 bytes"));
    CHECK(says(ks::decode_save(""), "the file is empty"));
    CHECK(says(ks::decode_save(std::string("\xFF\xFE{\0}\0", 6)), "save the file as UTF-8"));
    CHECK(says(ks::decode_save(R"({"$keepsake":1,"x":")" + std::string(5 << 20, 'x')), "does not end within 4 MiB"));
    CHECK(fails(ks::decode_save("PK\x03\x04"), errc::foreign_file));
    CHECK(fails(ks::decode_save(sample(), {.limits = {.max_size = 27}}), errc::too_large));
    CHECK(ks::decode_save(sample(), {.limits = {.max_size = 28}}));
}

TEST_CASE("a file of full length is never called cut short") {
    for (const std::string& whole : {sample(), *ks::encode_save({{}, body}, {cipher('k')})}) {
        for (std::size_t bit = 0; bit < whole.size() * 8; ++bit) {
            std::string changed = whole;
            changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ static_cast<char>(1U << bit % 8));
            CAPTURE(changed);
            CHECK_FALSE(says(ks::decode_save(changed), "cut short"));
        }
    }
}

TEST_CASE("padding after a whole body is no damage") {
    const std::string laid_out = replaced(sample(), "\"gold\":", "\r\n \"gold\": ");
    for (const std::string& whole : {sample(), laid_out, body, *ks::encode_save({{}, body}, {cipher('}')})}) {
        for (const std::string& padding : {std::string(4096, '\0'), std::string("\r\n\x1A"), std::string(3, '\xFF')}) {
            const auto file = ks::decode_save(whole + padding, {.codecs = {cipher('}')}});
            REQUIRE(file);
            CHECK(*ks::reformat_json(file->body) == body);
        }
    }
    CHECK_FALSE(ks::decode_save("12" + std::string(2, '\0')));
    CHECK_FALSE(ks::decode_save(sample() + "x"));
}

TEST_CASE("a plain file keeps its version in the game's field, or in one of its own") {
    const auto version_in = [](const char* json, const char* key) {
        return ks::decode_save(json, {.version = {9, key}})->header.version;
    };
    CHECK(version_in(R"({"a":{"version":7}, /* "version":8 */ "version":3,})", "version") == 3);
    CHECK(version_in(R"({"version":3})", "") == 1);
    CHECK(version_in(R"({"version":0})", "version") == 1);
    CHECK(version_in(R"({"version":"1.4"})", "version") == 1);

    const std::vector<std::pair<std::string, std::string>> cases{
        {R"({"a":1,"version":1})", R"({"a":1,"version":12})"},
        {R"({"version":"1.4"})", R"({"$version":12,"version":"1.4"})"},
        {"{}", R"({"$version":12})"},
        {"{\n  \"a\": 1\n}", "{\n  \"$version\": 12,\n  \"a\": 1\n}"}};
    for (const auto& [json, written] : cases) {
        CHECK(*ks::encode_save({{.format = 0, .version = 12}, json}, {}, "version") == written);
        const auto file = ks::decode_save(written, {.version = {12, "version"}});
        CHECK(file->header.version == 12);
        CHECK(file->body == (written.find('$') != std::string::npos ? json : written));
    }
    CHECK(fails(ks::encode_save({{.format = 0, .version = 2}, "[]"}), errc::type_mismatch));
}

}  // namespace format_test
