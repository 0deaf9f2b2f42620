#pragma once

#include <string>

#include "infer.hpp"

namespace savetool {

/// A header in which `space::name` loads the samples that `root` was inferred from.
std::string header_for(const inferred& root, const std::string& space, const std::string& name);

}  // namespace savetool
