#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <list>
#include <string>
#include <utility>
#include <vector>
#if !defined(KEEPSAKE_NO_THREADS)
#include <condition_variable>
#include <thread>
#endif

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

/// Runs saves one at a time and in order, each of them once, and keeps an event of each for its owner to collect.
/// Without a thread, they run when the owner collects or waits. Nothing here throws.
class save_queue {
public:
    /// It may change the name of the slot.
    using job = std::function<result<void>(std::string& slot)>;

    /// More would only pile snapshots up in memory, so `push` waits instead.
    static constexpr std::size_t max_pending = 16;

    explicit save_queue([[maybe_unused]] bool threaded) {
#if !defined(KEEPSAKE_NO_THREADS)
        threaded_ = threaded;
#endif
    }
    save_queue(const save_queue&) = delete;
    save_queue& operator=(const save_queue&) = delete;

    ~save_queue() {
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

    /// Queues what `make_job()` returns. If there is no memory for that, the event says so.
    template <class Make> void push(const std::string& slot, Make make_job) {
        wait(max_pending - 1);
        std::string name;
        const bool queued = without_throwing([&] {
            name = slot;
            std::list<task> one;
            one.push_back({name, make_job()});
            const mutex_lock lock(mutex_);
            make_room(1);
            tasks_.splice(tasks_.end(), one);
        });
        if (queued) return start();
        wait();
        const mutex_lock lock(mutex_);
        if (!without_throwing([&] { make_room(1); })) {
            ++unreported_;
            return;
        }
        events_.push_back({std::move(name), result<void>(no_memory_t{})});
    }

    /// Returns once no more than `pending` saves are unfinished.
    void wait(std::size_t pending = 0) {
        mutex_lock lock(mutex_);
#if !defined(KEEPSAKE_NO_THREADS)
        if (worker_.joinable()) return changed_.wait(lock, [&] { return tasks_.size() <= pending; });
#endif
        while (tasks_.size() > pending) run_first(lock);
    }

    /// With no memory to hand them over, the events stay for the next call.
    std::vector<save_event> collect() {
        if (!threaded_) wait();
        const mutex_lock lock(mutex_);
        std::vector<save_event> ended;
        without_throwing([&] {
            make_room(0);
            if (events_.empty()) return;
            ended.reserve(tasks_.size());
            ended.swap(events_);
        });
        return ended;
    }

    /// Saves that are not finished.
    std::size_t pending() {
        const mutex_lock lock(mutex_);
        return tasks_.size();
    }

private:
    struct task {
        std::string slot;
        job run;
    };

    /// Every task has room for its event before it runs, so none that has run goes unreported.
    void make_room(std::size_t more) {
        const std::size_t needed = events_.size() + unreported_ + tasks_.size() + more;
        if (needed > events_.capacity()) events_.reserve(2 * needed);
        for (; unreported_ > 0; --unreported_) events_.push_back({{}, result<void>(no_memory_t{})});
    }

    /// Its place stays in the queue until it is done, so that an empty queue means an idle worker.
    void run_first(mutex_lock& lock) {
        task& first = tasks_.front();
        lock.unlock();
        result<void> status = or_exception([&] { return first.run(first.slot); });
        first.run = nullptr;
        lock.lock();
        events_.push_back({std::move(first.slot), std::move(status)});
        tasks_.pop_front();
    }

#if defined(KEEPSAKE_NO_THREADS)
    void start() {}
#else
    /// If no thread can be started, the save is written now, and the next one tries again.
    void start() {
        if (!threaded_) return;
        if (!worker_.joinable() && !without_throwing([&] { worker_ = std::thread([this] { work(); }); })) wait();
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
    mutex mutex_;
    std::list<task> tasks_;
    std::vector<save_event> events_;
    /// Saves for which there was not even the memory for an event.
    std::size_t unreported_ = 0;
    bool threaded_ = false;
};

}  // namespace keepsake::detail
