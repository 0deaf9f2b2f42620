// expect: .any_length() is for a std::array or a C array
#include <keepsake/json.hpp>

struct T {
    std::vector<int> buttons;
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record(field<&T::buttons>.any_length());
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
