#pragma once

/// The options of the four calls. They are shared by every format, so they stand in the core.

#include <keepsake/core/options.hpp>
