// expect: keepsake: say what a union holds
#include <keepsake/json.hpp>

enum class Doing { Walking, Digging };
union Detail {
    int steps;
    float depth;
};
struct Worker {
    Doing doing{};
    Detail detail{};
};

int main() { return keepsake::from_json<Worker>(*keepsake::to_json(Worker{})) ? 0 : 1; }
