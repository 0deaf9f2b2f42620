// Both ways against the real library, through newtonsoft_peer.cs. Each float and string travels beside its bits or its
// code points, so each side checks the values that it reads as well as the text that it writes.
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/adapters/dotnet_time.hpp>
#include <keepsake/json.hpp>
#include <keepsake/schema.hpp>

#include "support/corpus.hpp"

namespace newtonsoft_test {
enum class Harm { None = 0, Fire = 1, Ice = 2, Steam = 3, Wind = 4, Blizzard = 6, Acid = 8, Doom = INT32_MIN };
}  // namespace newtonsoft_test

template <> struct keepsake::describe<newtonsoft_test::Harm> {
    static constexpr auto value = enumeration().flags();
};

namespace newtonsoft_test {
namespace ks = keepsake;

#if defined(KEEPSAKE_NEWTONSOFT_PEER)
constexpr const char* peer = KEEPSAKE_NEWTONSOFT_PEER;
#else
constexpr const char* peer = "";
#endif

enum class Mood : std::uint8_t { Calm, Angry };

struct Row {
    float single{};
    std::uint32_t singleBits{};
    double wide{};
    std::uint64_t wideBits{};
    std::string text;
    std::vector<std::uint32_t> codes;
    Mood mood{};
    std::map<Mood, std::int64_t> counts;
    std::vector<std::byte> blob;
    std::optional<bool> maybe;
};

std::string utf8_of(const std::vector<std::uint32_t>& codes) {
    std::string text;
    for (const char32_t code : codes) {
        std::array<char, 4> bytes{};
        text.append(bytes.data(), ks::detail::encode_utf8(bytes.data(), code));
    }
    return text;
}

std::vector<Row> make_rows() {
    std::mt19937_64 random(3);
    std::vector<Row> rows(1000);
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
        Row& row = rows[i];
        // Any finite bits, and short decimals as a designer types them.
        row.singleBits = static_cast<std::uint32_t>(random()) & ~(1U << 23U);
        row.wideBits = random() & ~(std::uint64_t{1} << 52U);
        std::memcpy(&row.single, &row.singleBits, sizeof row.single);
        std::memcpy(&row.wide, &row.wideBits, sizeof row.wide);
        if (i % 2 == 0) {
            row.wide = static_cast<double>(random() % 100000) / 100;
            row.single = static_cast<float>(row.wide);
            std::memcpy(&row.singleBits, &row.single, sizeof row.single);
            std::memcpy(&row.wideBits, &row.wide, sizeof row.wide);
        }
        row.codes = {i % 256, 0x2020 + i % 16, 0x1F600 + i % 64};
        row.text = utf8_of(row.codes);
        row.mood = static_cast<Mood>(i % 2);
        if (i % 3 != 0) row.counts[row.mood] = static_cast<std::int64_t>(random());
        row.blob.assign(i % 5, static_cast<std::byte>(i));
        if (i % 3 == 0) row.maybe = i % 2 == 0;
    }
    return rows;
}

/// Runs the peer, which writes `theirs.json`, and returns that.
std::string run_peer(const std::string& mode, bool pretty) {
    const std::string command = ks::detail::concat({peer, " ", mode, pretty ? " pretty" : " compact"});
    REQUIRE(std::system(command.c_str()) == 0);
    return support::read_file("theirs.json");
}

void check_same_text(const std::string& ours, const std::string& theirs) {
    std::size_t same = 0;
    while (same < ours.size() && same < theirs.size() && ours[same] == theirs[same]) ++same;
    const std::size_t from = same < 40 ? 0 : same - 40;
    CHECK(ours.substr(from, 80) == theirs.substr(from, 80));
}

TEST_CASE("Newtonsoft reads what the dialect writes, and writes the same" * doctest::skip(*peer == '\0')) {
    for (const bool pretty : {false, true}) {
        const std::string ours = *ks::to_json(make_rows(), {.pretty = pretty, .dialect = ks::dialect::newtonsoft});
        std::ofstream("ours.json", std::ios::binary) << ours;
        check_same_text(ours, run_peer("rewrite", pretty));
    }
}

