#include "party.hpp"

int main() {
    const Party party = *load_party();
    return party.leader.follows == &party.leader ? 0 : 1;
}
