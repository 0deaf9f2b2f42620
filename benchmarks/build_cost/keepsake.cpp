// SaveGame written and read with keepsake.
#include <keepsake/json.hpp>

#include "models.hpp"

bool save_with_keepsake(std::string& out, const game::SaveGame& world) {
    return static_cast<bool>(keepsake::to_json_into(out, world));
}

bool load_with_keepsake(std::string_view text, game::SaveGame& world) {
    auto loaded = keepsake::from_json<game::SaveGame>(text);
    if (loaded) world = std::move(*loaded);
    return static_cast<bool>(loaded);
}
