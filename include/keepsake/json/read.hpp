#pragma once

/// `from_json` and `from_json_into`.

#include <memory>
#include <optional>
#include <string_view>

#include <keepsake/json/calls.hpp>
#include <keepsake/json/predict/values.hpp>
#include <keepsake/json/reader/document.hpp>
#include <keepsake/json/reader/values.hpp>

namespace keepsake {
namespace detail {

template <class T> void discard_root(void* holder) { static_cast<std::optional<T>*>(holder)->reset(); }

template <class T> void* renew_root(void* holder) {
    discard_root<T>(holder);
    return std::addressof(optional_traits<std::optional<T>>::fill(*static_cast<std::optional<T>*>(holder)));
}

template <class T>
inline constexpr root_reader root_reader_of{&renew_root<T>, &discard_root<T>, &predict_erased<model_of<T>>,
                                            &read_erased<model_of<T>>};

}  // namespace detail

template <class T>
result<void> json_codec<T>::read(std::optional<T>& out, std::string_view text, const read_options& options) {
    return detail::document_read(detail::root_reader_of<T>, &out, nullptr, options).run(text);
}

template <class T>
result<void> json_codec<T>::read_into(T& target, std::string_view text, const read_options& options) {
    // On the heap: a game may read into a target because it is too large for the stack.
    const auto scratch = std::make_unique<std::optional<T>>();
    return detail::document_read(detail::root_reader_of<T>, scratch.get(), std::addressof(target), options).run(text);
}

}  // namespace keepsake
