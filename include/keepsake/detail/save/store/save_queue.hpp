#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#if !defined(KEEPSAKE_NO_THREADS)
#include <chrono>
#include <condition_variable>
#include <thread>
#endif
#if !defined(KEEPSAKE_NO_OS) && !defined(_WIN32)
#include <unistd.h>
#endif

#include <keepsake/core/text.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/storage/indexed_db.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail::web {

// What background saves need under Emscripten. On every other system a save that is written has ended.

#if defined(__EMSCRIPTEN__)

/// Follows a save from the page's memory into the browser's storage.
class receipt {
public:
    receipt() = default;

    /// `saved` is the result of a `change` that has just been made.
    explicit receipt(const result<void>& saved) noexcept {
        if (const warning* const doubt = unstored_warning_in(saved)) change_ = report_on(doubt->file.c_str()).made;
    }

    [[nodiscard]] bool is_waiting(const result<void>& saved) const noexcept {
        return change_ != 0 && report_on(unstored_warning_in(saved)->file.c_str()).tried < change_;
    }

    /// Puts the browser's answer, if it has come, in place of the warning.
    void settle(result<void>& saved) {
        if (change_ == 0 || is_waiting(saved)) return;
        const warning* const doubt = unstored_warning_in(saved);
        const report found = report_on(doubt->file.c_str());
        result<void> outcome = found.stored < change_ ? failure_in(doubt->file, found) : result<void>();
        for (const warning& note : saved.warnings()) {
            if (&note != doubt) outcome.warn(note);
        }
        saved = std::move(outcome);
        change_ = 0;
    }

private:
    static const warning* unstored_warning_in(const result<void>& saved) noexcept {
        for (const warning& note : saved.warnings()) {
            if (note.code == errc::not_stored) return &note;
        }
        return nullptr;
    }

    /// 0 if there is nothing to wait for.
    std::int32_t change_ = 0;
};

#else

struct receipt {
    receipt() = default;
    explicit receipt(const result<void>& /*saved*/) noexcept {}
    [[nodiscard]] bool is_waiting(const result<void>& /*saved*/) const noexcept { return false; }
    void settle(result<void>& /*saved*/) {}
};

inline bool can_start_thread() { return true; }

#endif

}  // namespace keepsake::detail::web

namespace keepsake::detail {

/// Once it is set, and for as long as it lives, its work is done when the program exits. `std::exit` destroys no local
/// and nothing on the heap, so a store cannot count on its destructor to end its saves.
class exit_work {
public:
    exit_work() = default;
    exit_work(const exit_work&) = delete;
    exit_work& operator=(const exit_work&) = delete;
    ~exit_work() {
        if (list_ == nullptr) return;
        const mutex_lock lock(list_->guard);
        list_->work.erase(place_);
    }

    /// Only the first call counts. False if the program is exiting already, so that the work will not be done.
    [[nodiscard]] bool set(std::function<void()> work) {
        waiting& all = list_ != nullptr ? *list_ : this_library();
        const mutex_lock lock(all.guard);
        if (list_ == nullptr) place_ = all.work.insert(all.work.end(), {std::move(work), process()});
        list_ = &all;
        return !all.is_done;
    }

private:
    struct item {
        std::function<void()> run;
        /// A forked child has a copy of its parent's stores, but neither their threads nor their duty.
        long process;
    };
    struct waiting {
        mutex guard;
        std::list<item> work;
        bool is_done = false;
    };

    /// It is never destroyed, as a store may outlive any static object.
    static waiting& this_library() {
        static waiting* const all = [] {
            auto* const made = new waiting;
            made->is_done = std::atexit(&run_all) != 0;
            return made;
        }();
        return *all;
    }

    static void run_all() {
        waiting& all = this_library();
        const mutex_lock lock(all.guard);
        all.is_done = true;
        for (const item& one : all.work) {
            if (one.process == process()) one.run();
        }
    }

    static long process() noexcept {
#if !defined(KEEPSAKE_NO_OS) && !defined(_WIN32)
        return ::getpid();
#else
        return 0;
#endif
    }

