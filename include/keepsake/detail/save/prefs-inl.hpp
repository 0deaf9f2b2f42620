#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/settings/carry_over.hpp>
#include <keepsake/detail/save/settings/three_way.hpp>
#include <keepsake/detail/save/typed/surplus.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save/prefs.hpp>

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

    /// Does what `set` does without allocating, so that two lists can change together or not at all.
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

/// A `set` or an `erase` that has yet to reach the file.
struct setting_change {
    /// Nothing for a key that was erased.
    std::optional<value> setting;
    /// What the file had when it was last read.
    std::optional<value> base{};
    /// Null if the setting takes the place of the file's, whatever that is.
    const facts_table* type = nullptr;
    /// Gives the text of a new object of a struct's type.
    result<std::string> (*blank)() = nullptr;

    /// What the file is to hold in place of `stored`.
    [[nodiscard]] result<value> applied_to(const value& stored, displaced_part& displaced) const {
        const result<std::string> none = std::string();
        const auto ours = to_json(*setting);
        if (ours && !has_parts(*ours, *type)) return *setting;
        const auto theirs = to_json(stored);
        const auto was = base ? to_json(*base) : none;
        const auto fresh = blank != nullptr ? blank() : none;
        for (const auto* const text : {&ours, &theirs, &was}) {
            if (!*text) return text->error();
        }
        if (lacks_memory(fresh)) return fresh.error();

        const std::string_view initial = fresh ? std::string_view(*fresh) : std::string_view();
        std::string merged = merge_changes({*was, *ours, *theirs, initial}, type, displaced);
        if (result<void> carried = carry_unknown_keys(merged, *theirs, *type, {}); !carried) return carried.error();
        if (!displaced && drops_data(*theirs, merged)) displaced.emplace();
        return from_json<value>(merged);
    }

private:
    /// Whether the merge loses data. An object of an older version counts as lost, as only its migration could tell.
    [[nodiscard]] bool drops_data(std::string_view old, std::string_view merged) const {
        if (old == merged || old[0] != merged[0] || (old[0] != '{' && old[0] != '[')) return false;
        surplus before;
        surplus after;
        add_surplus(before, old, *type);
        add_surplus(after, merged, *type);
        return !before.is_complete || after.values.size() < before.values.size();
    }
};

struct prefs_lists {
    using settings = setting_list<value>;
    using change_list = setting_list<setting_change>;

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

    /// The settings of a file with these changes, which then count from that file. One that displaces something keeps
    /// its old base, so that a save finds the same.
    [[nodiscard]] result<prefs_lists> on_top_of(const value::object& stored, displaced_part& displaced) const {
        prefs_lists next;
        for (const value::member& member : stored) next.values.set(member.key, member.value);
        for (const auto& [place, entry] : changes.in_order()) {
            setting_change change = entry.setting;
            const auto* const old = next.values.find(entry.key);
            std::optional<value> setting = change.setting;
            displaced_part part;
            if (old != nullptr && change.type != nullptr) {
                result<value> merged = change.applied_to(old->setting, part);
                if (!merged) return merged.error();
                setting = std::move(*merged);
            }
            if (part) {
                displaced = child_pointer("", entry.key) + *part;
            } else {
                change.setting = setting;
                change.base = old != nullptr ? std::optional(old->setting) : std::nullopt;
            }
            apply(next.values, entry.key, setting);
            next.changes.set(entry.key, std::move(change));
        }
        return next;
    }

    /// It is noted even if the setting is as it was, as the file may have another by now. An exception changes nothing.
    void note(std::string_view key, setting_change change) {
        const auto* const old = values.find(key);
        const std::string spelled(old != nullptr ? std::string_view(old->key) : key);
        if (const auto* const earlier = changes.find(spelled); earlier != nullptr && earlier->key == spelled) {
            change.base = earlier->setting.base;
            if (earlier->setting.type == nullptr) change.type = nullptr;
        } else if (old != nullptr) {
            change.base = old->setting;
        }
        auto noted = change_list::one(spelled, std::move(change));
        apply(values, spelled, noted.in_order().begin()->second.setting.setting);
        changes.erase(spelled);
        changes.take(std::move(noted));
    }

    settings values;
    change_list changes;
};

}  // namespace keepsake::detail

namespace keepsake {

#if !defined(KEEPSAKE_NO_OS)
KEEPSAKE_ONCE prefs::prefs(const std::filesystem::path& path) : file_(path, {}), lists_(std::in_place) {
    static_cast<void>(load());
}
#endif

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
        if (loaded && stored) {
            detail::displaced_part displaced;
            result<detail::prefs_lists> next = lists_->on_top_of(*stored, displaced);
            if (!next) return load_result<void>(next.status(), loaded.info());
            lists_->values = std::move(next->values);
            lists_->changes = std::move(next->changes);
        }
        status_ = std::move(status);
        return loaded;
    });
    if (detail::lacks_memory(outcome)) status_ = load_result<void>(detail::no_memory_t{});
    return outcome;
}

KEEPSAKE_ONCE result<void> prefs::save() {
    return lists_->changes.empty() ? std::exchange(unreported_, {}) : write(false);
}

KEEPSAKE_ONCE result<void> prefs::restore_backup() {
    return file_.restore([&]() -> result<void> { return load(); });
}

KEEPSAKE_ONCE void prefs::edit(detail::callback<result<void>()> work) {
    result<void> done = detail::or_out_of_memory(work);
    if (done) return;
    detail::ignoring_exceptions([&] { done.warn(unreported_.warnings()); });
    unreported_ = std::move(done);
}

KEEPSAKE_ONCE void prefs::note_warnings(std::string_view key, const std::vector<warning>& notes) {
    for (warning note : notes) {
        locate(note, key);
        // A game may set a key in every frame.
        const auto is_same = [&](const warning& old) { return old.code == note.code && old.path == note.path; };
        if (std::ranges::none_of(unreported_.warnings(), is_same)) unreported_.warn(std::move(note));
    }
}

KEEPSAKE_ONCE result<void> prefs::change(std::string_view key, std::optional<value> setting,
                                         const detail::facts_table* type, detail::blank_text blank) {
    lists_->note(key, {.setting = std::move(setting), .type = type, .blank = blank});
    return {};
}

KEEPSAKE_ONCE result<void> prefs::write(bool force) {
    std::optional<value::object> old;
    detail::prefs_lists::settings merged;
    const auto make_body = [&](detail::displaced_part& displaced) -> result<std::string> {
        if (old) {
            result<detail::prefs_lists> next = lists_->on_top_of(*old, displaced);
            if (!next) return next.error();
            merged = std::move(next->values);
        } else {
            merged = lists_->values;
        }
        value::object all;
        for (const auto& [place, one] : merged.in_order()) all[one.key] = one.setting;
        const bool is_as_stored = old ? all == *old : merged.empty();
        auto json = is_as_stored && !force ? result<std::string>(std::string()) : to_json(all, file_.writing());
        json.warn(unreported_.warnings());
        return json;
    };
    result<void> saved = detail::or_out_of_memory(
        [&] { return file_.update(force, detail::root_type_of<value::object>, detail::reader_of(old), make_body); });
    if (!saved) return saved;
    lists_->values = std::move(merged);
    lists_->changes = {};
    result<void> of_edits = std::exchange(unreported_, {});
    return of_edits ? std::move(saved) : std::move(of_edits);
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
