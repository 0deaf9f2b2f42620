#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <keepsake/json/calls.hpp>

namespace builds {

struct Settings {
    int fov = 70;
    std::vector<float> levels;
};

struct Profile {
    std::string name;
    Settings settings;
};

/// Each reads `text` as `Settings` and writes it again, in a file with its own flags.
std::string through_debug(std::string_view text);
std::string through_release(std::string_view text);

}  // namespace builds

extern template struct keepsake::json_codec<builds::Profile>;
