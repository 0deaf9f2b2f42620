// Optimized, with -ffast-math, -fno-exceptions, -fno-rtti and, where the machine has it, -march=haswell.
#include <keepsake/json.hpp>

#include "shared.hpp"

std::string builds::through_release(std::string_view text) {
    const auto settings = keepsake::from_json<Settings>(text);
    return settings ? *keepsake::to_json(*settings) : settings.error().path;
}
