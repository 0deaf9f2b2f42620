// expect: a tuple of references
#include <keepsake/json.hpp>

auto both = keepsake::from_json<std::tuple<int&, int&>>("[1,2]");
