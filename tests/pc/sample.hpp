#pragma once

#include <string>
#include <string_view>

#include <keepsake/pc.hpp>

namespace pc_sample {

inline constexpr std::string_view header =
    R"({"version":"1.9.1","roomName":"Attic","coin":12,"room":2,"gravity":true,"hardcore":false,)"
    R"("playtime":0.15000000596046449,"temperature":18.5,"ac":true,"light":false,"sign":""})";

inline constexpr std::string_view body =
    R"({"playerData":{"x":0.15,"y":1.0,"z":-2.0,"ry":90.0,"rx":1E-05},"itemData":[{"spawnId":"Fan","id":-7,)"
    R"("pos":{"x":1.0,"y":2.0,"z":3.0},"rot":{"x":0.0,"y":0.0,"z":0.0,"w":1.0},"data":{"rpm":1.50}}],)"
    R"("scene":{"door":[true,null]}})";

/// ASCII text as the game stores it, worked out apart from the library.
inline std::string masked(std::string_view text) {
    std::string bytes;
    for (const char c : text) {
        const unsigned unit = static_cast<unsigned>(c) ^ 129U;
        bytes += {static_cast<char>(0xC0U | unit >> 6U), static_cast<char>(0x80U | (unit & 0x3FU))};
    }
    return bytes;
}

inline std::string file(std::string_view head = header, std::string_view rest = body) {
    return masked(head) + masked("\n") + masked(rest);
}

inline bool says(const keepsake::error& failure, keepsake::errc code, std::string_view words) {
    return failure.code == code && failure.message().find(words) != std::string::npos;
}

}  // namespace pc_sample
