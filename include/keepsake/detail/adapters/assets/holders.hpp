#pragma once

#include <concepts>
#include <memory>
#include <type_traits>

// Which types of member can hold an asset of a database, and how one is made.

namespace keepsake::detail {

/// A raw or a smart pointer.
template <class T>
concept asset_pointer = std::is_pointer_v<T> || requires(const T& pointer) {
    { pointer.get() } -> std::same_as<typename T::element_type*>;
};

template <asset_pointer T> constexpr auto* address_in(const T& pointer) {
    if constexpr (std::is_pointer_v<T>) {
        return pointer;
    } else {
        return pointer.get();
    }
}

/// Where a member that points at `asset` points: at its target if it is a pointer, else at the database's own copy.
template <class Asset> constexpr auto* address_of_asset(const Asset& asset) {
    if constexpr (asset_pointer<Asset>) {
        return detail::address_in(asset);
    } else {
        return std::addressof(asset);
    }
}

template <class Asset> using asset_address = decltype(detail::address_of_asset(std::declval<const Asset&>()));

template <class T, class Asset>
concept points_at_asset =
    asset_pointer<T> &&
    std::same_as<const std::remove_pointer_t<asset_address<T>>, const std::remove_pointer_t<asset_address<Asset>>>;

/// The asset's own type, a pointer that it converts to, or a raw pointer to what it is or points at.
template <class T, class Asset>
concept asset_holder =
    std::same_as<T, Asset> ||
    (points_at_asset<T, Asset> &&
     std::convertible_to<std::conditional_t<std::is_pointer_v<T>, asset_address<Asset>, const Asset&>, T>);

/// Whether this is what a member holds when it has no asset: null, or a default handle.
template <class T> constexpr bool is_empty_holder([[maybe_unused]] const T& held) {
    if constexpr (asset_pointer<T>) {
        return detail::address_in(held) == nullptr;
    } else if constexpr (std::default_initializable<T> && std::equality_comparable<T>) {
        return held == T();
    } else {
        return false;
    }
}

/// An asset or none, which becomes whichever holder it is assigned to.
template <class Asset> struct found_asset {
    const Asset* asset;

    template <asset_holder<Asset> T> operator T() const {
        if (asset == nullptr) return T();
        if constexpr (std::is_pointer_v<T>) {
            return detail::address_of_asset(*asset);
        } else {
            return *asset;
        }
    }
};

}  // namespace keepsake::detail
