// expect: only a struct can be .versioned()
#include <keepsake/json.hpp>

enum class Job { mage };

template <> struct keepsake::describe<Job> {
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& item) { item = {}; }));
};

auto write(const std::vector<Job>& jobs) { return keepsake::to_json(jobs); }
