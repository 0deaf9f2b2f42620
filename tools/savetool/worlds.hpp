#pragma once

// What the commands do with a world. Without SQLite each of these only says how to get it.

#include <string>

#include "commands.hpp"

namespace savetool {

/// A world's time and metadata, as a header. No part is read.
opened open_world_info(const std::string& name);

/// The state of the part that `asked` names, as a binary save.
opened open_part(const std::string& name, const request& asked);

int list_world(const request& asked);
int verify_world(const std::string& name, const secret& key);

/// Commits `json` as the part's next state, with the version, the revision and the codecs of `header`.
int write_part(const request& asked, const ks::save_header& header, const std::string& json);
int erase_part(const request& asked);
int restore_part(const request& asked);
int rescue_world(const request& asked);

}  // namespace savetool
