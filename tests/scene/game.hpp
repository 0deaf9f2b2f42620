// A small game that the scene tests share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <keepsake/scene.hpp>

namespace scene_game {

namespace ks = keepsake;

struct health {
    int hp = 10;
    bool operator==(const health&) const = default;
};

struct wolf;

struct hunt {
    ks::object_ref<wolf> leader;
};

struct wolf {
    health life;
    hunt pack;
    ks::saveable handle;
};

struct chest {
    health wear;
    ks::saveable handle;
};

struct game {
    ks::scene world{1};
    std::map<std::string, wolf> wolves;
    std::map<std::string, chest> chests;

    game() {
        world.set_factory("wolf", [this](const ks::spawn_request& request) { spawn(request.id); });
    }

    wolf& spawn(const std::string& id, int hp = 10) {
        wolf& one = wolves[id];
        one.life.hp = hp;
        one.handle = *world.add(id, {{"Health", one.life}, {"Hunt", one.pack}},
                                {.prefab = "wolf", .owner = &one, .remove = [this, id] { wolves.erase(id); }});
        return one;
    }

    chest& place(const std::string& id, int hp = 10) {
        chest& one = chests[id];
        one.wear.hp = hp;
        one.handle =
            *world.add(id, {{"Health", one.wear}}, {.owner = &one, .remove = [this, id] { chests.erase(id); }});
        return one;
    }

    void smash(const std::string& id) {
        chests.at(id).handle.destroy();
        chests.erase(id);
    }
};

/// The paths of the warnings that have this code.
template <class Result> std::vector<std::string> warned(const Result& outcome, ks::errc code) {
    std::vector<std::string> paths;
    for (const ks::warning& note : outcome.warnings()) {
        if (note.code == code) paths.push_back(note.path);
    }
    return paths;
}

using strings = std::vector<std::string>;

/// Empty for success with no warning.
template <class Result> std::string complaints(const Result& outcome) {
    std::string text = outcome ? "" : outcome.error().message();
    for (const ks::warning& note : outcome.warnings()) text += "\n" + note.message();
    return text;
}

/// A body whose one object, `a`, has this text as its `Health`.
inline std::string body_with(const std::string& data) {
    return R"({"saveables":{"a":{"Health":{"module":"core","data":)" + data + "}}}}";
}

}  // namespace scene_game
