#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/detail/save/load_receipt.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

/// What one store has learnt that no file says. Files go by their fingerprint, so it follows them to any name.
/// A read of one slot and a background save to another may use it at once.
class file_history {
public:
    struct record {
        /// Its text was given to the game, which did not say how that went.
        bool handed_out = false;
        /// A restore has gone to it or away from it.
        bool restored = false;
        /// The game read it and then restored the file before it, so it had something against it.
        bool turned_down = false;
        /// Its last load failed.
        bool failed = false;
        std::optional<error> why{};
        /// An earlier one did. A later success does not undo that, as it may have read only a part.
        bool failed_before = false;
        /// Of its last load, if that went on after the call.
        load_receipt receipt{};
        /// The files that could have stood in for it in that load.
        std::vector<std::string> stand_ins{};
        /// A file that it stood in for, and that failed: the same value is likely to be in both.
        std::uint64_t like = 0;

        [[nodiscard]] bool is(load_state state) const noexcept { return receipt && *receipt == state; }
        [[nodiscard]] bool ever_failed() const noexcept { return failed || failed_before || is(load_state::refused); }
        /// It may hold what this build cannot load, so it is never dropped.
        [[nodiscard]] bool is_in_doubt() const noexcept {
            return ever_failed() || like != 0 || is(load_state::under_way);
        }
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
    void forget(std::uint64_t file) noexcept {
        const recursive_lock lock(mutex_);
        records_.erase(file);
    }

    /// Once the file has been saved over, going back to it is a new attempt.
    void end_restore(std::uint64_t file) noexcept {
        const recursive_lock lock(mutex_);
        if (const auto at = records_.find(file); at != records_.end()) at->second.restored = false;
    }

    [[nodiscard]] held<const record> find(std::uint64_t file) const noexcept {
        recursive_lock lock(mutex_);
        static const record none;
        const auto at = records_.find(file);
        return {std::move(lock), at != records_.end() ? &at->second : &none};
    }

    [[nodiscard]] bool rules_out_any() const noexcept {
        const recursive_lock lock(mutex_);
        return std::ranges::any_of(records_, [](const auto& at) { return at.second.failed || at.second.restored; });
    }

    [[nodiscard]] bool doubts_any() const noexcept {
        const recursive_lock lock(mutex_);
        return std::ranges::any_of(records_, [](const auto& at) { return at.second.is_in_doubt(); });
    }

    /// Puts the stand-ins of each failed load in doubt. They go by name, so this comes before any file changes.
    template <class FingerprintOf> void spread_doubts(FingerprintOf fingerprint_of_file) {
        const recursive_lock lock(mutex_);
        for (auto& [file, past] : records_) {
            if (past.is(load_state::under_way)) continue;
            for (; past.ever_failed() && !past.stand_ins.empty(); past.stand_ins.pop_back()) {
                if (const std::uint64_t other = fingerprint_of_file(past.stand_ins.back())) of(other)->like = file;
            }
        }
    }

    /// `file` has loaded, so the failure that it was suspected of is not common to all that stood in with it.
    void lift_doubts(std::uint64_t file) noexcept {
        const recursive_lock lock(mutex_);
        const std::uint64_t failed = find(file)->like;
        for (auto& [other, past] : records_) past.like = past.like == failed ? 0 : past.like;
    }

    /// Whether the body is known to decode within the store's limits. It only saves time, so old entries are dropped.
    [[nodiscard]] bool opens(std::uint64_t file) const noexcept {
        const recursive_lock lock(mutex_);
        return file != 0 && std::ranges::find(opened_, file) != opened_.end();
    }
    void add_opened(std::uint64_t file) noexcept {
        const recursive_lock lock(mutex_);
        if (!opens(file)) opened_[next_++ % opened_.size()] = file;
    }

    /// The versions that the game has used the file `name` with, for the calls that take none. Null if it has not.
    /// Each slot may hold another type, and a menu may read one with a lesser type than the game does.
    [[nodiscard]] const data_version* version_of(const std::string& name) const {
        const recursive_lock lock(mutex_);
        const auto at = versions_.find(name);
        return at != versions_.end() ? &at->second : nullptr;
    }
    void note_version(const std::string& name, const data_version& known) {
        const recursive_lock lock(mutex_);
        if (known.number == data_version().number) return;
        data_version& noted = versions_.try_emplace(name, known).first->second;
        if (known.number >= noted.number) noted.key = known.key;
        noted.number = (std::max)(noted.number, known.number);
        noted.oldest = (std::min)(noted.oldest, known.oldest);
    }

private:
    mutable recursive_mutex mutex_;
    std::map<std::uint64_t, record> records_;
    std::array<std::uint64_t, 128> opened_{};
    std::size_t next_ = 0;
    std::map<std::string, data_version> versions_;
};

}  // namespace keepsake::detail
