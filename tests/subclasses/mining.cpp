// This file does not include <keepsake/binary.hpp>, so its class has no generated binary code.
#include "subclasses/jobs.hpp"

#if defined(KEEPSAKE_NO_LOCAL_TYPES)
inline namespace mining {
#else
namespace {
#endif
struct Task : colony::Job {
    [[nodiscard]] std::string_view tag() const override { return "dig"; }
    short depth = 0;
};
}  // namespace

template <> struct keepsake::describe<Task> {
    static constexpr auto value = members(base<colony::Job>, field<&Task::depth>);
};

keepsake::result<void> colony::add_mining(job_registry& jobs) { return jobs.add<Task>("dig"); }

std::unique_ptr<colony::Job> colony::make_dig(int depth) {
    auto dig = std::make_unique<Task>();
    dig->depth = static_cast<short>(depth);
    return dig;
}
