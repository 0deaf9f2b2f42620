// expect: keepsake: this tests whether the setting could be read
#include <keepsake/save.hpp>

int lives(const keepsake::prefs& prefs) { return prefs.get<bool>("Permadeath") ? 1 : 3; }
