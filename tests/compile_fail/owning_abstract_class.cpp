// expect: keepsake: a pointer to a base class would lose
#include <keepsake/json.hpp>

struct Actor {
    virtual ~Actor() = default;
    virtual void act() = 0;
};
struct Stage {
    Actor* lead = nullptr;
};

template <> struct keepsake::describe<Actor> {
    static constexpr auto value = members();
};
template <> struct keepsake::describe<Stage> {
    static constexpr auto value = record(field<&Stage::lead>.owning());
};

int main() {
    Stage stage;
    return keepsake::from_json_into(stage, "{}") ? 0 : 1;
}
