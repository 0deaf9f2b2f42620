#pragma once

#include <type_traits>

namespace keepsake {
namespace detail {
struct pimpl_layout {};
}  // namespace detail

/// For a member whose content only one source file can see: `field<&Widget::impl_>.via(pimpl)`. It is saved as it would
/// be without this, by the code of its type's `pimpl_codec`.
inline constexpr detail::pimpl_layout pimpl{};

/// All the code for a member of type `T`, such as `std::unique_ptr<Widget::Impl>`. Put
/// `extern template struct keepsake::pimpl_codec<T>;` beside the description, after <keepsake/json.hpp>. Put the same
/// without `extern` in the file that sees the inside, after <keepsake/pimpl.hpp>.
/// A class that is only ever the root of a save can instead keep its whole description in that file, beside its
/// `json_codec`.
template <class T>
    requires std::is_object_v<T>
struct pimpl_codec;

}  // namespace keepsake
