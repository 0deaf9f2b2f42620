#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include <keepsake/save/threads.hpp>

namespace keepsake::detail {

/// Runs jobs one at a time and in order, and keeps what each returns for its owner to collect.
/// Without a thread, jobs run when the owner collects or waits.
template <class Event> class job_queue {
public:
    /// More would only pile snapshots up in memory, so `push` waits instead.
    static constexpr std::size_t max_pending = 16;

    explicit job_queue([[maybe_unused]] bool threaded) {
#if !defined(KEEPSAKE_NO_THREADS)
        threaded_ = threaded;
#endif
    }
    job_queue(const job_queue&) = delete;
    job_queue& operator=(const job_queue&) = delete;

    ~job_queue() {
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

    void push(std::function<Event()> job) {
        wait(max_pending - 1);
        {
            const mutex_lock lock(mutex_);
            jobs_.push_back(std::move(job));
        }
#if !defined(KEEPSAKE_NO_THREADS)
        if (threaded_ && !worker_.joinable()) worker_ = std::thread([this] { work(); });
        changed_.notify_all();
#endif
    }

    /// Returns once no more than `pending` jobs are unfinished.
    void wait(std::size_t pending = 0) {
#if !defined(KEEPSAKE_NO_THREADS)
        if (threaded_) {
            mutex_lock lock(mutex_);
            changed_.wait(lock, [&] { return jobs_.size() <= pending; });
        }
#endif
        for (; !threaded_ && jobs_.size() > pending; jobs_.pop_front()) events_.push_back(jobs_.front()());
    }

    std::vector<Event> collect() {
        if (!threaded_) wait();
        const mutex_lock lock(mutex_);
        return std::exchange(events_, {});
    }

    /// Jobs that are not finished.
    std::size_t pending() {
        const mutex_lock lock(mutex_);
        return jobs_.size();
    }

private:
#if !defined(KEEPSAKE_NO_THREADS)
    void work() {
        mutex_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
            if (jobs_.empty()) return;
            // Its place stays in the queue until it is done, so that an empty queue means an idle worker.
            std::function<Event()> job = std::move(jobs_.front());
            lock.unlock();
            Event event = job();
            job = nullptr;
            lock.lock();
            events_.push_back(std::move(event));
            jobs_.pop_front();
            changed_.notify_all();
        }
    }

    std::condition_variable changed_;
    std::thread worker_;
    bool stopping_ = false;
#endif
    mutex mutex_;
    std::deque<std::function<Event()>> jobs_;
    std::vector<Event> events_;
    bool threaded_ = false;
};

}  // namespace keepsake::detail
