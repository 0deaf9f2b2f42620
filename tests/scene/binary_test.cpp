// No file of this suite includes <keepsake/binary.hpp>, so its components have no generated binary code.
#include "scene/binary_cases.hpp"

static_assert(std::is_void_v<keepsake::detail::binary_codec_of<binary_cases::rune>>);
