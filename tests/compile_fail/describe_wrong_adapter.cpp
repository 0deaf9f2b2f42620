// expect: this adapter or layout does not fit the type
#include <keepsake/json.hpp>

struct T {
    int hp;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::hp>.via(entry_list<>));
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
