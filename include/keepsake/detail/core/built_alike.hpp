#pragma once

#include <string>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>

// A flag such as _GLIBCXX_DEBUG changes the layout of the standard containers, and their names with it. A file that
// disagrees with the compiled library then asks for another function, and does not link.

#if defined(KEEPSAKE_COMPILED)
namespace keepsake::detail {

bool library_has_these_containers(const std::vector<std::string>*) noexcept;
inline const bool has_same_containers = library_has_these_containers(nullptr);

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE bool library_has_these_containers(const std::vector<std::string>* /*named*/) noexcept { return true; }
#endif

}  // namespace keepsake::detail
#endif
