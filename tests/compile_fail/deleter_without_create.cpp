// expect: cannot tell how to make what this deleter frees
#include <keepsake/json.hpp>

struct Crate {
    int coins = 0;
};
struct Shed {
    std::unique_ptr<Crate, void (*)(void*)> crate{nullptr, &std::free};
};

auto shed = keepsake::from_json<Shed>("{}");
