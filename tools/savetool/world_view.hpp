#pragma once

// A world's rows, below `world_store`, which needs a part's key to read it and hides which state is the present one.

#if defined(KEEPSAKE_WITH_SQLITE)

#include <string>
#include <string_view>

#include <keepsake/save/world.hpp>

#include "worlds.hpp"

namespace savetool {

namespace world = ks::detail::world;
namespace sql = ks::detail::sql;

/// Reading through it creates and changes no file.
struct world_view {
    explicit world_view(const std::string& name) : file(path_of(name), options, world::purpose::inspect) {}

    const ks::world_options options{};
    const world::world_file file;
    world::load_memory memory;
    world::world_reader reader{file, options, memory};
};

using world::part_states;

/// `errc::not_found` if there is no such part.
ks::result<part_states> states_of(world::part_table& table, std::string_view key);

/// What `--state` calls it.
std::string state_name(const world::part_row& row);
ks::result<world::part_row> state_named(const part_states& states, const std::string& name);

/// Prints an error with the advice for damage, and returns `exit_failed`.
int fail_on_world(const ks::error& why, const std::string& name);

}  // namespace savetool

#endif
