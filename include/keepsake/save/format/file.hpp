#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <keepsake/core/limits.hpp>
#include <keepsake/core/options.hpp>
#include <keepsake/save/codec.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake {

struct save_file {
    save_header header{};
    /// JSON text, also for a binary save. It may need a lenient read: the unity dialect has bare NaN, and players write
    /// comments.
    std::string body{};
    /// How many of the file's lines come before the body's first. Add it to the line of an error.
    std::size_t lines_before = 0;
    json_style style{};
};

struct decode_options {
    /// The codecs that a file may name, in any order.
    std::vector<codec> codecs{};
    data_version version{};
    /// Takes an edited file, with a warning.
    bool accept_edited = false;
    /// Takes a file whose data version is too new, with a warning.
    bool force = false;
    /// `max_size` applies to the body once it is decoded.
    keepsake::limits limits{};
    json_style style{};
};

}  // namespace keepsake
