// expect: needs a stable tag
#include <keepsake/json.hpp>

struct Sword {};
using T = std::variant<Sword, int>;

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
