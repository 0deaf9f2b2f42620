// expect: keepsake: a selector must be an enum or an integer
#include <keepsake/json.hpp>

union Content {
    int count;
};
struct Slot {
    unsigned char kind = 0;
    Content content{};
};

template <> struct keepsake::describe<Slot> {
    static constexpr auto value = record(field<&Slot::content>.selected_by<&Slot::kind>(when<258, &Content::count>));
};

int main() { return keepsake::from_json<Slot>("{}") ? 0 : 1; }
