// expect: keepsake: .selected_by is for a union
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
        record(field<&Worker::detail>.selected_by<&Worker::doing>(when<Doing::Walking, &Worker::doing>));
};

int main() { return keepsake::from_json<Worker>(*keepsake::to_json(Worker{})) ? 0 : 1; }
