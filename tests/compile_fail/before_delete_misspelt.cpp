// expect: keepsake: declare it as a public `static void before_delete(T& object)`
#include <keepsake/json.hpp>

struct Vault {
    int gold = 0;
};
template <> struct keepsake::describe<Vault> {
    static constexpr auto value = record();
    static void beforeDelete(Vault& vault) { vault.gold = 0; }
};

auto loaded = keepsake::from_json<Vault>("{}");
