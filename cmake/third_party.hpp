// Precompiled for the project's own programs. It has none of keepsake's headers, so that a file which forgets
// to include one still fails.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <fast_float/fast_float.h>
#include <simdjson.h>
#include <boost/pfr.hpp>
