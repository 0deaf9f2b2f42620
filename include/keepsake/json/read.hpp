#pragma once

/// `from_json` and `from_json_into`.

#include <memory>
#include <optional>

#include <keepsake/detail/identity/self_pointers.hpp>
#include <keepsake/detail/json/predict/values.hpp>
#include <keepsake/detail/load/root_holder.hpp>
#include <keepsake/detail/load/table.hpp>
#include <keepsake/json/calls.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/migration/run.hpp>
#endif

namespace keepsake {
namespace detail {

template <class T, class Model = root_model<T>>
inline constexpr root_reader root_reader_of{
    &renew_root<T>,    &discard_root<T>,    &predict_erased<Model>,   &table_holder<Model, read_operations>::table,
    hooks_of<Model>(), has_pointers<Model>, owned_deleter_of<Model>()};

}  // namespace detail

template <class T> const detail::root_reader& json_codec<T>::reader() { return detail::root_reader_of<T>; }

template <class T>
result<void> json_codec<T>::read(std::optional<T>& out, const detail::input& from, const read_options& options) {
    return detail::fill_root(out, [&](void* holder) {
        if constexpr (detail::has_pointers<detail::model_of<T>> || detail::features_of<detail::model_of<T>>.hooks) {
            detail::note_self_pointers<T>();
            return detail::read_fully(detail::root_reader_of<T>, holder, from, options, {});
        } else {
            return detail::read_document(detail::root_reader_of<T>, holder, from, options);
        }
    });
}

template <class T>
result<void> json_codec<T>::read_into(T& target, const detail::input& from, const read_options& options,
                                      absent_fields absent) {
    return detail::or_out_of_memory([&] {
        // On the heap: a game may read into a target because it is too large for the stack.
        const auto scratch = std::make_unique<detail::root_holder<T>>();
        return detail::read_fully(detail::root_reader_of<T>, scratch.get(), from, options,
                                  {detail::table_of<T, detail::assign_operations>, std::addressof(target),
                                   absent == absent_fields::get_initialisers});
    });
}

}  // namespace keepsake
