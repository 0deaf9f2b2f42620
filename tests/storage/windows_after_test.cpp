// Compiled apart from the other files: the headers leak nothing of <windows.h>, which may still follow them.
#if defined(_WIN32)
#define STRICT 1
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/save/folders.hpp>

#if defined(_WINDOWS_) || defined(WINAPI) || defined(CreateFile) || defined(ERROR) || defined(min) || defined(near)
#error "a macro of windows.h has leaked"
#endif

#include <windows.h>

#include <cstddef>
#include <type_traits>

static_assert(std::is_same_v<decltype(&::CreateFileW), decltype(&keepsake::detail::os::CreateFileW)>);
static_assert(keepsake::detail::os::sharing_violation == ERROR_SHARING_VIOLATION);
static_assert(keepsake::detail::os::access_denied == ERROR_ACCESS_DENIED);
static_assert(keepsake::detail::os::no_more_files == ERROR_NO_MORE_FILES);
static_assert(keepsake::detail::os::folder_attribute == FILE_ATTRIBUTE_DIRECTORY);
static_assert(sizeof(keepsake::detail::os::folder_entry) == sizeof(WIN32_FIND_DATAW));
static_assert(offsetof(keepsake::detail::os::folder_entry, name) == offsetof(WIN32_FIND_DATAW, cFileName));
#endif
