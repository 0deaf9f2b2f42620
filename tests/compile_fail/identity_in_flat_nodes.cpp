// expect: keepsake: this container moves its elements
#include <set>

#include <keepsake/json.hpp>

struct Unit {
    int hp = 0;
    auto operator<=>(const Unit&) const = default;
};
template <> struct keepsake::describe<Unit> {
    static constexpr auto value = record().identity();
};

/// As in Abseil's flat containers, a node holds its element by value.
class FlatSet : std::set<Unit> {
public:
    struct node_type {
        bool is_set;
        Unit element;
    };
    using set::allocator_type, set::key_type, set::value_type;
    using set::begin, set::clear, set::end, set::find, set::insert, set::size;
};

int main() { return keepsake::from_json<FlatSet>("[]") ? 0 : 1; }
