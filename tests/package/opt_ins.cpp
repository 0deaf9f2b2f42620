// Each opt-in library can be included and linked, and its header is of the same copy as its code.
#if defined(KEEPSAKE_WITH_SODIUM)
#include <sodium.h>
#endif
#if defined(KEEPSAKE_WITH_SQLITE)
#include <sqlite3.h>
#endif
#if defined(KEEPSAKE_WITH_ZSTD)
#include <zstd.h>
#endif

#include <string_view>

int main() {
#if defined(KEEPSAKE_WITH_SODIUM)
    if (std::string_view(sodium_version_string()) != SODIUM_VERSION_STRING) return 1;
#endif
#if defined(KEEPSAKE_WITH_SQLITE)
    if (std::string_view(sqlite3_libversion()) != SQLITE_VERSION) return 2;
#endif
#if defined(KEEPSAKE_WITH_ZSTD)
    if (std::string_view(ZSTD_versionString()) != ZSTD_VERSION_STRING) return 3;
#endif
    return 0;
}
