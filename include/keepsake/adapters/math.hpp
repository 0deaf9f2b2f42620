#pragma once

/// Plain data in the shapes that Unity's JsonUtility gives its math types. They do no arithmetic: use them as members,
/// or as what an adapter saves an engine's own types as.

#include <cstdint>
#include <string>

#include <keepsake/reflect/describe.hpp>
#include <keepsake/reflect/describe_record.hpp>

namespace keepsake {

struct vector2 {
    float x{}, y{};
    bool operator==(const vector2&) const = default;
};

struct vector3 {
    float x{}, y{}, z{};
    bool operator==(const vector3&) const = default;
};

struct vector4 {
    float x{}, y{}, z{}, w{};
    bool operator==(const vector4&) const = default;
};

struct vector2_int {
    std::int32_t x{}, y{};
    bool operator==(const vector2_int&) const = default;
};

struct vector3_int {
    std::int32_t x{}, y{}, z{};
    bool operator==(const vector3_int&) const = default;
};

/// No rotation by default.
struct quaternion {
    float x{}, y{}, z{}, w = 1;
    bool operator==(const quaternion&) const = default;
};

/// From 0 to 1. Opaque black by default.
struct color {
    float r{}, g{}, b{}, a = 1;
    bool operator==(const color&) const = default;
};

/// From 0 to 255. Opaque black by default.
struct color32 {
    std::uint8_t r{}, g{}, b{}, a = 255;
    bool operator==(const color32&) const = default;
};

/// Written with `"serializedVersion":"2"` first, and read with or without it.
struct rect {
    float x{}, y{}, width{}, height{};
    bool operator==(const rect&) const = default;
};

/// Stored under `m_Center` and `m_Extent`. The extents are half of the size.
struct bounds {
    vector3 center{}, extents{};
    bool operator==(const bounds&) const = default;
};

namespace detail {

struct stored_rect {
    std::string serializedVersion = "2";
    float x{}, y{}, width{}, height{};
};

struct rect_adapter {
    static constexpr bool member_for_member = true;
    static stored_rect save(const rect& r) { return {.x = r.x, .y = r.y, .width = r.width, .height = r.height}; }
    static rect load(const stored_rect& r) { return {r.x, r.y, r.width, r.height}; }
};

}  // namespace detail

template <> struct describe<rect> : detail::built_in {
    static constexpr detail::rect_adapter value{};
};

template <> struct describe<bounds> {
    static constexpr auto value = record(field<&bounds::center>.name("m_Center").alias("center"),
                                         field<&bounds::extents>.name("m_Extent").alias("extents"));
};

}  // namespace keepsake
