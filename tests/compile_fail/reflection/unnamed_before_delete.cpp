// expect: descriptions_of cannot print
#include <keepsake/json.hpp>

class Vault {
    int gold_ = 0;
};
template <> struct keepsake::describe<Vault> {
    static constexpr auto value = record();
    static void before_delete(Vault& vault) { vault = Vault(); }
};

const std::string& text = keepsake::descriptions_of<Vault>();
