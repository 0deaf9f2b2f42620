#pragma once

/// Structs to compact bytes and back, with all that JSON survives. docs/binary.md has the format.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/pack.hpp>
#include <keepsake/detail/binary/unpack.hpp>
#include <keepsake/detail/table/self_pointers.hpp>
#include <keepsake/json.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/load.hpp>
#endif

namespace keepsake {
namespace detail {
/// How a store's calls find out that this header is included.
template <class T> struct binary_probe;
template <class T> binary_codec<T> binary_codec_for(binary_probe<T>* probe);
}  // namespace detail

template <class T> result<void> binary_codec<T>::write(std::string& out, const T& value, const write_options& options) {
    return detail::bin::pack_document(out, std::addressof(value), detail::bin::packer_of<detail::model_of<T>>, options);
}

template <class T>
result<void> binary_codec<T>::read(std::optional<T>& out, std::string_view bytes, const read_options& options) {
    detail::note_self_pointers<T>();
    return detail::bin::unpack_document(detail::bin::root_of<T>, &out, bytes, options, {});
}

template <class T>
result<void> binary_codec<T>::read_into(T& target, std::string_view bytes, const read_options& options,
                                        absent_fields absent) {
    return detail::or_out_of_memory([&] {
        // On the heap: a game may read into a target because it is too large for the stack.
        const auto scratch = std::make_unique<std::optional<T>>();
        return detail::bin::unpack_document(detail::bin::root_of<T>, scratch.get(), bytes, options,
                                            {detail::table_of<T, detail::assign_operations>, std::addressof(target),
                                             absent == absent_fields::get_initialisers});
    });
}

template <class T>
result<void> binary_codec<T>::open_for_migration(std::string_view bytes, const read_options& options,
                                                 detail::text_reader use) {
    // A `.versioned()` type is migrated by the reader, wherever it stands.
    const std::span<const detail::bin::step_pair> steps = detail::bin::step_pairs_of<T>;
    return detail::bin::read_with_holes(bytes, steps.first(detail::has_own_mark<T> ? 0 : steps.size()), options, use);
}

}  // namespace keepsake
