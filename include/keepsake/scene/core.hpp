#pragma once

#include <keepsake/save/slots.hpp>
#include <keepsake/scene/spawn.hpp>

namespace keepsake {

using scene_load_result = load_result<restore_report>;

}  // namespace keepsake
