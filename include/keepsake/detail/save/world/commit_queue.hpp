#pragma once

// The background commits of a world, from the call to the report, and those that have failed.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/load/callback.hpp>
#include <keepsake/detail/save/store/save_queue.hpp>
#include <keepsake/detail/save/world/staged_parts.hpp>

namespace keepsake::detail::world {

/// A commit builds on those before it. So until the game has been told that one failed, reads still see it, and each
/// later commit takes it along. Once the game has been told, a commit that has some of its parts but not all is
/// refused.
class commit_queue {
public:
    using writer = std::function<result<void>(const change_list&)>;

    commit_queue(bool threaded, writer write)
        : write_(std::move(write)), queue_(threaded, 2 * staged_parts::most_in_memory) {}

    /// Stores `change`, if there is one, along with all that is not stored yet.
    result<void> commit(const std::shared_ptr<staged_parts>& change) {
        queue_.wait();
        const result<bool> covers = change != nullptr ? covers_failed(*change) : false;
        if (!covers) return covers.error();
        mutex_lock lock(turn_);
        change_list changes = changes_before(unstored_.end());
        lock.unlock();
        if (change != nullptr) changes.push_back(change);
        result<void> status = changes.empty() ? result<void>() : write_(changes);
        lock.lock();
        if (status) note_stored(unstored_.end());
        if (status && *covers) failed_.clear();
        return status;
    }

    void commit_in_background(const std::shared_ptr<staged_parts>& change) {
        const result<bool> covers = covers_failed(*change);
        if (covers) push(change);
        const mutex_lock lock(turn_);
        if (covers && *covers) failed_.clear();
        if (covers) return;
        std::list<queued_commit> event{{nullptr, covers.status()}};
        failed_.push_back({change, {}, progress::failed});
        drop_superseded(failed_, std::prev(failed_.end()));
        ended_.splice(ended_.end(), event);
    }

    /// `last` is an empty change, which has the options and gets the event.
    bool retry(const std::shared_ptr<staged_parts>& last) {
        {
            const mutex_lock lock(turn_);
            if (failed_.empty()) return false;
            // Nothing that was committed since has a key of theirs, so they may come after it.
            std::list<queued_commit> own{{last}};
            for (queued_commit& one : failed_) one.has_event = false;
            unstored_.splice(unstored_.end(), failed_);
            unstored_.splice(unstored_.end(), own);
        }
        add_job(0);
        return true;
    }

    void discard_failed() {
        const mutex_lock lock(turn_);
        failed_.clear();
    }

    std::vector<commit_event> collect(bool all) {
        static_cast<void>(queue_.collect(all));
        const bool is_idle = queue_.pending() == 0;
        const mutex_lock lock(turn_);
        // Those that wait behind a failure fail with it, or a game that commits in each frame would never hear of it.
        const auto is_new_failure = [](const queued_commit& one) {
            return one.state == progress::failed && one.has_event;
        };
        const auto failure = std::ranges::find_if(unstored_, is_new_failure);
        for (auto one = is_idle ? unstored_.begin() : failure; one != unstored_.end(); ++one) {
            if (one->state != progress::waiting) continue;
            if (failure != unstored_.end()) one->status = failure->status;
            one->state = progress::failed;
        }
        const bool have_failed =
            std::ranges::all_of(unstored_, [](const queued_commit& one) { return one.state == progress::failed; });

        std::vector<commit_event> events;
        events.reserve(ended_.size() + (have_failed ? unstored_.size() : 0));
        const auto report = [&](queued_commit& one) {
            if (one.has_event) events.push_back({std::move(one.status)});
        };
        std::ranges::for_each(ended_, report);
        ended_.clear();
        if (!have_failed || unstored_.empty()) {
            told_ = {};
            return events;
        }
        std::ranges::for_each(unstored_, report);
        failed_.splice(failed_.end(), unstored_);
        told_ = this_thread();
        return events;
    }

    std::size_t pending() {
        const mutex_lock lock(turn_);
        const auto is_pending = [](const queued_commit& one) { return one.state != progress::failed; };
        return static_cast<std::size_t>(std::ranges::count_if(unstored_, is_pending));
    }

