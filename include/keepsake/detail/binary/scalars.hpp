#pragma once

#include <array>
#include <bit>
#include <climits>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <keepsake/detail/binary/body.hpp>
#include <keepsake/json/text.hpp>
#include <keepsake/json/write.hpp>

// Values with no parts as JSON, spelled by the JSON writer itself.

namespace keepsake::detail::bin {

/// The JSON writer's view of an enum. Its names cannot be looked up, which only a warning would need.
inline enum_table enum_table_for(const node& type) {
    static constexpr std::array<std::uint16_t, 1> no_buckets{};
    const enum_settings settings{.flags = (type.detail & enum_flags) != 0,
                                 .as_numbers = (type.detail & enum_as_numbers) != 0,
                                 .low = INT_MIN,
                                 .high = INT_MAX};
    const auto min = static_cast<std::int64_t>(is_signed(type.base()) ? ~std::uint64_t{} << (8 * type.size - 1) : 0);
    return {{type.count(), type.names, no_buckets}, type.numbers, settings, true, false, min, 0};
}

/// `bytes` are the whole of a value that has been checked.
inline char* write_scalar(writer& w, char* p, const node& type, std::string_view bytes, std::size_t depth) {
    const std::uint64_t bits = bits_at(type, bytes.data());
    if (type.size == 0) take_run(bytes.data(), bytes.data() + bytes.size(), bytes);
    switch (type.kind) {
        case form::boolean: return write_boolean(p, bits != 0);
        case form::character: return write_value<model_of<char>>(w, p, bytes[0], depth);
        case form::f32: return write_float(w, p, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        case form::f64: return write_float(w, p, std::bit_cast<double>(bits));
        case form::string: return write_string(w, p, bytes);
        case form::bytes: return write_bytes(w, p, std::as_bytes(std::span(bytes)), depth);
        case form::json: return w.append(p, bytes);
        case form::enumeration: return write_enum_by_table(w, p, enum_table_for(type), bits);
        default:
            return is_signed(type.kind) ? write_integer(p, static_cast<std::int64_t>(bits)) : write_integer(p, bits);
    }
}

inline bool is_object(const body& in, const node& map, dialect spelling = dialect::native) {
    const form key = in.part(map, 0).kind;
    if (map.detail != map_object || key == form::bytes || key == form::json || key > form::enumeration) return false;
    // All textual keys are alike here, and so are bools and floats.
    const bool textual = key != form::boolean && key != form::f32 && key != form::f64;
    return keys_an_object(textual ? shape::string : shape::floating, spelling);
}

/// The path from a map to the key (0) or the value (1) of an entry. `key` has the key's bytes, or none if it is at
/// fault.
KEEPSAKE_COLD inline std::string entry_path(const body& in, const node& map, std::uint64_t entry, std::size_t side,
                                            std::string_view key) {
    std::string path;
    if (!is_object(in, map)) {
        if (map.detail == map_parallel) append_pointer_key(path, map.names[side].text);
        append_pointer_key(path, std::to_string(entry));
        if (map.detail != map_parallel) append_pointer_key(path, map.names[side].text);
    } else if (!key.empty()) {
        std::string text;
        const write_options options;
        writer w(text, options);
        static_cast<void>(w.finish(write_scalar(w, w.start(), in.part(map, 0), key, 0)));
        append_pointer_key(path, text.size() > 4096 ? excerpt(text.substr(1)) : unquote_json(text).value_or(text));
    }
    return path;
}

}  // namespace keepsake::detail::bin
