// expect: tagged(...).open()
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
    static constexpr auto subclasses = tagged(tag<Job>("job"));
};
template <> struct keepsake::describe<Haul> {
    static constexpr auto value = members(base<Job>, field<&Haul::load>);
};

bool add(keepsake::subclass_registry<Job>& jobs) { return static_cast<bool>(jobs.add<Haul>("haul")); }
