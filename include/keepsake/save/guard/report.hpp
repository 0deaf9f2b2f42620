#pragma once

// Moved: this path is kept for code that names it.
#include <keepsake/guard/report.hpp>
