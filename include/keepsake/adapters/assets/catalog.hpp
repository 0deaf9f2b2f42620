#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/core/text.hpp>
#include <keepsake/detail/adapters/assets/shelf.hpp>

namespace keepsake {
namespace detail {

/// The hash and the equality of a table in which ids that differ by letter case lie together.
struct ignoring_case {
    using is_transparent = void;

    std::size_t operator()(std::string_view id) const noexcept {
        std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a
        for (const char c : id) hash = (hash ^ static_cast<unsigned char>(ascii_lower(c))) * 0x100000001B3U;
        return static_cast<std::size_t>(hash ^ (hash >> 32U));
    }
    bool operator()(std::string_view a, std::string_view b) const noexcept { return equal_ignoring_case(a, b); }
};

}  // namespace detail

/// Assets by string id, found by hashing in both directions. The empty id means no asset.
///
/// `Asset` is a pointer, a smart pointer, a handle or the asset itself. Assets keep their addresses, also when the
/// catalog is moved. It cannot be copied. Any number of threads may use one that is not being changed.
template <class Asset> class asset_catalog {
    using shelf = detail::asset_shelf<std::string, Asset>;
    using item = typename shelf::item;

public:
    using key_type = std::string_view;
    using asset_type = Asset;

    asset_catalog() = default;

    asset_catalog(std::initializer_list<std::pair<std::string_view, Asset>> entries) {
        for (const auto& [id, one] : entries) add(id, one);
    }

    /// False, and `validate` says why, for an id that is taken or empty, and for a null pointer.
    bool add(std::string_view id, Asset one) {
        if (!is_free(id)) return false;
        if (detail::asset_pointer<Asset> && detail::is_empty_holder(one)) {
            return refuse(errc::missing_asset, id, " was given a null asset");
        }
        ids_.emplace(id, &shelf_.add(std::string(id), std::move(one)));
        return true;
    }

    /// Makes `old_id` load as `id`, which is already there as an id or an alias. It is never written.
    bool alias(std::string_view old_id, std::string_view id) {
        const item* const target = exactly(id);
        if (target == nullptr) return refuse(errc::unknown_name, id, " was given an alias before it was added");
        if (!is_free(old_id)) return false;
        ids_.emplace(old_id, target);
        return true;
    }

    /// Aliases do not count.
    [[nodiscard]] std::size_t size() const noexcept { return shelf_.size(); }

    /// The asset with exactly this id or alias, or null.
    [[nodiscard]] const Asset* find(std::string_view id) const {
        const item* const found = exactly(id);
        return found != nullptr ? std::addressof(found->asset) : nullptr;
    }

    /// As a load does it: null for the empty id, a warning for an alias or where only the letter case differs and one
    /// asset fits, and `errc::unknown_name` for any other.
    [[nodiscard]] result<const Asset*> resolve(std::string_view id) const {
        if (id.empty()) return nullptr;
        if (const item* const found = exactly(id)) return taken_for(id, *found, errc::renamed);
        const auto [first, last] = ids_.equal_range(id);
        const std::string unknown = "the catalog has no asset with the id " + detail::in_quotes(id);
        if (first == last) return error{.code = errc::unknown_name, .detail = unknown};
        for (auto at = first; at != last; ++at) {
            if (at->second == first->second) continue;
            return error{.code = errc::unknown_name, .detail = unknown + ", and several in another letter case"};
        }
        return taken_for(id, *first->second, errc::case_mismatch);
    }

    /// The first id that was given this asset, the empty id for no asset, or nothing. It lasts as long as the catalog.
    template <detail::asset_holder<Asset> Held>
    [[nodiscard]] std::optional<std::string_view> key_of(const Held& held) const {
        if (const item* const found = shelf_.find(held)) return found->key;
        if (detail::is_empty_holder(held)) return "";
        return std::nullopt;
    }

    /// Succeeds if no `add` or `alias` failed.
    result<void> validate() const { return shelf_.status(); }

private:
    static result<const Asset*> taken_for(std::string_view id, const item& found, errc cause) {
        result<const Asset*> taken = std::addressof(found.asset);
        if (id != found.key)
            taken.warn({cause, detail::in_quotes(id) + " was taken for " + detail::in_quotes(found.key)});
        return taken;
    }

    [[nodiscard]] const item* exactly(std::string_view id) const {
        for (auto [at, end] = ids_.equal_range(id); at != end; ++at) {
            if (at->first == id) return at->second;
        }
        return nullptr;
    }

    bool is_free(std::string_view id) {
        if (id.empty()) return refuse(errc::invalid_value, id, " means no asset, so it cannot have one");
        return exactly(id) == nullptr || refuse(errc::duplicate_id, id, " was added twice");
    }

    bool refuse(errc code, std::string_view id, std::string_view what) {
        return shelf_.refuse(code, detail::concat({"the id ", detail::in_quotes(id), what}));
    }

    shelf shelf_;
    std::unordered_multimap<std::string, const item*, detail::ignoring_case, detail::ignoring_case> ids_;
};

}  // namespace keepsake
