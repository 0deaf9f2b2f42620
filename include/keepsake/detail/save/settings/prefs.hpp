#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/text.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// Values by key, in the order they were added, and found in logarithmic time.
template <class T> class setting_list {
public:
    struct entry {
        std::string key;
        T setting;
    };

    [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
    [[nodiscard]] const std::map<std::size_t, entry>& in_order() const noexcept { return entries_; }

    /// The entry of this key, or else the first whose key differs only in ASCII letter case, or null.
    [[nodiscard]] const entry* find(std::string_view key) const {
        const auto [first, last] = index_.equal_range(key);
        const auto exact = find_exact(key);
        return first == last ? nullptr : &entries_.at((exact != index_.end() ? exact : first)->second);
    }

    /// A new key goes last. An exception changes nothing.
    void set(std::string key, T setting) { take(one(std::move(key), std::move(setting))); }

    /// A list of one entry, for `take`.
    static setting_list one(std::string key, T setting) {
        setting_list list;
        list.index_.emplace(key, 0);
        list.entries_.emplace(0, entry{std::move(key), std::move(setting)});
        return list;
    }

    /// As `set`, with memory that is already there, so that two lists can change together or not at all.
    void take(setting_list single) {
        auto added = single.entries_.extract(single.entries_.begin());
        if (const auto at = find_exact(added.mapped().key); at != index_.end()) {
            entries_.at(at->second) = std::move(added.mapped());
            return;
        }
        auto place = single.index_.extract(single.index_.begin());
        added.key() = place.mapped() = next_++;
        entries_.insert(std::move(added));
        index_.insert(std::move(place));
    }

    void erase(std::string_view key) {
        const auto at = find_exact(key);
        if (at == index_.end()) return;
        entries_.erase(at->second);
        index_.erase(at);
    }

private:
    struct ignoring_case {
        using is_transparent = void;
        bool operator()(std::string_view a, std::string_view b) const {
            return std::ranges::lexicographical_compare(a, b, {}, ascii_lower, ascii_lower);
        }
    };
    using index = std::multimap<std::string, std::size_t, ignoring_case>;

    [[nodiscard]] typename index::const_iterator find_exact(std::string_view key) const {
        const auto [first, last] = index_.equal_range(key);
        const auto at = std::find_if(first, last, [&](const auto& each) { return each.first == key; });
        return at != last ? at : index_.end();
    }

    std::map<std::size_t, entry> entries_;
    index index_;
    std::size_t next_ = 0;
};

struct prefs_lists {
    using settings = setting_list<value>;
    using change_list = setting_list<std::optional<value>>;

    /// An exception changes nothing.
    static void apply(settings& list, std::string_view key, const std::optional<value>& setting) {
        const auto* const old = list.find(key);
        std::string spelled(old != nullptr ? std::string_view(old->key) : key);
        if (setting) {
            list.set(std::move(spelled), *setting);
        } else {
            list.erase(spelled);
        }
    }

    [[nodiscard]] settings with_changes(value::object stored) const {
        settings all;
        for (value::member& member : stored) all.set(std::move(member.key), std::move(member.value));
        for (const auto& [place, change] : changes.in_order()) apply(all, change.key, change.setting);
        return all;
    }

    settings values;
    change_list changes;  // Nothing for a key that was erased.
};

}  // namespace keepsake::detail
