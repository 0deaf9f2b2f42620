// expect: has a destructor but no move constructor
#include <keepsake/json.hpp>

struct Worker {
    int pay = 0;
};
struct Crew {
    ~Crew() { delete boss; }
    Worker* boss = nullptr;
};
template <> struct keepsake::describe<Crew> {
    static constexpr auto value = record(field<&Crew::boss>.owning());
};

Crew crew = *keepsake::from_json<Crew>("{}");
