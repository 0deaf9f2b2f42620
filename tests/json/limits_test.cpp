#include <array>
#include <cstddef>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#if defined(__linux__)
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <doctest/doctest.h>
#include <simdjson.h>

#include "support/json.hpp"
#include "support/sanitizer.hpp"
#include "workloads.hpp"

namespace limits_test {

namespace ks = keepsake;
using ks::errc;

struct Chain {
    std::unique_ptr<Chain> next;
};

std::string nested(std::size_t depth, std::string_view key = "next") {
    std::string text;
    for (std::size_t i = 1; i < depth; ++i) text.append("{\"").append(key).append("\":");
    return text + "{}" + std::string(depth - 1, '}');
}

TEST_CASE("reader and writer stop at the same depth") {
    const auto deepest = ks::from_json<Chain>(nested(256));
    REQUIRE(deepest);
    CHECK(ks::to_json(*deepest));
    CHECK(ks::from_json<Chain>(nested(257)).error().code == errc::too_deep);
    const auto deeper = ks::from_json<Chain>(nested(257), {.limits = {.max_depth = 257}});
    REQUIRE(deeper);
    CHECK(ks::to_json(*deeper).error().code == errc::too_deep);
    CHECK(ks::to_json(*deeper, {.limits = {.max_depth = 257}}));

    const std::vector<std::vector<int>> empty_inside(1);
    CHECK(support::failure_of(ks::to_json(empty_inside, {.limits = {.max_depth = 1}})) ==
          support::place(errc::too_deep, "/0"));
    CHECK(ks::from_json<std::vector<std::vector<int>>>("[[]]", {.limits = {.max_depth = 1}}).error().code ==
          errc::too_deep);
}

TEST_CASE("reader and writer stop at the same size") {
    const std::string word(5000, 'x');
    const std::string text = *ks::to_json(word, {.limits = {.max_size = 5002}});
    CHECK(ks::from_json<std::string>(text, {.limits = {.max_size = 5002}}));
    CHECK(ks::to_json(word, {.limits = {.max_size = 5001}}).error().code == errc::too_large);
    CHECK(
        support::mentions(ks::from_json<std::string>(text, {.limits = {.max_size = 5001}}).error(), "limits.max_size"));
    CHECK(ks::limits{}.max_size == std::size_t{512} * 1024 * 1024);
}

struct Lists {
    std::vector<int> first, second;
};

TEST_CASE("a long list ends with little spare room, wherever it stands in the text") {
    const Lists lists{std::vector<int>(20000, 7), std::vector<int>(300000, 7)};
    const auto read = ks::from_json<Lists>(*ks::to_json(lists));
    CHECK(read->first == lists.first);
    CHECK(read->second == lists.second);
#if defined(KEEPSAKE_EXCEPTIONS)
    CHECK(read->first.capacity() <= 2 * lists.first.size() + 1);
#else
    // libstdc++ then ignores shrink_to_fit.
    CHECK(read->first.capacity() <= 3 * lists.first.size() + 1);
#endif
    CHECK(read->second.capacity() < lists.second.size() * 11 / 10);
}

#if defined(__linux__)

// A sanitizer makes frames several times as large.
constexpr std::size_t small_stack = (support::address_sanitizer || support::thread_sanitizer ? 4 : 1) * 512 * 1024;

struct Chunk {
    int id = 0;
    std::array<int, small_stack / 2> cells{};
};

TEST_CASE("on a 512 KB stack, 50,000 nested objects are a depth error, and a map takes larger values than that") {
    const auto on_small_stack = [](void* /*unused*/) -> void* {
        CHECK(ks::from_json<Chain>(nested(50000)).error().code == errc::too_deep);
        CHECK(ks::from_json<Chain>(nested(50000, "skipped")).error().code == errc::too_deep);
        CHECK(ks::from_json<ks::value>(nested(50000)).error().code == errc::too_deep);
        CHECK(ks::from_json<ks::value>(std::string(50000, '[')).error().code == errc::too_deep);
        Chain chain;
        for (int i = 0; i < 50000; ++i) chain = Chain{std::make_unique<Chain>(Chain{std::move(chain.next)})};
        CHECK(ks::to_json(chain).error().code == errc::too_deep);
        while (chain.next) chain.next = std::move(chain.next->next);
        using Chunks = std::map<int, Chunk>;
        CHECK(ks::from_json<Chunks>(R"({"1":{"id":7}})")->at(1).id == 7);
        CHECK(support::read_unpredicted<Chunks>(R"({"1":{"id":7}})")->at(1).id == 7);
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, small_stack) == 0);
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, on_small_stack, nullptr) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

TEST_CASE("no kernel of simdjson, and nothing of ours, reads past the text") {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    char* const pages =
        static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
    const auto at_the_edge = [&](std::string_view text) {
        return std::string_view(static_cast<char*>(std::memcpy(pages + page - text.size(), text.data(), text.size())),
                                text.size());
    };
    game::PlayerData player = game::make_player();
    player.sceneName = "é扉🔥\n\x01";
    const std::string whole = *ks::to_json(player);
    const simdjson::implementation* const usual = simdjson::get_active_implementation();
    for (const simdjson::implementation* kernel : simdjson::get_available_implementations()) {
        if (!kernel->supported_by_runtime_system()) continue;
        simdjson::get_active_implementation() = kernel;
        for (std::size_t size = 0; size <= whole.size(); size += size < 200 || size + 70 > whole.size() ? 1 : 7) {
            const std::string_view text = at_the_edge(std::string_view(whole).substr(0, size));
            CHECK(static_cast<bool>(ks::from_json<game::PlayerData>(text)) == (size == whole.size()));
        }
        CHECK(*support::read_unpredicted<game::PlayerData>(at_the_edge(whole)) == player);
        for (const char* scalar : {"1", "-1.5e3", "true", "null", "\"é\""})
            CHECK(ks::from_json<ks::value>(at_the_edge(scalar)));
    }
    simdjson::get_active_implementation() = usual;
    for (std::size_t size = 0; size < 70; ++size) {
        CHECK(ks::to_json(at_the_edge(std::string(size, 'a')))->size() == size + 2);
        CHECK(ks::to_json(at_the_edge(std::string(size, 'a') + "\xF0"))->size() == size + 8);
    }
    munmap(pages, 2 * page);
}

#endif

}  // namespace limits_test
