// Plays the game from a file, for the test.
#pragma once

#include <istream>

#include "screen.hpp"

/// Each word is the name of a key, such as `Left` or `Return`, or one of these. `#` starts a comment.
///   look         prints the world, or the menu if that is open
///   restart      quits, and starts again
///   crash        starts again without quitting
///   damage FILE  changes the last byte of a file
/// It has saves of its own, and starts with none. Returns whether every word could be done.
bool play_script(std::istream& script, Screen& screen);
