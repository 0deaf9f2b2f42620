// expect: an .owning() pointer leads to one object of a class
#include <keepsake/json.hpp>

struct Sign {
    char* text = nullptr;
};
template <> struct keepsake::describe<Sign> {
    static constexpr auto value = record(field<&Sign::text>.owning());
};

auto text = keepsake::to_json(Sign{});
