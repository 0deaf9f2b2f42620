#pragma once

/// Saves of live objects, and their restore in order. EnTT is opt-in: <keepsake/scene/entt.hpp>.

#include <keepsake/save.hpp>
#include <keepsake/scene/object_ref.hpp>
#include <keepsake/scene/scene.hpp>
