#pragma once

/// <keepsake/json.hpp>, with asset databases and Unity's math and time types. <keepsake/adapters/glm.hpp> is opt-in.

#include <keepsake/adapters/assets.hpp>
#include <keepsake/adapters/dotnet_time.hpp>
#include <keepsake/adapters/math.hpp>
#include <keepsake/json.hpp>
