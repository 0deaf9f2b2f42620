// expect: keepsake: a selector must be an enum or an integer that this class saves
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

template <> struct keepsake::describe<Worker> {
    static constexpr auto value =
        record(field<&Worker::doing>.skip(),
               field<&Worker::detail>.selected_by<&Worker::doing>(when<Doing::Walking, &Detail::steps>));
};

int main() { return keepsake::from_json<Worker>(*keepsake::to_json(Worker{})) ? 0 : 1; }
