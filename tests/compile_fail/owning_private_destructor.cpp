// expect: keepsake: a load deletes what an .owning
#include <keepsake/json.hpp>

class Actor {
    ~Actor() = default;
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
