// Compiled apart from the other files: the headers leak nothing of <windows.h>, which may still follow them.
#if defined(_WIN32)
#define STRICT 1
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/save/folders.hpp>

#if defined(_WINDOWS_) || defined(WINAPI) || defined(CreateFile) || defined(ERROR) || defined(min) || defined(near)
#error "a macro of windows.h has leaked"
#endif

#include <windows.h>

#include <type_traits>

static_assert(std::is_same_v<decltype(&::CreateFileW), decltype(&keepsake::detail::os::CreateFileW)>);
static_assert(keepsake::detail::os::sharing_violation == ERROR_SHARING_VIOLATION);
static_assert(keepsake::detail::os::access_denied == ERROR_ACCESS_DENIED);
#endif
