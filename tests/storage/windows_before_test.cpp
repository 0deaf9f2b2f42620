// Compiled apart from the other files: the headers work after <windows.h> and all its macros.
#if defined(_WIN32)
#define STRICT 1
#include <windows.h>

#include <keepsake/save/files.hpp>
#include <keepsake/save/folders.hpp>
#include <keepsake/save/text_store.hpp>
#endif
