// Maps stored as entry lists, against what a game does without them: a vector of entries, and a loop.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/json.hpp>

#include "harness.hpp"

namespace entry_list_bench {

template <class Map> struct Declared {
    Map stock;
};

template <class Key> struct Entry {
    Key item{};
    int count{};
};

template <class Key> struct ByHand {
    std::vector<Entry<Key>> stock;
};

}  // namespace entry_list_bench

template <class Map> struct keepsake::describe<entry_list_bench::Declared<Map>> {
    static constexpr auto value =
        record(field<&entry_list_bench::Declared<Map>::stock>.via(entry_list<"item", "count">));
};

namespace entry_list_bench {
namespace {
namespace ks = keepsake;

template <class Map> Map read_by_hand(const std::string& text) {
    auto file = ks::from_json<ByHand<typename Map::key_type>>(text);
    Map map;
    if constexpr (requires { map.reserve(1); }) map.reserve(file->stock.size());
    for (auto& entry : file->stock) map.insert_or_assign(map.end(), std::move(entry.item), entry.count);
    return map;
}

/// A hashed map is sorted, as an entry list is, so that both write the same bytes.
template <class Map> void write_by_hand(std::string& out, const Map& map) {
    ByHand<typename Map::key_type> file;
    file.stock.reserve(map.size());
    for (const auto& [item, count] : map) file.stock.push_back({item, count});
    if constexpr (requires { map.bucket_count(); }) {
        std::sort(file.stock.begin(), file.stock.end(), [](const auto& a, const auto& b) { return a.item < b.item; });
    }
    static_cast<void>(ks::to_json_into(out, file));
}

template <class Map, class MakeKey> void time_both(const std::string& name, MakeKey make_key) {
    std::mt19937 random(1);
    Declared<Map> state;
    while (state.stock.size() < 2000)
        state.stock.emplace(make_key(random() % 1000000), static_cast<int>(random() % 100));
    const std::string text = *ks::to_json(state);
    std::string out;
    write_by_hand(out, state.stock);
    bench::require(out == text, name + ": both write the same bytes");
    bench::require(ks::from_json<Declared<Map>>(text)->stock == state.stock && read_by_hand<Map>(text) == state.stock,
                   name + ": both read the same map");

    const std::vector<bench::target> targets{{"target", 0.8}};
    const auto read_declared = [&] {
        const auto loaded = ks::from_json<Declared<Map>>(text);
        bench::keep(&loaded);
    };
    const auto read_entries = [&] {
        const Map loaded = read_by_hand<Map>(text);
        bench::keep(&loaded);
    };
    bench::compare("read entries " + name, text.size(), {"keepsake", read_declared},
                   {{"by hand", read_entries, targets}});
    bench::compare("write entries " + name, text.size(),
                   {"keepsake", [&] { static_cast<void>(ks::to_json_into(out, state)); }},
                   {{"by hand", [&] { write_by_hand(out, state.stock); }, targets}});
}

void run() {
    const auto number = [](std::uint_fast32_t n) { return static_cast<int>(n); };
    const auto id = [](std::uint_fast32_t n) { return "item_" + std::to_string(n); };
    time_both<std::map<int, int>>("map<int>", number);
    time_both<std::map<std::string, int>>("map<string>", id);
    time_both<std::unordered_map<int, int>>("unordered_map<int>", number);
    time_both<std::unordered_map<std::string, int>>("unordered_map<string>", id);
}

const bench::section entry_lists{"entry lists", run};

}  // namespace
}  // namespace entry_list_bench
