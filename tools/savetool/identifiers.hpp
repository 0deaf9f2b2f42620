#pragma once

// C++ names for any key.

#include <set>
#include <string>
#include <string_view>

namespace savetool {

char ascii_lower(char c);

/// The key itself, wherever that compiles.
std::string member_name(std::string_view key);

/// In PascalCase.
std::string type_name(std::string_view key);

/// Whether a name that the user chose can stand as it is.
bool is_usable_name(std::string_view name);

/// `name`, with a number after it if it is taken. It is then taken too.
std::string claim(const std::string& name, std::set<std::string>& taken);

}  // namespace savetool
