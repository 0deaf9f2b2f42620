// expect: derive publicly from its own
#include <keepsake/json.hpp>

struct Job {
    virtual ~Job() = default;
};
struct Rock {
    int weight = 0;
};

template <> struct keepsake::describe<Job> {
    static constexpr auto value = members();
    static constexpr auto subclasses = tagged().open();
};

bool add(keepsake::subclass_registry<Job>& jobs) { return static_cast<bool>(jobs.add<Rock>("rock")); }
