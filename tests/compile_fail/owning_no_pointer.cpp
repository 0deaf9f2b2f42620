// expect: .owning() is for a raw pointer
#include <keepsake/json.hpp>

struct Crew {
    std::vector<int> workers;
};
template <> struct keepsake::describe<Crew> {
    static constexpr auto value = record(field<&Crew::workers>.owning());
};

auto crew = keepsake::from_json<Crew>("{}");
