#include <array>
#include <cstddef>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/detail/json/text/plain_token_index.hpp>
#include <keepsake/detail/json/text/token_index.hpp>
#include <keepsake/json.hpp>

namespace plain_index_test {

using keepsake::detail::plain_token_index;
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
        plain_token_index plain;
        const bool usual_takes = !usual.build(text, {});
        const bool plain_takes = !plain.build(text, {});
        if (keepsake::from_json<keepsake::value>(text)) {
            ++valid;
            REQUIRE((usual_takes && plain_takes));
            for (std::size_t i = 0; i == 0 || usual.offsets()[i - 1] != text.size(); ++i) {
                REQUIRE(plain.offsets()[i] == usual.offsets()[i]);
            }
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

}  // namespace plain_index_test