    /// Calls `visit` with the changes that a read sees, the earliest first. Nothing changes them meanwhile.
    result<void> look(callback<result<void>(const change_list&)> visit) {
        const mutex_lock lock(turn_);
        change_list changes;
        // A thread that streams must not take a part for gone just before the game tries its commit again.
        if (told_ != thread_id() && told_ != this_thread()) {
            for (const queued_commit& one : failed_) changes.push_back(one.change);
        }
        for (const queued_commit& one : unstored_) changes.push_back(one.change);
        changes.erase(std::ranges::find_if_not(changes, &staged_parts::is_complete), changes.end());
        return visit(changes);
    }

    void wait_at_exit() { queue_.wait_at_exit(); }

    /// Failures that the game never heard of get a last try.
    void finish() noexcept {
        ignoring_exceptions([&] { return commit(nullptr); });
        const mutex_lock lock(turn_);
        unstored_.clear();
        failed_.clear();
    }

private:
    enum class progress : std::uint8_t { waiting, running, failed };

    struct queued_commit {
        std::shared_ptr<staged_parts> change;
        /// Its first value stands only if there was no memory to queue the work.
        result<void> status{no_memory_t{}};
        progress state = progress::waiting;
        bool has_event = true;
    };
    using place = std::list<queued_commit>::iterator;

#if defined(KEEPSAKE_NO_THREADS)
    using thread_id = int;
    static thread_id this_thread() { return 1; }
#else
    using thread_id = std::thread::id;
    static thread_id this_thread() { return std::this_thread::get_id(); }
#endif

    /// Whether a change has every part of the failed commits. If it has only some, that is an error.
    result<bool> covers_failed(const staged_parts& change) const {
        std::optional<std::string> shared;
        std::optional<std::string> lacking;
        const auto compare = [&](const std::string& key) {
            staged_part own;
            const result<bool> is_there = change.find(key, own, false);
            if (is_there) (*is_there ? shared : lacking) = key;
            return is_there.status();
        };
        for (const queued_commit& one : failed_) {
            result<void> compared =
                one.change->each({}, false, [&](const staged_part& part) { return compare(part.key); });
            for (const auto& [key, why] : one.change->failed_puts()) compared = compared ? compare(key) : compared;
            if (!compared) return compared.error();
        }
        if (!shared || !lacking) return !lacking;
        return make_diagnostic(errc::invalid_state,
                               concat({"an earlier commit of ", in_quotes(*shared), " and ", in_quotes(*lacking),
                                       " failed, and this one has only the first; call retry(), or discard_failed()"}));
    }

    void push(const std::shared_ptr<staged_parts>& change) {
        const std::size_t bytes = change->size();
        {
            const mutex_lock lock(turn_);
            unstored_.push_back({change});
        }
        add_job(bytes);
    }

    void add_job(std::size_t bytes) {
        queue_.push({}, bytes, [&] { return [this](std::string& /*slot*/) { return try_next(), result<void>(); }; });
    }

    void try_next() {
        mutex_lock lock(turn_);
        const auto own = std::ranges::find(unstored_, progress::waiting, &queued_commit::state);
        if (own == unstored_.end()) return;
        own->state = progress::running;
        result<void> status = or_exception([&] {
            const change_list changes = changes_before(std::next(own));
            lock.unlock();
            const unless_finished afterwards([&] { lock.lock(); });
            return write_(changes);
        });
        if (status) note_stored(std::next(own));
        own->state = progress::failed;
        own->status = std::move(status);
        if (!own->status) drop_superseded(unstored_, own);
    }

    change_list changes_before(place end) {
        change_list changes;
        for (auto one = unstored_.begin(); one != end; ++one) changes.push_back(one->change);
        return changes;
    }

    void note_stored(place end) noexcept {
        for (auto one = unstored_.begin(); one != end; ++one) *one = {nullptr, {}, one->state, one->has_event};
        ended_.splice(ended_.end(), unstored_, unstored_.begin(), end);
    }

    /// So the failed commits hold each key once, however many of them there are.
    static void drop_superseded(std::list<queued_commit>& commits, place last) noexcept {
        for (auto one = commits.begin(); one != last;) {
            one->change->drop_keys_of(*last->change);
            one = !one->has_event && one->change->is_empty() ? commits.erase(one) : std::next(one);
        }
    }

    writer write_;
    mutex turn_;
    /// These wait for their events to be collected.
    std::list<queued_commit> ended_;
    std::list<queued_commit> unstored_;
    /// The game has been told of these. Only the thread that makes the commits changes the list.
    std::list<queued_commit> failed_;
    /// The thread whose last `collect` reported a failure.
    thread_id told_{};
    save_queue queue_;
};

}  // namespace keepsake::detail::world
