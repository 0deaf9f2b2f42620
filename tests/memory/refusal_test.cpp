// Input past the default limits, with the address space capped at 1 GB. An allocation that fails aborts the suite.
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <keepsake/save.hpp>
#include <keepsake/save/zstd.hpp>

#include "memory/heap.hpp"
#include "models.hpp"

namespace refusal_test {

namespace ks = keepsake;
using ks::errc;

constexpr std::size_t megabyte = 1'000'000;

struct capped {
    rlimit before{};

    capped() {
        getrlimit(RLIMIT_AS, &before);
        const rlimit cap{1000 * megabyte, before.rlim_max};
        REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);
    }
    capped(const capped&) = delete;
    capped& operator=(const capped&) = delete;
    ~capped() { setrlimit(RLIMIT_AS, &before); }
};

template <class Call> void check_cheap_refusal(errc code, Call call) {
    const heap::usage used = heap::during([&] {
        auto outcome = call();
        REQUIRE_FALSE(outcome);
        CHECK(outcome.error().code == code);
        return outcome;
    });
    CHECK(used.passing < 10 * megabyte);
}

TEST_CASE_FIXTURE(capped, "text that is too long is refused unread") {
    const std::string text(600 * megabyte, ' ');
    check_cheap_refusal(errc::too_large, [&] { return ks::from_json<game::SaveGame>(text); });
    check_cheap_refusal(errc::too_large, [&] { return ks::from_json<ks::value>(text, {.lenient = true}); });
}

TEST_CASE_FIXTURE(capped, "text that is too deep is refused as that, though its index would not fit") {
    const std::string text(500 * megabyte, '[');
    check_cheap_refusal(errc::too_deep, [&] { return ks::from_json<ks::value>(text); });
    check_cheap_refusal(errc::too_deep, [&] { return ks::from_json<game::SaveGame>(text); });
}

TEST_CASE_FIXTURE(capped, "a value that is too long to write is refused") {
    const std::string line(megabyte, 'x');
    const std::vector<std::string_view> lines(100'000, line);
    CHECK(ks::to_json(lines).error().code == errc::too_large);
}

TEST_CASE_FIXTURE(capped, "a file that is too long is refused unread") {
    std::filesystem::create_directories("huge");
    std::ofstream("huge/1.sav") << "{";
    std::filesystem::resize_file("huge/1.sav", 2000 * megabyte);
    const ks::save_store store("huge");
    check_cheap_refusal(errc::too_large, [&] { return store.load<game::SaveGame>(1); });
    std::filesystem::remove_all("huge");
}

TEST_CASE_FIXTURE(capped, "a zstd bomb is refused unpacked") {
    // A frame that states 16 GiB, and holds it: blocks of 128 KiB of spaces, at four bytes each.
    const auto bomb = [](std::string_view /*body*/, std::string_view /*header*/) {
        std::string bytes("\x28\xB5\x2F\xFD\xC0\x38\0\0\0\0\x04\0\0\0", 14);
        for (int left = 1 << 17; left-- > 0;) bytes += {left == 0 ? '\x03' : '\x02', '\0', '\x10', ' '};
        return bytes;
    };
    const std::string file = *ks::encode_save({{}, "0"}, {{"zstd", bomb}});
    check_cheap_refusal(errc::too_large, [&] { return ks::decode_save(file, {.codecs = {ks::zstd_codec()}}); });
}

}  // namespace refusal_test
