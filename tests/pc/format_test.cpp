#include <cstddef>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/pc.hpp>

#include "sample.hpp"
#include "support/corpus.hpp"

namespace format_test {
namespace ks = keepsake;
namespace pc = keepsake::pc;
using ks::errc;
using pc_sample::file;
using pc_sample::masked;
using pc_sample::says;

TEST_CASE("each file of the corpus goes both ways, as text and as structs" * doctest::skip(support::no_corpus())) {
    for (const std::string name : {"plain", "crlf", "empty_body", "modded", "non_ascii"}) {
        CAPTURE(name);
        const std::string bytes = support::read_file(support::corpus("pc/" + name + ".pc"));
        const auto text = pc::decode(bytes);
        REQUIRE(text);
        CHECK(text->header + (name == "crlf" ? "\r\n" : "\n") + text->body ==
              support::read_file(support::corpus("pc/" + name + ".txt")));
        CHECK(*pc::encode(*text) == bytes);

        const auto room = pc::read(bytes);
        REQUIRE(room);
        CHECK(room.warnings().empty());
        CHECK(*pc::write(*room) == bytes);
    }
}

TEST_CASE("a room is read into structs, and written as it was") {
    const auto room = pc::read(file());
    REQUIRE(room);
    CHECK((room->header.room_name == "Attic" && room->header.coin == 12 && room->header.playtime == 0.15F));
    CHECK_FALSE(room->header.read_only());
    const pc::item& fan = room->body->items.at(0);
    CHECK((fan.spawn_id == "Fan" && fan.id == -7 && fan.position == ks::vector3{1, 2, 3}));
    CHECK(fan.data["rpm"].number_text() == "1.50");
    CHECK(room->body->player.ry == 90);
    CHECK(*pc::write(*room) == file());
}

TEST_CASE("the separator is kept, and the body may be empty") {
    const std::string bytes = masked(pc_sample::header) + masked("\r\n");
    CHECK(*pc::decode(bytes) == pc::document{std::string(pc_sample::header), "", pc::line_break::crlf});
    CHECK(*pc::encode(*pc::decode(bytes)) == bytes);
    CHECK_FALSE(pc::read(bytes)->body);
    CHECK(*pc::write(*pc::read(bytes)) == bytes);
}

TEST_CASE("the mask applies to UTF-16 code units") {
    const pc::document text{"{\"a\":\"\xC3\xA9\xF0\x9F\x98\x80\xC2\x81\"}"};
    const std::string bytes = masked(R"({"a":")") + "\x68\xF0\xBF\x8A\x81" + '\0' + masked("\"}\n");
    CHECK(*pc::encode(text) == bytes);
    CHECK(*pc::decode(bytes) == text);
}

TEST_CASE("unknown keys are kept at every level, in a body of any order") {
    const auto room = pc::read(file(R"({"seed":18446744073709551557,"coin":3})",
                                    R"({"scene":null,"mod":[1],"itemData":[{"skin":"red","position":{"y":4}}],)"
                                    R"("playerData":{"crouch":true}})"));
    REQUIRE(room);
    CHECK(room.warnings().empty());
    CHECK((room->header.light && room->body->items.at(0).position.y == 4));
    const auto text = pc::decode(*pc::write(*room));
    CHECK(text->header.ends_with(R"("seed":18446744073709551557})"));
    CHECK(text->body.ends_with(R"("skin":"red"}],"scene":null,"mod":[1]})"));
    CHECK(text->body.find(R"("crouch":true)") != std::string::npos);
}

TEST_CASE("a NaN has each part's own spelling") {
    const auto room = pc::read(file(R"({"temperature":NaN})", R"({"playerData":{"y":"NaN"}})"));
    const auto text = pc::decode(*pc::write(*room));
    CHECK(text->header.find(R"("temperature":NaN,)") != std::string::npos);
    CHECK(text->body.find(R"("y":"NaN",)") != std::string::npos);
}

TEST_CASE("a part whose only key is $ref is an object like any other") {
    const std::string bytes = file(R"({"$ref":"1"})", R"({"$ref":"2"})");
    CHECK(pc::read(bytes)->header.unknown.contains("$ref"));
    const auto text = pc::decode(bytes);
    REQUIRE(text);
    CHECK(*pc::encode(*text) == bytes);
}

TEST_CASE("a file that is cut anywhere says so") {
    const std::string bytes = file();
    const std::size_t body_start = masked(pc_sample::header).size() + 2;
    for (std::size_t size = 1; size < bytes.size(); ++size) {
        CAPTURE(size);
        const std::string cut = bytes.substr(0, size);
        CHECK(static_cast<bool>(pc::read_header(cut)) == (size >= body_start));
        if (size == body_start) continue;  // A whole file, with an empty body.
        CHECK(says(pc::decode(cut).error(), errc::unexpected_end, "cut short"));
        CHECK(says(pc::read(cut).error(), errc::unexpected_end, "cut short"));
    }
    CHECK(pc::decode("").error().code == errc::empty_input);
}

TEST_CASE("a foreign or damaged file says so") {
    CHECK(says(pc::decode("\x89PNG\r\n").error(), errc::foreign_file, "not a .pc file"));
    CHECK(says(pc::decode(std::string(64, '\0')).error(), errc::foreign_file, "not a .pc file"));
    CHECK(says(pc::decode(masked("[1]\n")).error(), errc::foreign_file, "not a .pc file"));
    CHECK(says(pc::decode(pc_sample::header).error(), errc::foreign_file, "not masked"));
    CHECK(says(pc::decode("\xFF\xFE\xFA").error(), errc::foreign_file, "UTF-16"));
    CHECK(says(pc::decode(file("{\n}")).error(), errc::damaged, "line 1"));
    CHECK(says(pc::decode(masked("{}\r{}")).error(), errc::syntax, "no LF or CRLF"));
    CHECK(says(pc::decode(file().replace(40, 1, "\xFF")).error(), errc::damaged, "offset 40"));
    CHECK(pc::decode(file(), {.max_size = 100}).error().code == errc::too_large);

    const auto wrong = pc::read(file("{}", R"({"itemData":[{"id":"x"}]})"));
    CHECK((wrong.error().path == "/itemData/0/id" && wrong.error().line == 2));
}

TEST_CASE("a mark and final white space from a text editor change nothing") {
    CHECK(*pc::decode("\xEF\xBB\xBF" + file() + " \t\r\n  \n") == *pc::decode(file()));
    CHECK(*pc::decode("\xEF\xB9\xBE" + file()) == *pc::decode(file()));
}

TEST_CASE("encode refuses what would not decode") {
    CHECK(pc::encode({"{\n}"}).error().code == errc::invalid_value);
    CHECK(pc::encode({"/**/{}"}).error().code == errc::invalid_value);
    CHECK_FALSE(pc::encode({}));
    CHECK_FALSE(pc::encode({"{}", "{"}));
    CHECK_FALSE(pc::encode({"{}", "[]"}));
    CHECK(pc::encode({"{\"a\":\"\xFF\"}"}).error().code == errc::invalid_utf8);
    CHECK(pc::encode({"{}", "{/*\xFF*/}"}).error().code == errc::invalid_utf8);
}

}  // namespace format_test
