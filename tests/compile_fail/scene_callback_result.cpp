// expect: keepsake: this callback must return void or result<void>
#include <keepsake/scene/component.hpp>

const keepsake::component part("Day", [] { return 1; }, [](int) { return false; });
