// The path, line and column of a warning, which are worked out afterwards from its offset.
#include <algorithm>
#include <cstddef>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/json.hpp>

namespace places_test {

struct Note {
    std::string text;
};

TEST_CASE("a warning has its place, whatever the strings before it hold") {
    constexpr std::string_view pieces[]{"\\\\", "\\\"", ",", "[", "]", "{", "}", "|", "\\n", "word and word"};
    std::mt19937 random(31);
    for (int round = 0; round < 200; ++round) {
        const auto some_space = [&] { return std::string(random() % 3, '\n') + std::string(random() % 150, ' '); };
        std::string json = R"({"a,\"[":[)";
        std::vector<std::string> expected;
        for (int i = 0; i < 8; ++i) {
            json += (i == 0 ? "" : ",") + some_space() + R"({"text":")";
            for (auto left = random() % 20; left != 0; --left) json += pieces[random() % std::size(pieces)];
            json += "\"," + some_space();
            const std::size_t column = json.size() - (json.rfind('\n') + 1) + 1;
            expected.push_back("/a,\"[/" + std::to_string(i) + "/x\\ at line " +
                               std::to_string(1 + std::ranges::count(json, '\n')) + ", column " +
                               std::to_string(column) + ":");
            json += R"("x\\":[{},[1,"]"]]})";
        }
        const auto read = keepsake::from_json<std::map<std::string, std::vector<Note>>>(json + "]}");
        REQUIRE(read.warnings().size() == expected.size());
        for (std::size_t i = 0; i < expected.size(); ++i)
            REQUIRE(read.warnings()[i].message().substr(0, expected[i].size()) == expected[i]);
    }
}

}  // namespace places_test
