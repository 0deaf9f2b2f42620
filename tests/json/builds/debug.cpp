// Unoptimized, so with simdjson's debug checks, and with the macros that <windows.h> and Unreal leave behind. The
// standard library and the dependencies come first: how they fare with those macros is not ours to test.
#include <algorithm>
#include <bitset>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory_resource>
#include <mutex>
#include <random>
#include <set>
#include <span>
#include <thread>
#include <unordered_map>
#include <variant>

#include <fast_float/fast_float.h>
#include <simdjson.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define check(condition) static_cast<void>(condition)
#define ensure(condition) static_cast<void>(condition)
#define verify(condition) static_cast<void>(condition)

#include <keepsake/keepsake.hpp>

#include "shared.hpp"

template struct keepsake::json_codec<builds::Profile>;

std::string builds::through_debug(std::string_view text) {
    return *keepsake::to_json(*keepsake::from_json<Settings>(text));
}
