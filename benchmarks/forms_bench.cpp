// The world in other forms: with enums by name, and as a `value`.
#include <string>

#include <nlohmann/json.hpp>

#include <keepsake/json.hpp>

#include "contenders/library.hpp"
#include "harness.hpp"
#include "workloads.hpp"

namespace forms_bench {
namespace {

namespace ks = keepsake;

template <class T> void read(const std::string& text) {
    const auto loaded = ks::from_json<T>(text);
    bench::keep(&*loaded);
}

void time_names(const game::SaveGame& world, const std::string& numbered) {
    const std::string named = *ks::to_json(world);
    bench::require(named != numbered && *ks::from_json<game::SaveGame>(named) == world, "names read back equal");
    const auto ours = bench::keepsake_library().of<game::SaveGame>();
    const auto baseline = bench::baseline_library().of<game::SaveGame>();
    bench::compare("read world.names", named.size(), {"keepsake", [&] { read<game::SaveGame>(named); }},
                   {{"baseline, by number", [&] { baseline.read(numbered, nullptr); }},
                    {"keepsake, by number", [&] { ours.read(numbered, nullptr); }}});
    std::string out;
    bench::compare("write world.names", named.size(),
                   {"keepsake", [&] { bench::require(static_cast<bool>(ks::to_json_into(out, world)), "it writes"); }},
                   {{"baseline, by number", [&] { baseline.write(out, world); }},
                    {"keepsake, by number", [&] { ours.write(out, world); }}});
}

/// `ordered_json` is the peer that also keeps the order of keys, in containers that own their memory.
void time_value(const std::string& text) {
    using peer = nlohmann::ordered_json;
    const ks::value tree = *ks::from_json<ks::value>(text);
    const peer peer_tree = peer::parse(text);
    bench::require(*ks::to_json(tree) == text, "a value is written as it was read");
    bench::require(peer::parse(peer_tree.dump()) == peer_tree, "nlohmann/json's tree reads back equal");
    bench::compare("read world as value", text.size(), {"keepsake", [&] { read<ks::value>(text); }},
                   {{"nlohmann/json", [&] { bench::require(peer::parse(text).is_object(), "it reads"); }},
                    {"keepsake, as structs", [&] { read<game::SaveGame>(text); }}});
    std::string out;
    bench::compare("write world as value", text.size(),
                   {"keepsake", [&] { bench::require(static_cast<bool>(ks::to_json_into(out, tree)), "it writes"); }},
                   {{"nlohmann/json", [&] { out = peer_tree.dump(); }}});
}

void run() {
    const game::SaveGame world = game::make_world();
    std::string numbered = *ks::to_json(world, {.enums = ks::enum_style::numbers});
    // The baseline's padding.
    numbered.reserve(numbered.size() + 128);
    time_names(world, numbered);
    if (bench::wanted("read world as value") || bench::wanted("write world as value")) time_value(numbered);
}

const bench::section forms{"json in other forms", run};

}  // namespace
}  // namespace forms_bench
