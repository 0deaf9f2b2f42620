#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "binary/law.hpp"
#include "binary/patched.hpp"
#include "support/generator.hpp"

namespace bytes_test {
struct Edited {};
}  // namespace bytes_test

template <> struct keepsake::describe<bytes_test::Edited> {
    static constexpr auto value = record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& all) { all.erase("a"); }));
};

namespace bytes_test {

using namespace law;
using namespace std::string_literals;
using ks::errc;

struct Door {
    bool open{};
    std::string name;
};

std::string with_schema(const std::string& schema, const std::string& data) {
    return "\x89KSB\2"s + static_cast<char>(schema.size()) + schema + data;
}

TEST_CASE("binary: the bytes are those of the manual") {
    CHECK(*ks::to_binary(std::vector<Door>{{true, "a"}}) ==
          with_schema("\x10\x16\0\0\2\4open\0\4name\x0C\x12\0\0\1\0\x0F"s, "\1\1\1a"));
}

TEST_CASE("binary: bytes of version 1 still load, and those of plain types differ only in the version") {
    for (const std::string name : {"all1", "all2", "all3"}) {
        std::string bytes = fixture("binary1/" + name + ".bin");
        const auto value = ks::from_binary<everything::All>(bytes);
        CHECK(*ks::to_json(*value) == fixture("binary1/" + name + ".json"));
        bytes[4] = 2;
        CHECK((*ks::to_binary(*value) == bytes));
    }
    for (const std::string name : {"all1", "kept", "pointers"})
        CHECK(*ks::binary_to_json(fixture("binary1/" + name + ".bin")) == fixture("binary1/" + name + ".json"));
}

TEST_CASE("binary: bad bytes get their path and offset") {
    const std::string doors = "\x10\x16\0\0\2\4open\0\4name\x0C\x12\0\0\1\0\x0F"s;
    const std::string pointers = "\x11\x16\2\0\0\x18\0\0\1\0\x0F\x12\0\0\1\0\x10"s;
    struct row {
        std::string bytes;
        errc code;
        std::string_view path, detail;
    };
    const std::vector<row> rows{
        {"", errc::empty_input, "", "no bytes"},
        {"[]", errc::foreign_file, "", "at byte 0"},
        {"\x89KSB\3", errc::too_new, "", "at byte 4"},
        {"\x89KSB\1\5a", errc::unexpected_end, "", "schema"},
        {with_schema(doors, "\2\1\0\2\0"s), errc::damaged, "/1/open", "at byte 32"},
        {with_schema(doors, "\1\1\5a"), errc::unexpected_end, "/0/name", "at byte 31"},
        {with_schema(doors, "\xFF\xFF\xFF\xFF\x0F"), errc::unexpected_end, "", "at byte 29"},
        {with_schema(doors, "\x80\0"s), errc::unexpected_end, "", "at byte 29"},
        {with_schema(doors, "\0\0"s), errc::damaged, "", "more bytes follow"},
        // A list of empty structs, a type that is not there, an optional of itself, and a list of itself.
        {with_schema("\x10\x16\0\0\0\x12\0\0\1\0\x0F"s, "\xFF\xFF\xFF\x7F"), errc::unexpected_end, "", "at byte 17"},
        {with_schema("\x0F\x12\0\0\1\0\x10"s, "\0"s), errc::damaged, "", "schema is not valid, at byte 7"},
        {with_schema("\x0F\x11\0\0\1\0\x0F"s, "\0"s), errc::damaged, "", "schema is not valid"},
        {with_schema("\x0F\x12\0\0\1\0\x0F"s, std::string(5000, '\1')), errc::too_deep, "/0/0/0", "at byte 269"},
        {with_schema("\x0F\x17\0\0\1\1a\0"s, "\1\0"s), errc::damaged, "", "no such alternative"},
        // A record with an id, a pointer that may hold it, one that may not, and one to a number.
        {with_schema("\x0F\x16\2\0\0"s, "\0\0"s), errc::damaged, "", "no object can have such an id, at byte 11"},
        {with_schema(pointers, "\2\0\xFF\xFF\xFF\x7F"s), errc::damaged, "/1", "such an id, at byte 25"},
        {with_schema(pointers, "\1\1\xFF\xFF\x7F\0"s), errc::damaged, "/0", "such an id, at byte 25"},
        {with_schema(pointers, "\1\1\xFF"s), errc::unexpected_end, "/0", "at byte 25"},
        {with_schema("\x0F\x18\0\0\0"s, "\1"s), errc::damaged, "", "owns nothing holds an object, at byte 11"},
        {with_schema("\x0F\x18\0\0\1\0\2"s, "\0"s), errc::damaged, "", "schema is not valid"},
        {with_schema("\x0E",
                     "\3"
                     "1,2"),
         errc::damaged, "", "not JSON"},
    };
    for (const row& bad : rows) {
        for (const ks::error& why :
             {ks::error(ks::from_binary<std::vector<Door>>(bad.bytes, {.salvage = true}).error()),
              ks::error(ks::binary_to_json(bad.bytes).error())}) {
            INFO(why.message());
            CHECK(why.code == bad.code);
            CHECK(why.path.substr(0, bad.code == errc::too_deep ? 6 : 100) == bad.path);
            CHECK(has(why.detail, bad.detail));
        }
    }
}

TEST_CASE("binary: long names cannot make text without bound") {
    const std::string schema = "\x10\x16\0\0\1\x80\x20"s + std::string(4096, 'n') + "\0\x12\0\0\1\0\x0F"s;
    const std::string bytes = "\x89KSB\1\x8E\x20"s + schema + "\x80\x20" + std::string(4096, '\0');
    CHECK(ks::from_binary<ks::value>(bytes, {.limits = {.max_size = 100'000}}).error().code == errc::too_large);
    // A step is not given them either.
    const std::string in_field =
        "\x89KSB\1\x95\x20\x11"s + schema.substr(1) + "\x16\0\0\1\1a\x10\x80\x20"s + std::string(4096, '\0');
    REQUIRE(ks::binary_to_json(in_field, {.limits = {.max_size = std::size_t{2} << 30U}}));
    CHECK(has(ks::binary_to_json(in_field).error().detail, "256 times as much JSON"));
    CHECK(ks::from_binary<Edited>(in_field, {.limits = {.max_size = 100'000}}).error().code == errc::too_large);
    CHECK(ks::binary_to_json(bytes, {.limits = {.max_size = 100'000}}).error().code == errc::too_large);
}

TEST_CASE("binary: damaged bytes are refused, or load as their JSON does") {
    const std::string sound = fixture("binary1/all1.bin");
    std::mt19937 random(3);
    for (int round = 0; round != 300; ++round) {
        std::string bytes = sound;
        bytes[random() % bytes.size()] = static_cast<char>(random() % (round % 2 == 0 ? 3 : 256));
        CHECK(!ks::from_binary<everything::All>(sound.substr(0, random() % sound.size())));
        if (const auto text = ks::binary_to_json(bytes)) {
            load<everything::All>({*text, bytes, {}});
            load<patched::All>({*text, bytes, {}}, {.salvage = true});
        } else {
            CHECK(told(ks::from_binary<everything::All>(bytes).status()) == told(text.status()));
            CHECK(told(ks::from_binary<patched::All>(bytes, {.salvage = true}).status()) == told(text.status()));
        }
    }
}

TEST_CASE("binary_to_json warns of a byte that a foreign dialect loses") {
    const std::string bytes = *ks::to_binary(std::string("Ren\xE9"));
    const auto text = ks::binary_to_json(bytes, {.pretty = true, .dialect = ks::dialect::unity});
    CHECK(*text == "\"Ren\uFFFD\"");
    CHECK(text.warnings().size() == 1);
}

}  // namespace bytes_test