    waiting* list_ = nullptr;
    std::list<item>::iterator place_;
};

/// Runs saves one at a time and in order, each of them once, and keeps an event of each for its owner to collect.
/// Without a thread, they run when the owner collects or waits. Nothing here throws.
class save_queue {
public:
    /// It may change the name of the slot.
    using job = std::function<result<void>(std::string& slot)>;

    /// This limits the saves that wait behind the first. More would only pile up in memory, so `push` waits instead.
    static constexpr std::size_t max_waiting_bytes = std::size_t{64} << 20U;
    /// What a save is taken to hold besides its data, so that empty ones are bounded too.
    static constexpr std::size_t bytes_per_task = 1024;

    explicit save_queue([[maybe_unused]] bool threaded, std::size_t room = max_waiting_bytes) : room_(room) {
#if !defined(KEEPSAKE_NO_THREADS)
        threaded_ = threaded;
#endif
    }
    save_queue(const save_queue&) = delete;
    save_queue& operator=(const save_queue&) = delete;

    ~save_queue() {
        at_exit_.reset();
        wait();
#if !defined(KEEPSAKE_NO_THREADS)
        if (!worker_.joinable()) return;
        {
            const mutex_lock lock(mutex_);
            stopping_ = true;
        }
        changed_.notify_all();
        worker_.join();
#endif
    }

    /// Queues what `make_job()` returns, which holds `bytes`. If there is no memory for that, the event says so.
    template <class Make> void push(const std::string& slot, std::size_t bytes, Make make_job) {
        wait_until([&] { return tasks_.empty() || bytes_ - tasks_.front().bytes < room_; });
        std::string name;
        const bool queued = ignoring_exceptions([&] {
            name = slot;
            std::list<task> one;
            one.push_back({name, name, bytes + bytes_per_task, make_job()});
            const mutex_lock lock(mutex_);
            make_room(1);
            bytes_ += one.front().bytes;
            tasks_.splice(tasks_.end(), one);
        });
        if (queued) {
            start();
            bool is_covered = false;
            ignoring_exceptions([&] { is_covered = at_exit_->set([this] { wait_at_exit(); }); });
            if (!is_covered) wait();
            return;
        }
        wait();
        const mutex_lock lock(mutex_);
        if (!ignoring_exceptions([&] { make_room(1); })) {
            ++unreported_;
            return;
        }
        add_event({std::move(name), result<void>(no_memory_t{})});
    }

    /// Returns once every save has ended.
    void wait() {
        wait_until([&] { return tasks_.empty(); });
    }

    /// Waits for every save, from any thread. It gives up where the saves cannot end: when one of them has itself
    /// called `exit`, or Windows has already killed the thread of a DLL.
    void wait_at_exit() {
        mutex_lock lock(mutex_);
#if !defined(KEEPSAKE_NO_THREADS)
        while (worker_.joinable() && !tasks_.empty()) {
            if (worker_.get_id() == std::this_thread::get_id()) return;
            const auto has_moved_on = [&, before = ended_] { return ended_ != before; };
            if (!changed_.wait_for(lock, std::chrono::minutes(2), has_moved_on)) return;
        }
#endif
        while (!tasks_.empty() && begun_ == ended_) run_first(lock);
    }

    /// Returns once every save that may change what a read of `slot` finds has ended.
    void wait_for(std::string_view slot) {
        const auto matters = [&](const task& save) { return may_share_files(save.target, slot); };
        wait_until([&] { return std::none_of(tasks_.rbegin(), tasks_.rend(), matters); });
    }

    /// With no memory to hand them over, the events stay for the next call. So do those from the first that a browser
    /// is still storing, unless `all` are wanted.
    std::vector<save_event> collect(bool all = false) {
        if (all || !threaded_) wait();
        const mutex_lock lock(mutex_);
        std::vector<save_event> ended;
        ignoring_exceptions([&] {
            make_room(0);
            std::size_t count = 0;
            for (; count < events_.size() && (all || !is_waiting(count)); ++count) {
                receipts_[count].settle(events_[count].status);
            }
            if (count == 0) return;
            // The events leave in their own vector, so handing over the last of them takes no memory.
            const auto going = static_cast<std::ptrdiff_t>(count);
            ended.reserve(events_.size() - count + tasks_.size());
            std::move(events_.begin() + going, events_.end(), std::back_inserter(ended));
            events_.resize(count);
            ended.swap(events_);
            receipts_.erase(receipts_.begin(), receipts_.begin() + going);
        });
        return ended;
    }

