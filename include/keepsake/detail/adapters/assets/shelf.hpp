#pragma once

#include <concepts>
#include <cstddef>
#include <deque>
#include <functional>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/adapters/assets/holders.hpp>

namespace keepsake::detail {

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
