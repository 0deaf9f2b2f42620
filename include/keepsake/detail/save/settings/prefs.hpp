#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/save/prefs.hpp>

namespace keepsake {
namespace detail {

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

}  // namespace detail

KEEPSAKE_ONCE prefs::prefs(const std::filesystem::path& path) : file_(path, {}), lists_(std::in_place) {
    static_cast<void>(load());
}

KEEPSAKE_ONCE prefs::prefs(std::shared_ptr<storage> files, std::string name)
    : file_(std::move(files), std::move(name), {}), lists_(std::in_place) {
    static_cast<void>(load());
}

KEEPSAKE_ONCE std::string prefs::get(std::string_view key, const char* fallback) const {
    return get<std::string>(key, fallback);
}

KEEPSAKE_ONCE void prefs::set(std::string_view key, const char* text) {
    edit([&] {
        set(key, std::string(text));
        return result<void>();
    });
}

KEEPSAKE_ONCE void prefs::erase(std::string_view key) {
    edit([&] { return change(key, std::nullopt); });
}

KEEPSAKE_ONCE load_result<void> prefs::load(const load_options& how) {
    load_result<void> outcome = detail::or_out_of_memory([&] {
        std::optional<value::object> stored;
        load_result<void> loaded = file_.load(detail::root_type_of<value::object>, detail::reader_of(stored), how);
        load_result<void> status = loaded;
        if (loaded && stored) lists_->values = lists_->with_changes(std::move(*stored));
        status_ = std::move(status);
        return loaded;
    });
    if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
    return outcome;
}

KEEPSAKE_ONCE result<void> prefs::save() {
    return lists_->changes.empty() ? std::exchange(unwritable_, {}) : write(false);
}

KEEPSAKE_ONCE result<void> prefs::restore_backup() {
    result<void> restored = file_.restore();
    return restored ? result<void>(load()) : std::move(restored);
}

KEEPSAKE_ONCE void prefs::edit(detail::callback<result<void>()> work) {
    if (result<void> done = detail::or_out_of_memory(work); !done) unwritable_ = std::move(done);
}

KEEPSAKE_ONCE result<void> prefs::change(std::string_view key, const std::optional<value>& setting) {
    const auto* const old = lists_->values.find(key);
    if (old != nullptr ? setting == old->setting : !setting) return {};
    auto noted = detail::prefs_lists::change_list::one(std::string(key), setting);
    detail::prefs_lists::apply(lists_->values, key, setting);
    lists_->changes.erase(noted.in_order().begin()->second.key);
    lists_->changes.take(std::move(noted));
    return {};
}

KEEPSAKE_ONCE result<void> prefs::write(bool force) {
    std::optional<value::object> old;
    detail::prefs_lists::settings merged;
    result<void> saved = detail::or_out_of_memory([&] {
        return file_.update(force, detail::root_type_of<value::object>, detail::reader_of(old), [&] {
            merged = old ? lists_->with_changes(std::move(*old)) : lists_->values;
            value::object all;
            for (const auto& [place, one] : merged.in_order()) unchecked_members(all).push_back({one.key, one.setting});
            return to_json(all, file_.writing());
        });
    });
    if (!saved) return saved;
    lists_->values = std::move(merged);
    lists_->changes = {};
    return unwritable_ ? std::move(saved) : std::exchange(unwritable_, {});
}

KEEPSAKE_ONCE const value* prefs::find(std::string_view key) const {
    const auto* const found = lists_->values.find(key);
    return found != nullptr ? &found->setting : nullptr;
}

KEEPSAKE_ONCE void prefs::locate(diagnostic& note, std::string_view key) const {
    std::string path;
    detail::append_pointer_key(path, key);
    note.path.insert(0, path);
    note.file = file_.name();
}

}  // namespace keepsake
