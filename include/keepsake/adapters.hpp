#pragma once

/// <keepsake/json.hpp>, with asset databases and Unity's math types. <keepsake/adapters/glm.hpp> is opt-in.

#include <keepsake/adapters/assets.hpp>
#include <keepsake/adapters/math.hpp>
#include <keepsake/json.hpp>
