#pragma once

/// Everything that needs no opt-in dependency.

#include <keepsake/adapters.hpp>
#include <keepsake/guard.hpp>
#include <keepsake/json.hpp>
#include <keepsake/pc.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene.hpp>
#include <keepsake/schema.hpp>
