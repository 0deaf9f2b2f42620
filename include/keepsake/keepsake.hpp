#pragma once

/// Everything that needs no opt-in dependency.

#include <keepsake/json.hpp>
