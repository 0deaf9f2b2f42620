// Any text as the body of a scene save.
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

}  // namespace scene_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    scene_fuzz::check(fuzz::text_of(data, size), {});
    scene_fuzz::check(fuzz::text_of(data, size), {.lenient = true, .salvage = true});
    return 0;
}
