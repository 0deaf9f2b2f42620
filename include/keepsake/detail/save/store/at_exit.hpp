#pragma once

// `std::exit` destroys no local and nothing on the heap, so a store cannot count on its destructor to end its saves.

#include <cstdlib>
#include <functional>
#include <list>
#include <utility>

#include <keepsake/detail/save/storage/mutex.hpp>

#if !defined(KEEPSAKE_NO_OS) && !defined(_WIN32)
#include <unistd.h>
#endif

namespace keepsake::detail {

/// Once it is set, and for as long as it lives, its work is done when the program exits.
class exit_work {
public:
    exit_work() = default;
    exit_work(const exit_work&) = delete;
    exit_work& operator=(const exit_work&) = delete;
    ~exit_work() { cancel(); }

    /// Only the first call counts. False if the program is exiting already, so that the work will not be done.
    [[nodiscard]] bool set(std::function<void()> work) {
        waiting& all = list_ != nullptr ? *list_ : this_library();
        const mutex_lock lock(all.guard);
        if (list_ == nullptr) place_ = all.work.insert(all.work.end(), {std::move(work), process()});
        list_ = &all;
        return !all.is_done;
    }

    void cancel() noexcept {
        if (list_ == nullptr) return;
        const mutex_lock lock(list_->guard);
        std::exchange(list_, nullptr)->work.erase(place_);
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

}  // namespace keepsake::detail
