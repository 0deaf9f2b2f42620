// Time per byte as the input grows. Each row runs one large input against a small one, repeated to the same size.
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <keepsake/json.hpp>

#include "harness.hpp"
#include "workloads.hpp"

namespace growth_bench {

namespace ks = keepsake;

struct Narrow {
    int id{};
};

struct Keeping {
    int id{};
    ks::value::object rest;
};

}  // namespace growth_bench

template <> struct keepsake::describe<growth_bench::Keeping> {
    static constexpr auto value = record(field<&growth_bench::Keeping::rest>.unknown_keys());
};

namespace growth_bench {
namespace {

struct job {
    std::size_t bytes;
    std::function<void()> run;
};

/// `make(1)` is about 2 MB, and `make(n)` is n times that.
void compare_sizes(const std::string& name, int scale, const char* goal, double at_most, job (*make)(int scale)) {
    const std::string row = "growth: " + name + ", " + std::to_string(2 * scale) + " MB";
    if (!bench::wanted(row)) return;
    const job large = make(scale);
    const job small = make(1);
    const std::size_t repeats = (large.bytes + small.bytes / 2) / small.bytes;
    const auto run_small = [&] {
        for (std::size_t i = 0; i < repeats; ++i) small.run();
    };
    bench::compare(row, large.bytes, {"at once", large.run}, {{"2 MB at a time", run_small, {{goal, 1 / at_most}}}});
}

void compare_linear(const std::string& name, int scale, job (*make)(int scale)) {
    compare_sizes(name, scale, "at most 1.5 times as long", 1.5, make);
}

/// For work that sorts or hashes, and so leaves the cache. Quadratic work would take ten times as long.
void compare_n_log_n(const std::string& name, job (*make)(int scale)) { compare_sizes(name, 10, "n log n", 3, make); }

template <class T> job reading(std::string text) {
    const std::size_t bytes = text.size();
    return {bytes, [text = std::move(text)] { bench::require(static_cast<bool>(ks::from_json<T>(text)), "it reads"); }};
}

template <class T> job writing(T value) {
    const std::size_t bytes = ks::to_json(value)->size();
    return {bytes, [value = std::move(value), out = std::string()]() mutable {
                bench::require(static_cast<bool>(ks::to_json_into(out, value)), "it writes");
            }};
}

/// What any read into standard containers must do: allocate, fill and free them.
template <class T> job copying(T value) {
    const std::size_t bytes = ks::to_json(value)->size();
    return {bytes, [value = std::move(value)] {
                T copy = value;
                bench::keep(&copy);
            }};
}

std::string world_text(int scale) { return *ks::to_json(game::make_world(1000 * scale)); }

/// An object whose keys are in no order.
std::string wide_text(int scale) {
    game::dice roll(1);
    std::string text = R"({"id":0)";
    for (int i = 0; i < 50'000 * scale; ++i) text += ",\"" + roll.guid() + "\":" + std::to_string(i % 1000);
    return text + '}';
}

std::string long_string(int scale) {
    std::string all;
    for (const game::Line& line : game::make_dialogue(18'000 * scale).lines) all += line.text;
    return all;
}

using sorted_map = std::map<std::string, int>;
using hash_map = std::unordered_map<std::string, int>;

void run() {
    for (const int scale : {10, 100}) {
        compare_linear("read world", scale, [](int n) { return reading<game::SaveGame>(world_text(n)); });
        // The predicted pass leaves a key that starts with $ to the reader.
        compare_linear("read world through simdjson", scale,
                       [](int n) { return reading<game::SaveGame>(world_text(n).insert(1, R"("$other":0,)")); });
        compare_linear("write world", scale, [](int n) { return writing(game::make_world(1000 * n)); });
        compare_linear("copy world, with no JSON", scale, [](int n) { return copying(game::make_world(1000 * n)); });
    }
    compare_linear("skip unknown keys", 10, [](int n) { return reading<Narrow>(wide_text(n)); });
    compare_linear("read one string", 10, [](int n) { return reading<std::string>(*ks::to_json(long_string(n))); });
    compare_linear("write one string", 10, [](int n) { return writing(long_string(n)); });
    compare_n_log_n("keep unknown keys", [](int n) { return reading<Keeping>(wide_text(n)); });
    compare_n_log_n("read a wide value", [](int n) { return reading<ks::value>(wide_text(n)); });
    compare_n_log_n("read a map", [](int n) { return reading<sorted_map>(wide_text(n)); });
    compare_n_log_n("read an unordered map", [](int n) { return reading<hash_map>(wide_text(n)); });
    compare_n_log_n("write an unordered map", [](int n) { return writing(*ks::from_json<hash_map>(wide_text(n))); });
}

// Sections run in the order of their titles. This one is last, as it leaves the heap in fragments.
const bench::section growth{"time per byte", run};

}  // namespace
}  // namespace growth_bench
