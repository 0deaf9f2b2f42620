// expect: has one type twice
#include <keepsake/json.hpp>

using T = std::variant<int, int>;

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
