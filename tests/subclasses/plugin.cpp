#include "subclasses/plugin.hpp"

#include <keepsake/binary.hpp>

#if defined(KEEPSAKE_NO_LOCAL_TYPES)
inline namespace brewing {
#else
namespace {
#endif
/// The game has two classes of this name.
struct Task : colony::Job {
    [[nodiscard]] std::string_view tag() const override { return "brew"; }
    std::shared_ptr<colony::Errand> fetch;
};
}  // namespace

template <> struct keepsake::describe<Task> {
    static constexpr auto value = members(base<colony::Job>, field<&Task::fetch>);
};

extern "C" [[gnu::visibility("default")]] bool switch_plugin(colony::job_registry& jobs, bool on) {
    return on ? jobs.add<Task>("brew") && jobs.add<colony::Patrol>("patrol")
              : jobs.remove("brew") && jobs.remove("patrol");
}
