// expect: a property or an adapter may copy its value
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

class Camp {
public:
    const Crew& crew() const { return crew_; }
    void set_crew(const Crew& crew) { crew_.boss = crew.boss; }

private:
    Crew crew_;
};
template <> struct keepsake::describe<Camp> {
    static constexpr auto value = members(property<&Camp::crew, &Camp::set_crew>("crew"));
};

auto camp = keepsake::from_json<Camp>("{}");
