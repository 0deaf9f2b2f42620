// The same calls, with the reader and the writer of SaveGame compiled in another file.
#include <keepsake/json/calls.hpp>

#include "models.hpp"

extern template struct keepsake::json_codec<game::SaveGame>;

bool save_with_light_header(std::string& out, const game::SaveGame& world) {
    return static_cast<bool>(keepsake::to_json_into(out, world));
}

bool load_with_light_header(std::string_view text, game::SaveGame& world) {
    auto loaded = keepsake::from_json<game::SaveGame>(text);
    if (loaded) world = std::move(*loaded);
    return static_cast<bool>(loaded);
}
