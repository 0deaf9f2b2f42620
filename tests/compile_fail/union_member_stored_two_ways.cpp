// expect: keepsake: two names or aliases
#include <keepsake/json.hpp>

struct Count;
union Content {
    Count* count;
};
struct Slot {
    int kind = 0;
    Content content{};
};
struct Count {
    int value = 0;
};

template <> struct keepsake::describe<Count> {
    static constexpr auto value = record().identity();
};
template <> struct keepsake::describe<Slot> {
    static constexpr auto value = record(
        field<&Slot::content>.selected_by<&Slot::kind>(when<1, &Content::count>.owning(), when<2, &Content::count>));
};

int main() { return keepsake::from_json<Slot>("{}") ? 0 : 1; }
