// What a game and its plug-in, a library with hidden visibility that it loads at run time, both include.
#pragma once

#include "subclasses/jobs.hpp"

namespace colony {

/// The plug-in registers it, and both make objects of it.
struct Patrol : Errand {
    [[nodiscard]] std::string_view tag() const override { return "patrol"; }
};

/// Adds the plug-in's classes, or takes them out.
using plugin_switch = bool(job_registry& jobs, bool on);

}  // namespace colony

template <> struct keepsake::describe<colony::Patrol> {
    static constexpr auto value = members(base<colony::Errand>);
};
