// An open hierarchy, as every file of a game sees it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/json.hpp>

namespace colony {

namespace ks = keepsake;

inline int jobs_alive = 0;

struct Job {
    Job() { ++jobs_alive; }
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    virtual ~Job() { --jobs_alive; }
    [[nodiscard]] virtual std::string_view tag() const = 0;

    int priority = 1;
    Job* after = nullptr;
};

struct Rest : Job {
    [[nodiscard]] std::string_view tag() const override { return "rest"; }
};

struct UnknownJob : Job {
    [[nodiscard]] std::string_view tag() const override { return {}; }
    ks::value kept;
};

/// A class in the middle, of which no listed one derives.
struct Errand : Job {
    int distance = 0;
};

struct Colony {
    std::vector<std::unique_ptr<Job>> queue;
    std::shared_ptr<Errand> errand;
    std::weak_ptr<Job> watched;
};

using job_registry = ks::subclass_registry<Job>;

/// Adds "dig", a class that is local to another file, where it has the name that "haul" has in the tests.
ks::result<void> add_mining(job_registry& jobs);
std::unique_ptr<Job> make_dig(int depth);

}  // namespace colony

template <> struct keepsake::describe<colony::Job> {
    using Job = colony::Job;
    static constexpr auto value = members(field<&Job::priority>, field<&Job::after>).identity();
    static constexpr auto subclasses =
        tagged(tag<colony::Rest>("rest")).open().key("$type").otherwise<colony::UnknownJob>().told_by(&Job::tag);
};
template <> struct keepsake::describe<colony::Rest> {
    static constexpr auto value = members(base<colony::Job>);
};
template <> struct keepsake::describe<colony::UnknownJob> {
    static constexpr auto value = members(base<colony::Job>, field<&colony::UnknownJob::kept>);
};
template <> struct keepsake::describe<colony::Errand> {
    static constexpr auto value = members(base<colony::Job>, field<&colony::Errand::distance>);
};
