#pragma once

#include <concepts>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include <keepsake/core/result.hpp>

namespace keepsake::detail {

// Which types of member can hold an asset of a database, and how one is made.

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

template <class T>
concept has_std_hash = requires(const T& handle) { std::hash<T>{}(handle); };

/// An asset that can be found again by its value.
template <class T>
concept asset_handle = !asset_pointer<T> && std::equality_comparable<T> &&
                       (has_std_hash<T> || std::has_unique_object_representations_v<T>);

/// The assets of a database or a catalog, each with its key, and the way back from an asset to its key.
template <class Key, class Asset> class asset_shelf {
public:
    struct item {
        Key key;
        Asset asset;
    };

    asset_shelf() = default;
    // Members point into it.
    asset_shelf(const asset_shelf&) = delete;
    asset_shelf& operator=(const asset_shelf&) = delete;
    asset_shelf(asset_shelf&&) noexcept = default;
    asset_shelf& operator=(asset_shelf&&) noexcept = default;
    ~asset_shelf() = default;

    [[nodiscard]] std::size_t size() const noexcept { return items_.size(); }

    /// The item never moves.
    const item& add(Key key, Asset asset) {
        items_.push_back({std::move(key), std::move(asset)});
        const item& added = items_.back();
        by_address_.try_emplace(detail::address_of_asset(added.asset), &added);
        if constexpr (asset_handle<Asset>) {
            if (find_by_hash(added.asset) == nullptr) by_hash_.emplace(hash_of(added.asset), &added);
            if (default_handle_ == nullptr && detail::is_empty_holder(added.asset)) default_handle_ = &added;
        }
        return added;
    }

    /// The first item with this asset, or null.
    template <asset_holder<Asset> T> [[nodiscard]] const item* find([[maybe_unused]] const T& held) const {
        if constexpr (asset_pointer<T>) {
            const auto at = by_address_.find(detail::address_in(held));
            return at != by_address_.end() ? at->second : nullptr;
        } else if constexpr (asset_handle<T>) {
            if (detail::is_empty_holder(held)) return default_handle_;
            const item* const found = find_by_hash(held);
            if (found != nullptr || has_std_hash<T>) return found;
            // Handles that are equal may differ in their bytes.
            for (const item& one : items_) {
                if (one.asset == held) return &one;
            }
            return nullptr;
        } else {
            static_assert(never<T>,
                          "keepsake: an asset that is held by value needs operator== and a std::hash; or hold a "
                          "pointer to const instead");
            return nullptr;
        }
    }

    /// Keeps the first mistake made in filling the shelf, for `validate`. Always false.
    KEEPSAKE_COLD bool refuse(errc code, std::string_view detail) {
        if (status_) status_ = error{.code = code, .detail = std::string(detail)};
        return false;
    }

    [[nodiscard]] const result<void>& status() const noexcept { return status_; }

private:
    static std::size_t hash_of(const Asset& handle) {
        if constexpr (has_std_hash<Asset>) {
            return std::hash<Asset>{}(handle);
        } else {
            return std::hash<std::string_view>{}(
                {reinterpret_cast<const char*>(std::addressof(handle)), sizeof handle});
        }
    }

    [[nodiscard]] const item* find_by_hash(const Asset& handle) const {
        for (auto [at, end] = by_hash_.equal_range(hash_of(handle)); at != end; ++at) {
            if (at->second->asset == handle) return at->second;
        }
        return nullptr;
    }

    std::deque<item> items_;
    std::unordered_map<const void*, const item*> by_address_;
    std::unordered_multimap<std::size_t, const item*> by_hash_;
    const item* default_handle_ = nullptr;
    result<void> status_;
};

}  // namespace keepsake::detail
