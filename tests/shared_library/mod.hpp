// What a game and its mod, a shared library with hidden visibility, both include.
#pragma once

#include <vector>

#include <keepsake/scene.hpp>

#if !defined(_WIN32)
#define MOD_API [[gnu::visibility("default")]]
#elif defined(keepsake_test_mod_EXPORTS)
#define MOD_API __declspec(dllexport)
#else
#define MOD_API __declspec(dllimport)
#endif

namespace mod {

struct wolf;

struct hunt {
    int hp = 0;
    keepsake::object_ref<wolf> leader;
};

struct wolf {
    hunt state;
    keepsake::saveable handle;
};

struct never_defined;

MOD_API const void* address_of_key();
MOD_API bool finds_wolf(const keepsake::context& with);
MOD_API bool finds_incomplete(const keepsake::context& with);
MOD_API bool finds_anonymous(const keepsake::context& with);
MOD_API bool finds_local(const keepsake::context& with);
MOD_API bool add(keepsake::scene& world, const char* id, wolf& one);
MOD_API int hp_ahead(const keepsake::spawn_request& request);

}  // namespace mod
