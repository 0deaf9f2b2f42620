// expect: hold the class by a unique_ptr there
#include <utility>

#include <keepsake/json.hpp>

struct Vault {
    int gold = 0;
};
template <> struct keepsake::describe<Vault> {
    static constexpr auto value = record();
    static void before_delete(Vault& vault) { vault.gold = 0; }
};

auto loaded = keepsake::from_json<std::pair<int, Vault>>("[]");
