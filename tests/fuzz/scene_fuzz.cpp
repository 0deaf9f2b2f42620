// Any text or binary data as the body of a scene save.
#include <memory>

#include <keepsake/binary.hpp>
#include <keepsake/save/storage/memory.hpp>

#include "fuzz/fuzz.hpp"
#include "scene/game.hpp"

namespace scene_fuzz {

using namespace fuzz;

struct level : scene_game::game {
    level() {
        place("chest", 3);
        spawn("wolf.1", 4);
    }
};

void check(std::string_view text, const ks::read_options& options) {
    level first;
    const std::string before = *first.world.capture();
    const auto loaded = first.world.restore(text, options);
    check_messages(loaded);
    const auto after = first.world.capture();
    require(static_cast<bool>(after), "a scene can be saved after any load");
    if (!loaded) return require(*after == before, "a failed load changes nothing");

    require(first.world.restore(text, options) && *first.world.capture() == *after, "loading twice doubles nothing");
    level second;
    require(second.world.restore(*after) && *second.world.capture() == *after, "what was saved loads equal");
}

/// Bytes that a store takes load as their JSON does, and what is then saved as binary loads equal.
void check_binary(std::string_view bytes, bool salvage) {
    ks::text_store store(std::make_shared<ks::memory_storage>(), {.threads = false, .body = ks::body_format::binary});
    require(static_cast<bool>(store.save_text(1, std::string(bytes), {1}, {.check_text = false})), "the file is put");
    level first, second, third;
    const auto loaded = first.world.load_all(store, 1, {.salvage = salvage});
    check_messages(loaded);
    const auto text = ks::binary_to_json(bytes);
    if (!text) return require(!loaded || text.error().code == ks::errc::too_large, "bad bytes do not load");
    if (text->starts_with(R"({"$version")")) return;
    require(static_cast<bool>(second.world.restore(*text, {.salvage = salvage})) == static_cast<bool>(loaded),
            "both formats load, or neither");
    if (!loaded) return;
    require(first.world.save_all(store, 2) && third.world.load_all(store, 2), "it is saved and loaded again");
    const std::string after = *first.world.capture();
    require(*third.world.capture() == after, "what was saved loads equal");
    require(second.world.unclaimed().size() == first.world.unclaimed().size(), "both formats keep as much");
}

}  // namespace scene_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (keepsake::is_binary(fuzz::text_of(data, size)))
        return scene_fuzz::check_binary(fuzz::text_of(data, size), size % 2 == 0), 0;
    scene_fuzz::check(fuzz::text_of(data, size), {});
    scene_fuzz::check(fuzz::text_of(data, size), {.lenient = true, .salvage = true});
    return 0;
}
