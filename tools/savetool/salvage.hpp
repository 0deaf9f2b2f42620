#pragma once

// The JSON that can be kept of a damaged body, through its codecs.

#include <string>

#include "commands.hpp"
#include "wreck.hpp"

namespace savetool {

/// Its warnings say what is lost. It gives `file.header` the format and the codecs that the body turns out to have.
ks::result<std::string> salvage(wreck& file, const request& asked);

}  // namespace savetool
