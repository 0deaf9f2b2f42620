// expect: keyed_by names a member that is not saved
#include <keepsake/json.hpp>

#include <map>

struct Quest {
    int id;
};
using T = std::map<int, Quest>;

template <> struct keepsake::describe<Quest> {
    static constexpr auto value = record(field<&Quest::id>.skip());
};
template <> struct keepsake::describe<T> {
    static constexpr auto value = keyed_by<&Quest::id>;
};

auto copy(const T& object) { return keepsake::from_json<T>(*keepsake::to_json(object)); }
