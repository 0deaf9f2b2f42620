#pragma once

/// Structs to JSON and back: the four calls, `describe`, `value`, and the common standard types.

#include <keepsake/adapters/bitset.hpp>
#include <keepsake/adapters/chrono.hpp>
#include <keepsake/adapters/filesystem.hpp>
#include <keepsake/adapters/queues.hpp>
#include <keepsake/detail/subclasses/code.hpp>
#include <keepsake/detail/subclasses/pimpl_codec.hpp>
#include <keepsake/json/convert.hpp>
#include <keepsake/json/pointer.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/text.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/json/write.hpp>
#include <keepsake/reflect.hpp>
