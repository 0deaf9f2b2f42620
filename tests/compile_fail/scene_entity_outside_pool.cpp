// expect: keepsake: a load renumbers entities
#include <keepsake/scene/entt.hpp>

struct Party {
    std::vector<entt::entity> members;
};

Party party;
const keepsake::component part("Party", party);
