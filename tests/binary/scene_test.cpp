#include <keepsake/binary.hpp>

#include "scene/binary_cases.hpp"

static_assert(!std::is_void_v<keepsake::detail::binary_codec_of<binary_cases::rune>>);