TEST_CASE("what Newtonsoft writes is read, and written the same" * doctest::skip(*peer == '\0')) {
    for (const bool pretty : {false, true}) {
        const std::string theirs = run_peer("make", pretty);
        const auto rows = *ks::from_json<std::vector<Row>>(theirs);
        REQUIRE(rows.size() == 1000);
        // Mono's parser is not correctly rounded, so now and then it settles for 15 digits that are nearer to the next
        // double: 541.2839704851081 is written as 541.283970485108.
        int neighbours = 0;
        for (const Row& row : rows) {
            Row bits;
            std::memcpy(&bits.singleBits, &row.single, sizeof row.single);
            std::memcpy(&bits.wideBits, &row.wide, sizeof row.wide);
            REQUIRE(bits.singleBits == row.singleBits);
            REQUIRE(bits.wideBits - row.wideBits + 1 <= 2);
            neighbours += static_cast<int>(bits.wideBits != row.wideBits);
            REQUIRE(row.text == utf8_of(row.codes));
        }
        CHECK(neighbours <= 3);
        check_same_text(*ks::to_json(rows, {.pretty = pretty, .dialect = ks::dialect::newtonsoft}), theirs);
    }
}

struct Forms {
    std::vector<Harm> harms;
    std::map<Harm, int> byHarm;
    std::map<float, int> byFloat;
    std::map<bool, int> byBool;
    std::vector<ks::time_span> spans;
    std::vector<ks::date_time> times;

    bool operator==(const Forms&) const = default;
};

TEST_CASE("flags, float and bool keys, TimeSpan and DateTime are as Newtonsoft has them" *
          doctest::skip(*peer == '\0')) {
    using namespace std::chrono_literals;
    Forms forms{
        {},
        {{Harm{7}, 1}, {Harm{65}, 2}},
        {{-std::numeric_limits<float>::infinity(), 1}, {0.0F, 2}, {1e-5F, 3}, {0.15F, 4}, {100.0F, 5}, {1e7F, 6}},
        {{false, 1}, {true, 2}},
        {{}, 90s, -1500ms, 49h, (ks::time_span::min)(), (ks::time_span::max)()},
        {{}, std::chrono::sys_days() + 24h + 250ms}};
    for (int bits = 0; bits <= 16; ++bits) forms.harms.push_back(Harm{bits});
    forms.harms.insert(forms.harms.end(), {Harm{65}, Harm{INT32_MIN + 7}});

    const std::string theirs = run_peer("forms", false);
    CHECK(*ks::to_json(forms, {.dialect = ks::dialect::newtonsoft, .enums = ks::enum_style::names}) == theirs);
    const auto read = ks::from_json<Forms>(theirs);
    REQUIRE_MESSAGE(read, read.error().message());
    CHECK((*read == forms && read.warnings().empty()));
}

TEST_CASE("the schema has float and bool keys as the dialect writes them") {
    const ks::value schema = ks::json_schema<Forms>({.dialect = ks::dialect::newtonsoft});
    CHECK(*ks::to_json(schema["properties"]["byBool"]["propertyNames"]) == R"({"enum":["True","False"]})");
    CHECK(schema["properties"]["byFloat"]["type"] == ks::value("object"));
    CHECK(ks::json_schema<Forms>()["properties"]["byFloat"]["type"] == ks::value("array"));
}

TEST_CASE("text that is no TimeSpan is refused") {
    for (const std::string text : {"", "-", "90", "1.", ".00:00:01", "24:00:00", "0130", "00:00:01Z", "00:00:01+01:00",
                                   "10675199.02:48:05.4775808", "99999999.00:00:00", "100000000000.00:00:00"}) {
        CAPTURE(text);
        CHECK_FALSE(ks::from_json<ks::time_span>('"' + text + '"'));
    }
}

TEST_CASE("the ends of a DateTime are those of a time that cannot hold them") {
    using time = std::chrono::sys_time<std::chrono::nanoseconds>;
    CHECK(*ks::from_json<time>(R"("0001-01-01T00:00:00")") == (time::min)());
    CHECK(*ks::from_json<time>(R"("9999-12-31T23:59:59.9999999")") == (time::max)());
    CHECK(ks::from_json<time>(R"("0001-01-01T00:00:01")").error().code == ks::errc::out_of_range);
}

}  // namespace newtonsoft_test
