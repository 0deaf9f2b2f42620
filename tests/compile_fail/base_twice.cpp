// expect: keepsake: this class has one base twice
#include <keepsake/json.hpp>

struct Entity {
    int id = 0;
};
struct Flyer : Entity {};
struct Swimmer : Entity {};
struct Duck : Flyer, Swimmer {};

template <> struct keepsake::describe<Flyer> {
    static constexpr auto value = members(base<Entity>);
};
template <> struct keepsake::describe<Swimmer> {
    static constexpr auto value = members(base<Entity>);
};
template <> struct keepsake::describe<Duck> {
    static constexpr auto value = members(base<Flyer>, base<Swimmer>);
};

int main() { return keepsake::to_json(Duck{}) ? 0 : 1; }
