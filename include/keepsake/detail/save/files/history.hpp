#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/save/load_receipt.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

/// A load that gave the game less than the whole file, or has not ended.
struct short_load {
    std::string name;
    /// One name for a slot and its backup, or for all the autosaves.
    std::string group;
    /// 0 if the file was not read.
    std::uint64_t fingerprint = 0;
    const void* type = nullptr;
    /// The files that could have stood in for it, best first.
    std::vector<std::string> fallbacks{};
    load_receipt report{};
};

/// What one store has learnt that no file says. Files go by their fingerprint, so it follows them to any name.
/// A read of one slot and a background save to another may use it at once.
class file_history {
public:
    struct record {
        /// A restore has gone to it or away from it.
        bool restored = false;
        /// The game read its text and then restored the file before it, so it rejected this one.
        bool turned_down = false;
        /// Its last load failed.
        bool failed = false;
        /// Why some load did, unless that was an exception. A later success may have read only a part, so this stays.
        std::optional<error> why{};
    };

    /// A record, with the history locked for as long as this lasts.
    template <class Record> struct held {
        recursive_lock lock;
        Record* found;

        Record* operator->() const noexcept { return found; }
    };

    [[nodiscard]] held<record> of(std::uint64_t file) {
        recursive_lock lock(mutex_);
        record& found = records_[file];
        return {std::move(lock), &found};
    }

    [[nodiscard]] held<const record> find(std::uint64_t file) const noexcept {
        recursive_lock lock(mutex_);
        static const record none;
        const auto at = records_.find(file);
        return {std::move(lock), at != records_.end() ? &at->second : &none};
    }

    /// Clears a flag, and with the last of them the record.
    void clear(std::uint64_t file, bool record::* flag) noexcept {
        const recursive_lock lock(mutex_);
        const auto at = records_.find(file);
        if (at == records_.end()) return;
        record& past = at->second;
        past.*flag = false;
        if (!past.restored && !past.turned_down && !past.failed && !past.why) records_.erase(at);
    }

    [[nodiscard]] bool rules_out_any() const noexcept {
        const recursive_lock lock(mutex_);
        return std::ranges::any_of(records_, [](const auto& at) { return at.second.failed || at.second.restored; });
    }

    /// What is known of a file only to save time or room, so that old entries can be dropped.
    enum class fact : std::uint8_t {
        /// The body decodes within the store's limits.
        opens,
        /// Its text went to the game, which did not say how that went.
        handed_out,
        /// The type loaded the whole of it.
        taken,
        /// The type has a place for all that it holds, or what it lacks one for has been set aside.
        whole,
    };

    /// `type` is that of a `type_probe`. `detail` is the hash of the group for `taken`, and the edition for `whole`.
    void add(fact what, std::uint64_t file, const void* type = nullptr, std::uint64_t detail = 0) noexcept {
        const recursive_lock lock(mutex_);
        if (!knows(what, file, type, detail)) facts_[next_++ % facts_.size()] = {file, type, detail, what};
    }
    [[nodiscard]] bool knows(fact what, std::uint64_t file, const void* type = nullptr,
                             std::uint64_t detail = 0) const noexcept {
        const recursive_lock lock(mutex_);
        return file != 0 && std::ranges::any_of(facts_, [&](const known_fact& at) {
                   return at.file == file && at.what == what && at.type == type && at.detail == detail;
               });
    }

    /// Whether a type of this build's other than `type` has a place for all of the file, and no load has fallen short
    /// of it since.
    [[nodiscard]] bool fits_another_type(std::uint64_t file, const void* type) const noexcept {
        const recursive_lock lock(mutex_);
        return std::ranges::any_of(
            facts_, [&](const known_fact& at) { return at.file == file && at.what == fact::whole && at.type != type; });
    }
    void forget(fact what, std::uint64_t file) noexcept {
        const recursive_lock lock(mutex_);
        for (known_fact& at : facts_) at = at.file == file && at.what == what ? known_fact() : at;
    }

    /// Records that the game has loaded the whole of the file.
    void add_taken(const short_load& load) noexcept {
        add(fact::taken, load.fingerprint, load.type, fingerprint_of(load.group));
    }

    /// Records a load that fell short. Earlier whole loads of the slot by this type no longer count.
    void add_short(short_load load) {
        const recursive_lock lock(mutex_);
        std::erase_if(short_loads_, [&](const short_load& other) {
            const load_state state = other.report->state;
            if (state == load_state::taken) add_taken(other);
            return state == load_state::taken || (state == load.report->state && state != load_state::under_way &&
                                                  other.name == load.name && other.fingerprint == load.fingerprint);
        });
        const std::uint64_t group = fingerprint_of(load.group);
        for (known_fact& at : facts_) {
            if (at.what == fact::taken && at.type == load.type && at.detail == group) at = {};
        }
        short_loads_.push_back(std::move(load));
    }

    /// Returns the loads that `unread_files` has not yet taken over.
    [[nodiscard]] held<std::vector<short_load>> short_loads() noexcept {
        return {recursive_lock(mutex_), &short_loads_};
    }

    /// What the game has used a file with, for the calls that take no type.
    struct usage {
        /// Each slot may hold another type, and a menu may read one with a lesser type than the game does. So this has
        /// the widest range of versions, and the probe of the last call that proved its type, or else of the last.
        data_version version{};
        /// The game has saved the file with that type, or loaded the whole of it.
        bool is_proven = false;
    };

    /// Returns nothing if the game has not used the file yet.
    [[nodiscard]] std::optional<usage> usage_of(const std::string& name) const {
        const recursive_lock lock(mutex_);
        const auto at = usages_.find(name);
        return at != usages_.end() ? std::optional(at->second) : std::nullopt;
    }
    /// Returns the usage of the source or of the target, whichever says more about the type.
    [[nodiscard]] std::optional<usage> usage_of_copy(const std::string& source, const std::string& target) const {
        const auto says = [](const std::optional<usage>& one) {
            return std::tuple(one && one->is_proven, one && one->version.probe.type != nullptr, one.has_value());
        };
        return usage_of(says(usage_of(source)) > says(usage_of(target)) ? source : target);
    }
    void note_usage(const std::string& name, const data_version& known, bool proves_type = false) {
        const recursive_lock lock(mutex_);
        if (known.number == data_version().number) return;
        const auto at = usages_.find(name);
        usage& noted = at != usages_.end() ? at->second : usages_.emplace(name, usage{known}).first->second;
        if (known.number >= noted.version.number) noted.version.key = known.key;
        noted.version.number = (std::max)(noted.version.number, known.number);
        noted.version.oldest = (std::min)(noted.version.oldest, known.oldest);
        // Text that is saved with no type says nothing of the type that the file was loaded with.
        if (known.probe.type == nullptr && noted.version.probe.type != nullptr) return;
        if (known.probe.type != nullptr && noted.version.probe.type == nullptr) noted.is_proven = false;
        if (proves_type || !noted.is_proven) noted.version.probe = known.probe;
        noted.is_proven = noted.is_proven || proves_type;
    }

private:
    struct known_fact {
        std::uint64_t file = 0;
        const void* type = nullptr;
        std::uint64_t detail = 0;
        fact what{};
    };

    mutable recursive_mutex mutex_;
    std::map<std::uint64_t, record> records_;
    std::array<known_fact, 256> facts_{};
    std::size_t next_ = 0;
    std::vector<short_load> short_loads_;
    std::map<std::string, usage> usages_;
};

}  // namespace keepsake::detail
