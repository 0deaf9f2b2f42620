// expect: keepsake: this tests whether the setting could be read
#include <keepsake/save.hpp>

int width(const keepsake::prefs& prefs) { return prefs.get<int>("Fullscreen") ? 1920 : 800; }
