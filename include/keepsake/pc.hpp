#pragma once

/// PC Simulator's `.pc` saves: as text, as structs, and as a folder of files.

#include <keepsake/pc/document.hpp>
#include <keepsake/pc/folder.hpp>
#include <keepsake/pc/room.hpp>
