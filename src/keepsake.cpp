// The whole of the compiled mode. Without CMake, build this file with the game, and define KEEPSAKE_COMPILED in every
// file. Define KEEPSAKE_WITHOUT_SIMDJSON here for the writer and the storage alone.
#if !defined(KEEPSAKE_COMPILED)
#define KEEPSAKE_COMPILED
#endif
#define KEEPSAKE_BODIES

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/adapters/random.hpp>
#include <keepsake/binary/rescue.hpp>

#if defined(KEEPSAKE_WITHOUT_SIMDJSON) && !defined(KEEPSAKE_NO_OS)
#include <keepsake/json/text.hpp>
#include <keepsake/json/write.hpp>
#include <keepsake/save/files.hpp>
#include <keepsake/save/folders.hpp>
#include <keepsake/save/storage/memory.hpp>
#include <keepsake/save/text_store.hpp>
#else
#include <keepsake/binary.hpp>
#include <keepsake/keepsake.hpp>
#endif
