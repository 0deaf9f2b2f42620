#pragma once

/// For the one source file that compiles a `pimpl_codec`.

#include <cstddef>
#include <memory>
#include <type_traits>

#include <keepsake/binary.hpp>
#include <keepsake/detail/subclasses/pimpl_codec.hpp>

namespace keepsake {
namespace detail {

/// Other files take the member for a pointer: they move it, and expect what it holds to stay.
template <class T> constexpr auto resolve_inside() {
    if constexpr (holds_identity<model_of<T>>() || copy_shares_owned<model_of<T>>() || is_pinned<model_of<T>>()) {
        static_assert(never<T>,
                      "keepsake: a pimpl member is moved whole, so it cannot have objects with identity or "
                      "before_delete, or .owning() "
                      "pointers, in its own bytes; hold them by unique_ptr");
        return model<shape::invalid, T>{};
    } else {
        return model_of<T>{};
    }
}
template <class T> using inside_of = decltype(resolve_inside<T>());

template <class T, class Operations> constexpr type_table<Operations> table_of_inside() {
    return make_table<inside_of<T>, Operations>(parts_of<inside_of<T>>());
}

}  // namespace detail

template <class T>
    requires std::is_object_v<T>
constinit const detail::facts_table pimpl_codec<T>::facts = detail::table_of_inside<T, detail::no_operations>();

template <class T>
    requires std::is_object_v<T>
constinit const detail::read_table pimpl_codec<T>::reads = detail::table_of_inside<T, detail::read_operations>();

template <class T>
    requires std::is_object_v<T>
constinit const detail::assign_table pimpl_codec<T>::assigns = detail::table_of_inside<T, detail::assign_operations>();

template <class T>
    requires std::is_object_v<T>
constinit const detail::schema::outline_table pimpl_codec<T>::outline =
    detail::table_of_inside<T, detail::schema::outline_operations>();

template <class T>
    requires std::is_object_v<T>
char* pimpl_codec<T>::write(detail::writer& w, char* p, const T& member, std::size_t depth) {
    return detail::write_value<detail::inside_of<T>>(w, p, member, depth);
}

template <class T>
    requires std::is_object_v<T>
char* pimpl_codec<T>::pack(detail::bin::packer& w, char* p, const T& member, std::size_t depth) {
    return detail::bin::pack<detail::inside_of<T>>(w, p, member, depth);
}

// The fast paths leave a member with early hooks to the reader, as its root could not tell that it has any.

template <class T>
    requires std::is_object_v<T>
const char* pimpl_codec<T>::predict(detail::predictor& c, const char* p, T& out) {
    using Model = detail::inside_of<T>;
    return detail::features_of<Model>.early_hooks ? nullptr : detail::predict_value<Model>(c, p, out);
}

template <class T>
    requires std::is_object_v<T>
const char* pimpl_codec<T>::unpack(detail::bin::unpacker& c, const char* p, T& out, std::size_t depth) {
    using Model = detail::inside_of<T>;
    return detail::features_of<Model>.early_hooks ? nullptr : detail::bin::unpack<Model>(c, p, out, depth);
}

template <class T>
    requires std::is_object_v<T>
bool pimpl_codec<T>::run_hooks(detail::hook_run& run, T& member) {
    return detail::run_hooks<detail::inside_of<T>>(run, std::addressof(member));
}

template <class T>
    requires std::is_object_v<T>
void pimpl_codec<T>::unlink(T& member, bool were_set) {
    detail::unlink<detail::inside_of<T>>(member, were_set);
}

template <class T>
    requires std::is_object_v<T>
void pimpl_codec<T>::delete_in(T& member, detail::deletion& run) {
    detail::delete_in<detail::inside_of<T>>(member, run);
}

}  // namespace keepsake
