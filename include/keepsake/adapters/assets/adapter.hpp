#pragma once

#include <concepts>
#include <type_traits>

#include <keepsake/core/context.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/adapters/assets/shelf.hpp>

namespace keepsake {
namespace detail {

template <class T>
concept asset_source = requires(const T& source, typename T::key_type key) {
    { source.resolve(key) } -> std::same_as<result<const typename T::asset_type*>>;
};

KEEPSAKE_COLD inline error no_asset_source() {
    return {.code = errc::missing_context,
            .detail =
                "the options' context lacks the database or catalog that asset_in<...> names; pass it, as an "
                "object of exactly that type, with {.context = {database}}"};
}

template <class Source, bool HasFallback> struct asset_adapter {
    using key = typename Source::key_type;
    using asset = typename Source::asset_type;

    key fallback_key{};

    /// An unknown name, number or id loads as the asset of `instead`, with a warning. That may be `None` or `""`.
    [[nodiscard]] constexpr asset_adapter<Source, true> fallback(key instead) const { return {instead}; }

    /// The reader asks for this where a removed enumerator's name leaves it nothing to give to `load`.
    [[nodiscard]] constexpr key stored_fallback() const
        requires HasFallback && std::is_enum_v<key>
    {
        return fallback_key;
    }

    template <asset_holder<asset> T> result<key> save(const T& held, const context& with) const {
        const Source* const source = with.find<Source>();
        if (source == nullptr) return no_asset_source();
        if (const auto found = source->key_of(held)) return *found;
        return error{.code = errc::missing_asset,
                     .detail = detail::is_empty_holder(held)
                                   ? "there is no asset here, and the enum has no None to save that as"
                                   : "this asset is not in the database or catalog, so it could not be loaded again"};
    }

    result<found_asset<asset>> load(key stored, const context& with) const {
        const Source* const source = with.find<Source>();
        if (source == nullptr) return no_asset_source();
        const result<const asset*> found = source->resolve(stored);
        if (found || !HasFallback) return holder_of(*source, found);

        const result<const asset*> instead = source->resolve(fallback_key);
        if (!instead) {
            return error{.code = errc::missing_asset,
                         .detail = found.error().detail + ", and no fallback: " + instead.error().detail};
        }
        result<found_asset<asset>> loaded = holder_of(*source, instead);
        loaded.warn({.code = errc::unknown_name, .detail = found.error().detail + "; the fallback was used"});
        return loaded;
    }

private:
    static result<found_asset<asset>> holder_of(const Source& source, const result<const asset*>& found) {
        if (!found) return found.error();
        if (*found == nullptr && default_handle_is_taken(source)) {
            return error{.code = errc::invalid_value,
                         .detail =
                             "the file has no asset here, but a default handle is a real asset; make "
                             "std::optional<Handle> the asset type and the member's"};
        }
        result<found_asset<asset>> loaded = found_asset<asset>{*found};
        if (!found.warnings().empty()) loaded.warn(found.warnings());
        return loaded;
    }

    static bool default_handle_is_taken([[maybe_unused]] const Source& source) {
        if constexpr (asset_handle<asset> && std::default_initializable<asset>) {
            const auto owner = source.key_of(asset());
            return owner && source.find(*owner) != nullptr;
        } else {
            return false;
        }
    }
};

}  // namespace detail

/// Saves a member that holds an asset as its key in a `Source`, and looks it up again on load:
/// `field<&Scene::music>.via(asset_in<MusicDatabase>)`. On a list, a map or an optional it applies to the elements.
///
/// `Source` is an `asset_database`, an `asset_catalog` or a class derived from one, and each call's context must have
/// it. The member is of the asset's type, a pointer that this converts to, or a raw pointer to the asset.
///
/// The context finds it by its exact type, so for two catalogs of one asset type, derive a struct for each.
///
/// A handle needs `==`, and either a `std::hash` or only integers with no padding. A default one means no asset. If it
/// is a real asset, as index 0 often is, a file that says "no asset" is an error; to allow that, use
/// `std::optional<Handle>` in the database and the member. An enum whose `None` has another name needs
/// `enumerator<E::Silence>.alias("None")`.
///
/// Saving an asset that the database lacks, or a null one where the enum has no `None`, is `errc::missing_asset`. A
/// context without the database is `errc::missing_context`.
template <detail::asset_source Source> inline constexpr detail::asset_adapter<Source, false> asset_in{};

}  // namespace keepsake
