// expect: would lose the derived part
#include <keepsake/json.hpp>

struct Base {
    virtual ~Base() = default;
};
struct T {
    std::unique_ptr<Base> item;
};

template <> struct keepsake::describe<Base> {
    static constexpr auto value = members();
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
