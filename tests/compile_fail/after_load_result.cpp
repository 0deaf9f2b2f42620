// expect: must return void or result<void>
#include <keepsake/json.hpp>

struct T {
    int hp = 0;
    [[nodiscard]] bool is_sound() const { return hp > 0; }
};

template <> struct keepsake::describe<T> {
    static constexpr auto value = record().after_load(&T::is_sound);
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
