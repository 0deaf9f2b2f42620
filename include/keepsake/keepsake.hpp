#pragma once

/// Everything that needs no opt-in dependency.

#include <keepsake/adapters.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene.hpp>
#include <keepsake/schema.hpp>

// These work on files by their path.
#if !defined(KEEPSAKE_NO_OS)
#include <keepsake/guard.hpp>
#include <keepsake/pc.hpp>
#endif
