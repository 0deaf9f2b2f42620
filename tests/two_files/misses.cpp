#include <keepsake/json/write.hpp>

#include "hero.hpp"

std::string save_elsewhere(const Hero& hero) { return *keepsake::to_json(hero); }
