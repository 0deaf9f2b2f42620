#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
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
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/pc/parts.hpp>

namespace keepsake::pc {

KEEPSAKE_ONCE result<header> read_header(std::string_view bytes, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<header> {
        constexpr std::string_view line_feed = detail::pc_file::masked_line_feed;
        const std::size_t end = bytes.find(line_feed);
        if (end != std::string_view::npos) bytes = bytes.substr(0, end + line_feed.size());
        const auto file = detail::pc_file::split(bytes, options.limits);
        if (!file) return file.error();
        return detail::pc_file::read_header_text<header>(file->header, options);
    });
}

KEEPSAKE_ONCE result<room> read(std::string_view bytes, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<room> {
        const auto file = detail::pc_file::split(bytes, options.limits);
        if (!file) return file.error();
        result<header> head = detail::pc_file::read_header_text<header>(file->header, options);
        if (!head) return head.error();
        result<room> loaded = room{std::move(*head), std::nullopt, file->crlf ? line_break::crlf : line_break::lf};
        loaded.warn(head.warnings());
        if (detail::pc_file::is_blank(file->body)) return loaded;

        result<body> rest = detail::pc_file::read_body_text<body>(file->body, options);
        if (!rest) return rest.error();
        loaded->body = std::move(*rest);
        loaded.warn(rest.warnings());
        return loaded;
    });
}

KEEPSAKE_ONCE result<std::string> write(const room& state, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        result<std::string> head = to_json(state.header, {.dialect = dialect::unity, .limits = bounds});
        if (!head) return head;
        result<std::string> rest = std::string();
        if (state.body) rest = to_json(*state.body, {.dialect = dialect::newtonsoft, .limits = bounds});
        if (!rest) return rest;
        result<std::string> bytes = detail::pc_file::join(*head, *rest, state.separator == line_break::crlf, bounds);
        bytes.warn(head.warnings());
        bytes.warn(rest.warnings());
        return bytes;
    });
}

}  // namespace keepsake::pc
#endif
