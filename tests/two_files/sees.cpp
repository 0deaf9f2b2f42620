#include <keepsake/json/write.hpp>

#include "hero.hpp"

template <> struct keepsake::describe<Purse> {
    static constexpr auto value = record(field<&Purse::gold>.name("coins"));
};

int main() { return *keepsake::to_json(Hero{}) == save_elsewhere(Hero{}) ? 0 : 1; }
