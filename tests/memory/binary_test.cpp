#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/binary/rescue.hpp>
#include <keepsake/save/storage/memory.hpp>
#include <keepsake/scene.hpp>

#include "described_entities.hpp"
#include "grid.hpp"
#include "memory/heap.hpp"
#include "workloads.hpp"

namespace binary_test {

template <class T> void stays_within_a_tenth(const T& value) {
    const std::string bytes = *keepsake::to_binary(value);
    heap::peak = heap::live;
    REQUIRE(keepsake::to_binary(value));
    CHECK(heap::peak - heap::live < bytes.size() + bytes.size() / 10);
    CHECK(heap::during([&] { return keepsake::from_binary<T>(bytes); }).passing < bytes.size() / 10);
}

TEST_CASE("a binary write or read needs under a tenth of the bytes, beyond them and the result") {
    stays_within_a_tenth(game::make_dialogue());
    stays_within_a_tenth(std::vector<grid::Map>(9, grid::make_map(64, 64)));
}

// These classes are told apart by RTTI.
#if defined(KEEPSAKE_RTTI)
TEST_CASE("objects with pointers need under twice their bytes, beyond them and the result") {
    for (const std::size_t count : {10'000U, 33'000U, 100'000U}) {
        const game::Entities world = game::make_entities(1, count);
        const std::string bytes = *keepsake::to_binary(world);
        CHECK(heap::during([&] { return keepsake::to_binary(world); }).passing < 2 * bytes.size());
        CHECK(heap::during([&] { return keepsake::from_binary<game::Entities>(bytes); }).passing < 2 * bytes.size());
    }
}
#endif

std::string count(std::size_t number) {
    std::string out;
    for (; number >= 128; number /= 128) out += static_cast<char>(128 + number % 128);
    return out + static_cast<char>(number);
}

/// A list of `size` bools, each inside `levels` records or tuples with one item of that name.
std::string nested(const std::string& name, std::size_t levels, std::size_t size) {
    using namespace std::string_literals;
    std::string schema = count(15 + levels);
    for (std::size_t i = 0; i != levels; ++i)
        schema +=
            (name.empty() ? "\x14\0\0\1"s : "\x16\0\0\1"s) + count(name.size()) + name + count(i == 0 ? 0 : 14 + i);
    schema += "\x12\0\0\1\0"s + count(14 + levels);
    return "\x89KSB\2" + count(schema.size()) + schema + count(size) + std::string(size, '\0');
}

TEST_CASE("60 KB of schema and data cannot cost much, whatever they stand for") {
    for (const std::string& bytes : {nested(std::string(30'000, 'n'), 1, 17'000), nested("a", 250, 58'000),
                                     nested("", 250, 58'000), nested("a", 4, 58'000), nested("", 5, 58'000)}) {
        heap::peak = heap::live;
        static_cast<void>(keepsake::from_binary<keepsake::value>(bytes));
        static_cast<void>(keepsake::binary_to_json(bytes));
        static_cast<void>(keepsake::rescue_binary(bytes, {}));
        CHECK(heap::peak - heap::live < std::size_t{100} << 20U);
    }
    CHECK(keepsake::from_binary<keepsake::value>(nested("a", 250, 58'000)).error().code == keepsake::errc::too_large);
    CHECK(keepsake::from_binary<keepsake::value>(nested("a", 250, 100)));
}

TEST_CASE("a scene of 60 KB cannot stand for much in many small components") {
    using namespace std::string_literals;
    // A record with a long name, a list of those, a component's entry, its key, the variant, two maps and the root.
    const std::string schema =
        "\x16\x16\0\0\1"s + count(30'000) + std::string(30'000, 'n') +
        "\0\x12\0\0\1\0\x0F\x16\0\0\1\4data\x10\x10\3\0\1\1K\0\x17\0\6module\1\4core\x11"
        "\x15\0\0\2\3key\x12\5value\x13\x15\0\0\2\3key\x0C\5value\x14\x16\0\0\1\x09saveables\x15"s;
    const auto load = [&](std::size_t objects) {
        std::string bytes = "\x89KSB\2" + count(schema.size()) + schema + count(objects);
        for (std::size_t i = 0; i != objects; ++i)
            bytes += "\3" + std::to_string(100 + i) + "\1\0\0\0\x64"s + std::string(100, '\0');
        keepsake::text_store store(std::make_shared<keepsake::memory_storage>(),
                                   {.body = keepsake::body_format::binary});
        REQUIRE(store.save_text(1, bytes, {1}, {.check_text = false}));
        return keepsake::scene().load_all(store, 1).status();
    };
    CHECK(load(2));
    CHECK(load(270).error().code == keepsake::errc::too_large);
}

}  // namespace binary_test
