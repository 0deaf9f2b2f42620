#pragma once

#include <ostream>
#include <string>
#include <string_view>

namespace savetool {

/// Prints a line for each path at which two values differ, and returns whether any does. Layout, the order of keys and
/// the spelling of a number or a string make no difference.
bool print_differences(std::ostream& out, const std::string& path, std::string_view before, std::string_view after);

}  // namespace savetool
