// expect: give describe<T> members(...)
// with reflection: mark Haul
#include <keepsake/json.hpp>

struct Job {
    virtual ~Job() = default;
    int priority = 0;
};
struct Haul : Job {
    int load = 0;
};

template <> struct keepsake::describe<Job> {
    static constexpr auto value = members(field<&Job::priority>);
    static constexpr auto subclasses = tagged().open();
};

bool add(keepsake::subclass_registry<Job>& jobs) { return static_cast<bool>(jobs.add<Haul>("haul")); }
