#include <array>
#include <cstddef>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/detail/json/text/token_index.hpp>
#include <keepsake/json.hpp>

namespace plain_index_test {

using keepsake::detail::index_plainly;
using keepsake::detail::index_tokens;
using keepsake::detail::token_index;

TEST_CASE("the index without simdjson has the same offsets for JSON, and refuses the same strings") {
    static constexpr std::array pieces{"\"", ",", ":", "[", "]", " ", "\n", "1", "\\", "\\\\", "\\\"", "\xC3", "\x01"};
    std::mt19937 random(1);
    int valid = 0;
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string text = " {\"a\\\\\": [-1.5e3,true , null],\r\n\"\xC3\xA9 \\\"[\":{\"\":\"some longer words\"}}";
        const std::size_t at = random() % text.size();
        text.replace(at, random() % 2, pieces[random() % pieces.size()]);
        CAPTURE(text);

        token_index usual;
        token_index plain;
        const bool usual_takes = !index_tokens(text, {}, usual);
        const bool plain_takes = !index_plainly(text, plain);
        if (keepsake::from_json<keepsake::value>(text)) {
            ++valid;
            REQUIRE((usual_takes && plain_takes));
            REQUIRE(plain == usual);
        } else if (!usual_takes && plain_takes) {
            // simdjson lets a backslash escape a quote outside a string too. No value starts so, and the reader says
            // that.
            bool is_bare = false;
            for (keepsake::json_cursor cursor(text); !cursor.at_end();) is_bare |= cursor.next().ends_with('\\');
            // Its scalar kernel also refuses an escaped character that is not ASCII, which the reader does anyway.
            CHECK((is_bare || text.find("\\\xC3") != std::string::npos));
        }
        refused += static_cast<int>(!plain_takes);
    }
    CHECK(valid > 200);
    CHECK(refused > 200);
}

TEST_CASE("a long text has the same index, wherever a string looks like the end of a key") {
    static constexpr std::array members{R"("a":1,)", R"("b":"\":\"",)", R"("c":":",)", R"("d\\":[true],)",
                                        "\"\xC3\xA9\" :2,"};
    std::mt19937 random(2);
    for (std::size_t round = 0; round < 20; ++round) {
        std::string text = "{";
        while (text.size() < 10'000 * round) text += members[random() % members.size()];
        text += R"("last":")" + std::string(random() % 3 * 20'000, 'x') + "\"}";
        token_index usual;
        token_index plain;
        REQUIRE((!index_tokens(text, {}, usual) && !index_plainly(text, plain)));
        CHECK(usual == plain);
        for (const char fault : {'\x01', '\xFF'}) {
            std::string bad = text;
            bad[bad.find("\"a", bad.size() / 2) == std::string::npos ? bad.rfind("last") : bad.rfind("\"a") + 1] =
                fault;
            CHECK(index_tokens(bad, {}, usual = {}) == keepsake::errc::syntax);
        }
    }
}

}  // namespace plain_index_test
