#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/adapters/math.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/json/write.hpp>
#include <keepsake/pc/document.hpp>

namespace keepsake {
namespace pc {

// Each `unknown` holds the keys that a mod or a later version of the game added. They are written back last.

struct header {
    std::string version{};
    std::string room_name{};
    std::int32_t coin{};
    std::int32_t room{};
    bool gravity{};
    bool hardcore{};
    float playtime{};
    float temperature{};
    bool ac{};
    bool light = true;
    std::string sign{};
    value::object unknown{};

    /// A signed room is an example, which is never saved over.
    [[nodiscard]] bool read_only() const noexcept { return !sign.empty(); }

    bool operator==(const header&) const = default;
};

struct player {
    float x{}, y{}, z{};
    float ry{};  ///< The body's yaw, in degrees.
    float rx{};  ///< The camera's pitch.
    value::object unknown{};

    bool operator==(const player&) const = default;
};

struct item {
    std::string spawn_id{};
    std::int32_t id{};
    vector3 position{};
    quaternion rotation{};
    value data = value::object{};
    value::object unknown{};

    bool operator==(const item&) const = default;
};

struct body {
    pc::player player{};
    std::vector<item> items{};
    value scene = value::object{};
    value::object unknown{};

    bool operator==(const body&) const = default;
};

/// A whole `.pc` file.
struct room {
    pc::header header{};
    /// None for a room that was never played, which the game fills from its preset.
    std::optional<pc::body> body{};
    line_break separator = line_break::lf;

    bool operator==(const room&) const = default;
};

}  // namespace pc

template <> struct describe<pc::header> {
    static constexpr auto value =
        record(field<&pc::header::room_name>.name("roomName"), field<&pc::header::unknown>.unknown_keys());
};

template <> struct describe<pc::player> {
    static constexpr auto value = record(field<&pc::player::unknown>.unknown_keys());
};

template <> struct describe<pc::item> {
    static constexpr auto value =
        record(field<&pc::item::spawn_id>.name("spawnId"), field<&pc::item::position>.name("pos").alias("position"),
               field<&pc::item::rotation>.name("rot").alias("rotation"), field<&pc::item::unknown>.unknown_keys());
};

template <> struct describe<pc::body> {
    static constexpr auto value =
        record(field<&pc::body::player>.name("playerData"), field<&pc::body::items>.name("itemData"),
               field<&pc::body::unknown>.unknown_keys());
};

namespace pc {

/// The header alone, for a menu. `bytes` need only reach the end of line 1, and the body is not looked at.
result<header> read_header(std::string_view bytes, const read_options& options = {});

/// A file's bytes as a room, with the errors of `decode`. The read is always lenient, as the game's is.
result<room> read(std::string_view bytes, const read_options& options = {});

/// The bytes that the game would write: the header in the unity dialect, the body in the newtonsoft one.
result<std::string> write(const room& state, const limits& bounds = {});

}  // namespace pc
}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/pc/room-inl.hpp>
#endif