    /// The largest buffer that a save is done with, or an empty one. Fresh pages cost more than the copy into them.
    std::string take_buffer() {
        const mutex_lock lock(mutex_);
        return std::exchange(spare_, {});
    }

    void give_back(std::string buffer) {
        const mutex_lock lock(mutex_);
        if (buffer.capacity() > spare_.capacity() && buffer.capacity() <= max_waiting_bytes) spare_.swap(buffer);
    }

    /// Saves that are not finished.
    std::size_t pending() {
        const mutex_lock lock(mutex_);
        std::size_t count = tasks_.size();
        for (std::size_t event = 0; event < events_.size(); ++event) count += is_waiting(event) ? 1U : 0U;
        return count;
    }

private:
    struct task {
        /// The slot as it was given, and as the job names it. Only the job may look at the second while it runs.
        std::string target;
        std::string slot;
        std::size_t bytes;
        job run;
    };

    /// The autosaves count as one slot, whose name is empty. A plain store's files may not tell letter case apart.
    static bool may_share_files(std::string_view first, std::string_view second) {
        const auto group = [](std::string_view slot) {
            return equal_ignoring_case(slot.substr(0, 9), "autosave-") ? std::string_view() : slot;
        };
        return equal_ignoring_case(group(first), group(second));
    }

    /// `done` is asked under the lock, and is true of an empty queue.
    template <class Done> void wait_until(Done done) {
        mutex_lock lock(mutex_);
#if !defined(KEEPSAKE_NO_THREADS)
        if (worker_.joinable()) return changed_.wait(lock, done);
#endif
        while (!done()) run_first(lock);
    }

    /// Every task has room for its event before it runs, so none that has run goes unreported.
    void make_room(std::size_t more) {
        const std::size_t needed = events_.size() + unreported_ + tasks_.size() + more;
        if (needed > events_.capacity()) events_.reserve(2 * needed);
        if (needed > receipts_.capacity()) receipts_.reserve(2 * needed);
        for (; unreported_ > 0; --unreported_) add_event({{}, result<void>(no_memory_t{})});
    }

    void add_event(save_event event, web::receipt receipt = {}) {
        events_.push_back(std::move(event));
        receipts_.push_back(receipt);
    }

    [[nodiscard]] bool is_waiting(std::size_t event) const {
        return receipts_[event].is_waiting(events_[event].status);
    }

    /// Runs the first task. It stays in the queue until it is done, so that an empty queue means an idle worker.
    void run_first(mutex_lock& lock) {
        task& first = tasks_.front();
        ++begun_;
        lock.unlock();
        result<void> status = or_exception([&] { return first.run(first.slot); });
        first.run = nullptr;
        const web::receipt receipt(status);
        lock.lock();
        add_event({std::move(first.slot), std::move(status)}, receipt);
        bytes_ -= first.bytes;
        tasks_.pop_front();
        ++ended_;
    }

#if defined(KEEPSAKE_NO_THREADS)
    void start() {}
#else
    /// If no thread can be started, the save is written now, and the next one tries again.
    void start() {
        if (!threaded_) return;
        if (!worker_.joinable() && web::can_start_thread()) {
            ignoring_exceptions([&] { worker_ = std::thread([this] { work(); }); });
        }
        if (!worker_.joinable()) wait();
        changed_.notify_all();
    }

    void work() {
        mutex_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
            if (tasks_.empty()) return;
            run_first(lock);
            changed_.notify_all();
        }
    }

    std::condition_variable changed_;
    std::thread worker_;
    bool stopping_ = false;
#endif
    std::size_t room_;
    mutex mutex_;
    std::list<task> tasks_;
    std::size_t begun_ = 0;
    std::size_t ended_ = 0;
    std::size_t bytes_ = 0;
    std::string spare_;
    std::vector<save_event> events_;
    /// Each event has the receipt of the same index.
    std::vector<web::receipt> receipts_;
    /// Saves for which there was not even the memory for an event.
    std::size_t unreported_ = 0;
    bool threaded_ = false;
    std::optional<exit_work> at_exit_{std::in_place};
};

}  // namespace keepsake::detail
