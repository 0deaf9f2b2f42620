#pragma once

#include <optional>
#include <string>
#include <utility>

#include <keepsake/detail/save/typed/root_type.hpp>

namespace keepsake {

/// Reads a decoded save as a `T`, through the migrations from its version. One that is newer is read as it is:
/// refusing it is up to `decode_save`. A failed step is `errc::migration_failed`, and the message names it.
template <readable T> result<T> from_save(const save_file& file, const read_options& options = {}) {
    return {std::in_place, [&](std::optional<T>& place) {
                return detail::read_save(file, detail::root_type_of<T>, detail::reader_of(place), options);
            }};
}

/// The bytes of a save file, or of plain JSON, as a `T`: `decode_save` with the type's version, then `from_save`.
template <readable T, class Codec = detail::body_codec_of<T>>
result<T> decode_save_as(std::string bytes, decode_options decoding = {}, const read_options& reading = {}) {
    return {std::in_place, [&](std::optional<T>& place) {
                return detail::read_save(std::move(bytes), std::move(decoding), detail::root_type_of<T>,
                                         detail::reader_of<T, Codec>(place), reading);
            }};
}

}  // namespace keepsake
