// Tells a world from other files, also without SQLite.

#include <keepsake/detail/save/world/recognition.hpp>

#include "containers.hpp"

namespace savetool {

bool starts_as_world(std::string_view bytes) { return ks::detail::world::starts_as_world(bytes); }

bool is_world(const std::string& name) { return name != "-" && ks::detail::world::is_world(path_of(name)); }

bool is_world_log(const std::string& name) { return ks::detail::world::owner_of_log(path_of(name)).has_value(); }

}  // namespace savetool
