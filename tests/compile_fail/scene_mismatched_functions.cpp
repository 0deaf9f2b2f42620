// expect: keepsake: the restore function must take what the capture function returns
#include <string>

#include <keepsake/scene/component.hpp>

const keepsake::component part("Day", [] { return 1; }, [](const std::string&) {});
