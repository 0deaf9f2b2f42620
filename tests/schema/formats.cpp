// The examples' save formats.
//
//   formats check       the save guard, as a game would run it
//   formats accept      adds safe changes to the snapshots
//   formats schemas     prints schemas and sample files, for validate.py

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/guard.hpp>
#include <keepsake/pc.hpp>
#include <keepsake/schema.hpp>

#include "examples/entt_world/components.hpp"
#include "examples/rpg_units/save_data.hpp"
#include "examples/scene_state/components.hpp"
#include "examples/visual_novel/player_data.hpp"
#include "schema/everything.hpp"
#include "schema/linked.hpp"

namespace ks = keepsake;

// A scene's components, each under the name that it is saved by, so that one snapshot guards them all.
struct cellar_components {
    std::string Level;
    cellar::Transform Transform;
    cellar::BoxCollider BoxCollider;
    cellar::Loot Loot;
    cellar::Brain Brain;
};

struct voyage_components {
    voyage::Name Name;
    voyage::Position Position;
    voyage::Crew Crew;
    voyage::Aboard Aboard;
};

namespace {

struct formats {
    std::string_view command;
    std::filesystem::path folder = KEEPSAKE_FIXTURE_DIR "/snapshots";
    bool passed = true;

    template <class T> void add(const std::string& name, ks::guard_options options = {}) {
        if (command == "schemas")
            return print(name + ".schema", ks::json_schema<T>(ks::detail::write_options_of(options.store)));
        options.strict = true;
        const std::filesystem::path snapshot = folder / (name + ".json");
        const ks::guard_report report = command == "accept" ? ks::accept_save_format<T>(snapshot, options)
                                                            : ks::check_save_format<T>(snapshot, options);
        std::cout << name << (report ? ": ok\n" : ":\n") << report.message();
        passed = passed && report;
    }

    static void print(const std::string& name, const ks::value& json) {
        std::cout << name << ' ' << *ks::to_json(json) << '\n';
    }
};

template <class T> void print_samples(const std::string& name, const T& filled, ks::dialect dialect) {
    const ks::write_options options{.dialect = dialect};
    formats::print(name + ".schema", ks::json_schema<T>(options));
    std::cout << name << ".blank " << *ks::to_json(T{}, options) << '\n'
              << name << ".filled " << *ks::to_json(filled, options) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    formats all{argc == 2 ? argv[1] : ""};
    if (all.command != "check" && all.command != "accept" && all.command != "schemas") {
        std::cerr << "usage: formats check|accept|schemas\n";
        return 2;
    }
    const novel::MusicDatabase music{{novel::MusicName::Lullaby, {"lullaby"}}, {novel::MusicName::Attic, {"attic"}}};
    all.add<novel::PlayerData>("visual_novel",
                               {.old_saves = all.folder / "visual_novel", .store = {.context = {music}}});
    all.add<novel::EndingsSaveData>("visual_novel_endings");
    all.add<SaveGame>("rpg_game", {.old_saves = all.folder / "rpg_game", .store = {.plain = true}});
    all.add<UnitSaveData>("rpg_unit");
    all.add<cellar_components>("scene_state");
    all.add<voyage_components>("entt_world");
    all.add<ks::pc::header>("pc_header", {.store = {.dialect = ks::dialect::unity}});
    all.add<ks::pc::body>("pc_body", {.store = {.dialect = ks::dialect::newtonsoft}});
    if (all.command == "schemas") {
        for (const auto& [name, dialect] : {std::pair{"native", ks::dialect::native},
                                            {"unity", ks::dialect::unity},
                                            {"newtonsoft", ks::dialect::newtonsoft}}) {
            print_samples(name, everything::filled(), dialect);
            print_samples(std::string("linked_") + name,
                          **ks::from_json<std::unique_ptr<linked::world>>(linked::filled), dialect);
        }
    }
    return all.passed ? 0 : 1;
}
