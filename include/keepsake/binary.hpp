#pragma once

/// Structs to compact bytes and back, with all that JSON survives. docs/spec/binary.md has the format.

#include <memory>
#include <optional>
#include <string>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/generated.hpp>
#include <keepsake/detail/binary/pack.hpp>
#include <keepsake/detail/binary/pack_open.hpp>
#include <keepsake/detail/identity/self_pointers.hpp>
#include <keepsake/json.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/load.hpp>
#endif

namespace keepsake {
namespace detail {
/// How a store's and a scene's calls find out that this header is included.
template <class T> binary_codec<T> binary_codec_for(binary_probe<T>* probe);

template <class Root, class T>
inline constexpr subclass_binary binary_of_subclass<Root, binary_codec<T>>{
    &bin::pack_subclass<Root, T>, &bin::unpack_subclass<Root, T>, table_of<T, bin::unpack_operations>};
}  // namespace detail

template <class T> result<void> binary_codec<T>::write(std::string& out, const T& value, const write_options& options) {
    using Model = detail::model_of<T>;
    if constexpr (detail::features_of<Model>.open) {
        return detail::bin::pack_open_document(out, std::addressof(value), detail::bin::packer_of<Model>,
                                               *detail::table_of<T, detail::no_operations>,
                                               &detail::write_erased<Model>, options);
    } else {
        return detail::bin::pack_document(out, std::addressof(value), detail::bin::packer_of<Model>, options);
    }
}

template <class T> detail::bin::binary_code binary_codec<T>::code() {
    return {&detail::bin::packer_of<detail::model_of<T>>, &detail::bin::root_of<T>};
}

template <class T>
result<void> binary_codec<T>::read(std::optional<T>& out, const detail::input& from, const read_options& options) {
    detail::note_self_pointers<T>();
    return detail::fill_root(out, [&](void* holder) {
        return detail::bin::unpack_document(detail::bin::root_of<T>, holder, from, options, {});
    });
}

template <class T>
result<void> binary_codec<T>::read_into(T& target, const detail::input& from, const read_options& options,
                                        absent_fields absent) {
    return detail::or_out_of_memory([&] {
        // On the heap: a game may read into a target because it is too large for the stack.
        const auto scratch = std::make_unique<detail::root_holder<T>>();
        return detail::bin::unpack_document(detail::bin::root_of<T>, scratch.get(), from, options,
                                            {detail::table_of<T, detail::assign_operations>, std::addressof(target),
                                             absent == absent_fields::get_initialisers});
    });
}

}  // namespace keepsake
