#pragma once

/// The save guard, for a game's tests: `check_save_format` and `accept_save_format`.

#include <keepsake/guard/check.hpp>
#include <keepsake/save.hpp>
