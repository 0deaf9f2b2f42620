#include "shared_library/mod.hpp"

#include <utility>

namespace {
struct secret {};
}  // namespace

static bool with_local(const keepsake::context& with) {
    struct local {};
    struct fixed {
        const int number = 0;
    };
    return with.find<fixed>() != nullptr || with.find<local>() != nullptr || with.find<std::vector<local>>() != nullptr;
}

namespace mod {

const void* address_of_key() { return &keepsake::detail::type_key<wolf>; }
bool finds_wolf(const keepsake::context& with) { return with.find<const wolf>() != nullptr; }
bool finds_incomplete(const keepsake::context& with) { return with.find<never_defined>() != nullptr; }
bool finds_anonymous(const keepsake::context& with) { return with.find<secret>() != nullptr; }
bool finds_local(const keepsake::context& with) { return with_local(with); }

bool add(keepsake::scene& world, const char* id, wolf& one) {
    auto added = world.add(id, {{"Hunt", one.state}}, {.owner = &one});
    if (added) one.handle = std::move(*added);
    return static_cast<bool>(added);
}

int hp_ahead(const keepsake::spawn_request& request) {
    const hunt* const data = request.find<hunt>("Hunt");
    return data != nullptr ? data->hp : -1;
}

}  // namespace mod
