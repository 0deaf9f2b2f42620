// The yardstick for keepsake.cpp and light_header.cpp: SaveGame written and read with the baselines.
#include "baselines.hpp"
#include "models.hpp"

bool save_with_baseline(std::string& out, const game::SaveGame& world) {
    out.clear();
    baseline::write(out, world);
    return true;
}

bool load_with_baseline(const simdjson::padded_string& text, game::SaveGame& world) {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(text);
    baseline::read(document.get_value().value(), world);
    return true;
}
