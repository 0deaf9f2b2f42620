#pragma once

// simdjson.h without its DOM, its builder and On-Demand, which keepsake does not use. They are nine tenths of the time
// that it takes to compile, and put 75 KB of code in each file. Their include guards are set only while it is read, so
// a game that includes simdjson.h itself, before or after, gets all of it.

// simdjson.h includes POSIX headers on all but Windows.
#if !defined(KEEPSAKE_NO_OS) && !defined(SIMDJSON_H)
// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#define SIMDJSON_DOM_H
#define SIMDJSON_BUILDER_H
#define SIMDJSON_BUILTIN_H
#define SIMDJSON_ONDEMAND_H
#define SIMDJSON_CONVERT_H
#define SIMDJSON_CONVERT_INL_H
#define SIMDJSON_GENERIC_COMPILE_TIME_JSON_H
#define SIMDJSON_GENERIC_COMPILE_TIME_JSON_INL_H
#include <simdjson.h>
#undef SIMDJSON_DOM_H
#undef SIMDJSON_BUILDER_H
#undef SIMDJSON_BUILTIN_H
#undef SIMDJSON_ONDEMAND_H
#undef SIMDJSON_CONVERT_H
#undef SIMDJSON_CONVERT_INL_H
#undef SIMDJSON_GENERIC_COMPILE_TIME_JSON_H
#undef SIMDJSON_GENERIC_COMPILE_TIME_JSON_INL_H
#undef SIMDJSON_H
// In early releases of version 3, the core came only with the DOM.
#if !defined(SIMDJSON_IMPLEMENTATION_H)
#include <simdjson.h>
#endif
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on
#endif
