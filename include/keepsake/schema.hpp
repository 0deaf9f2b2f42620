#pragma once

/// `json_schema<T>()`. The save guard, which stands on the same description of a type, is in <keepsake/guard.hpp>.

#include <keepsake/json.hpp>
#include <keepsake/schema/json_schema.hpp>
