// expect: keepsake: before_delete cannot reach what a property or an adapter is given
#include <keepsake/json.hpp>

struct Vault {
    int gold = 0;
};
template <> struct keepsake::describe<Vault> {
    static constexpr auto value = record();
    static void before_delete(Vault& vault) { vault.gold = 0; }
};

class Bank {
public:
    [[nodiscard]] const Vault& vault() const { return vault_; }
    void set_vault(Vault next) { vault_ = next; }

private:
    Vault vault_;
};
template <> struct keepsake::describe<Bank> {
    static constexpr auto value = members(property<&Bank::vault, &Bank::set_vault>("vault")).partial();
};

auto loaded = keepsake::from_json<Bank>("{}");
