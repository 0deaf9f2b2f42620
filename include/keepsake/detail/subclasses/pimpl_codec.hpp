#pragma once

#include <cstddef>
#include <type_traits>

#include <keepsake/detail/load/table.hpp>
#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/reflect/pimpl.hpp>

// What other files see of a pimpl member. <keepsake/pimpl.hpp> has the definitions.

namespace keepsake {

template <class T>
    requires std::is_object_v<T>
struct pimpl_codec {
    static const detail::facts_table facts;
    static const detail::read_table reads;
    static const detail::assign_table assigns;
    static const detail::schema::outline_table outline;

    static char* write(detail::writer& w, char* p, const T& member, std::size_t depth);
    static char* pack(detail::bin::packer& w, char* p, const T& member, std::size_t depth);
    static const char* predict(detail::predictor& c, const char* p, T& out);
    static const char* unpack(detail::bin::unpacker& c, const char* p, T& out, std::size_t depth);
    static bool run_hooks(detail::hook_run& run, T& member);
    static void unlink(T& member, bool were_set);
    static void delete_in(T& member, detail::deletion& run);
};

namespace detail {

// Each of these tables of such a member is the codec's, and so has the real shape and parts.

template <class T> struct table_holder<pimpl_model<T>, no_operations> {
    static constexpr const facts_table& table = pimpl_codec<T>::facts;
};
template <class T> struct table_holder<pimpl_model<T>, read_operations> {
    static constexpr const read_table& table = pimpl_codec<T>::reads;
};
template <class T> struct table_holder<pimpl_model<T>, assign_operations> {
    static constexpr const assign_table& table = pimpl_codec<T>::assigns;
};
template <class T> struct table_holder<pimpl_model<T>, schema::outline_operations> {
    static constexpr const schema::outline_table& table = pimpl_codec<T>::outline;
};

}  // namespace detail
}  // namespace keepsake
