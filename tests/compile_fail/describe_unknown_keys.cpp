// expect: .unknown_keys() needs a member of type
#include <keepsake/json.hpp>

struct T {
    std::string rest;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::rest>.unknown_keys());
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
