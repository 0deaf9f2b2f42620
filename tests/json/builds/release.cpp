// Optimized, with -ffast-math, -fno-exceptions, -fno-rtti and, where the machine has it, -march=haswell.
#include <keepsake/json.hpp>
// keepsake has read only a part of this header, and the rest must still come.
#include <simdjson.h>

#include "shared.hpp"

static_assert(std::is_class_v<simdjson::dom::parser> && std::is_class_v<simdjson::ondemand::parser>);

std::string builds::through_release(std::string_view text) {
    const auto settings = keepsake::from_json<Settings>(text);
    return settings ? *keepsake::to_json(*settings) : settings.error().path;
}
