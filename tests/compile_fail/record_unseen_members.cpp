// expect: cannot see this struct's members
// with reflection: mark Picky
#include <keepsake/json.hpp>

struct Picky {
    Picky() = default;
    template <class From> Picky(From) = delete;
};
struct T {
    Picky picky;
    int hp;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
