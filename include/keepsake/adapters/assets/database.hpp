#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <keepsake/adapters/assets/table.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/adapters/assets/shelf.hpp>

namespace keepsake {

/// An asset for each enumerator, found in constant time in both directions. An enumerator called `None`, in any letter
/// case or by an alias, means no asset.
///
/// `Asset` is a pointer, a smart pointer, a handle or the asset itself. Assets keep their addresses, also when the
/// database is moved. It cannot be copied. Any number of threads may use one that is not being changed.
template <class E, class Asset>
    requires std::is_enum_v<E>
class asset_database {
    using keys = detail::enum_keys<E>;
    using shelf = detail::asset_shelf<E, Asset>;

public:
    using key_type = E;
    using asset_type = Asset;

    asset_database() = default;

    asset_database(std::initializer_list<std::pair<E, Asset>> entries) {
        for (const auto& [key, one] : entries) add(key, one);
    }

    explicit asset_database(const asset_table<E, Asset>& table) {
        for (std::size_t i = 0; i < keys::count; ++i) {
            if (const Asset* const one = table.find(keys::key_at(i))) {
                add(keys::key_at(i), *one);
            } else {
                omit(keys::key_at(i));
            }
        }
    }

    /// False, and `validate` says why, for a key that is taken, `None` or no enumerator, and for a null pointer.
    bool add(E key, Asset one) {
        const std::size_t index = keys::index_of(key);
        if (index == keys::absent) {
            return refuse(errc::unknown_name, key, " is no known enumerator; list it in the enum's enumeration(...)");
        }
        if (index == keys::no_asset) return refuse(errc::invalid_value, key, " means no asset, so it cannot have one");
        if (items_[index] != nullptr) return refuse(errc::duplicate_id, key, " was given two assets");
        if (detail::asset_pointer<Asset> && detail::is_empty_holder(one)) {
            return refuse(errc::missing_asset, key, " was given a null asset");
        }
        items_[index] = &shelf_.add(key, std::move(one));
        return true;
    }

    /// Tells `validate` that `key`, such as a final `Count`, has no asset on purpose.
    void omit(E key) {
        if (const std::size_t index = keys::index_of(key); index != keys::absent) omitted_[index] = true;
    }

    [[nodiscard]] std::size_t size() const noexcept { return shelf_.size(); }

    /// Null for `None`, and for a key with no entry.
    [[nodiscard]] const Asset* find(E key) const noexcept {
        const std::size_t index = keys::index_of(key);
        return index != keys::absent && items_[index] != nullptr ? std::addressof(items_[index]->asset) : nullptr;
    }

    /// As `find`, but a key with no entry is `errc::unknown_name`.
    [[nodiscard]] result<const Asset*> resolve(E key) const {
        const Asset* const found = find(key);
        if (found != nullptr || (keys::no_asset != keys::absent && keys::index_of(key) == keys::no_asset)) return found;
        return error{.code = errc::unknown_name, .detail = "the database has no asset for " + keys::spell(key)};
    }

    /// The first key that was given this asset, `None` for no asset, or nothing.
    template <detail::asset_holder<Asset> Held> [[nodiscard]] std::optional<E> key_of(const Held& held) const {
        if (const auto* const item = shelf_.find(held)) return item->key;
        if (keys::no_asset != keys::absent && detail::is_empty_holder(held)) return keys::key_at(keys::no_asset);
        return std::nullopt;
    }

    /// Succeeds if no `add` failed, every enumerator has an entry, and no enumerator can have been missed.
    result<void> validate() const {
        if (!shelf_.status()) return shelf_.status();
        std::string lacking;
        for (std::size_t i = 0; i < keys::count; ++i) {
            if (items_[i] != nullptr || omitted_[i] || i == keys::no_asset) continue;
            lacking += detail::concat({lacking.empty() ? "" : ", ", keys::spell(keys::key_at(i))});
        }
        if (!lacking.empty()) {
            return error{.code = errc::missing_asset, .detail = "the database has no asset for " + lacking};
        }
        constexpr const detail::enum_table& table = detail::enum_table_of<E>;
        if (table.complete) return {};
        const char* const fix = "give the enum a one-byte type, or describe it with enumeration(...).range(low, high)";
        return error{.code = errc::missing_asset,
                     .detail = detail::concat({"an enumerator outside ", std::to_string(table.settings.low), " to ",
                                               std::to_string(table.settings.high), " may have been missed; ", fix})};
    }

private:
    bool refuse(errc code, E key, const char* what) { return shelf_.refuse(code, keys::spell(key) + what); }

    shelf shelf_;
    std::array<const typename shelf::item*, keys::count> items_{};
    std::array<bool, keys::count> omitted_{};
};

}  // namespace keepsake
