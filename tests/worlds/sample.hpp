// The world of one seed, and the round of loads and saves that any sound save must get through.
#pragma once

#include <cstddef>
#include <string>

#include "worlds/layout.hpp"
#include "worlds/oracle.hpp"
#include "worlds/plan.hpp"
#include "worlds/trial.hpp"

namespace worlds {

/// Any 8 seeds in a row have each format with the mod on and off, and any 32 each format to save in as well.
struct sample {
    sample(dice& random, std::size_t seed)
        : form(formats[seed % 4]),
          state(seed / 4 % 2 == 0 ? mod::on : mod::off),
          next_form(formats[seed / 8 % 4]),
          objects(random_plan(random)),
          tree(layout(objects, form.dialect).root),
          live(other_world(random, state)) {
        tell(std::string(form.name) + (state == mod::on ? ", mod on" : ", mod off"));
    }

    [[nodiscard]] save file() const { return with_mod(state, save_of(tree, form)); }

    const format& form;
    mod state;
    const format& next_form;
    plan objects;
    node tree;
    save live;

private:
    static plan random_plan(dice& random) {
        const era age = random.one_in(2) ? era::mixed : random.one_in(2) ? era::oldest : era::current;
        return planner(random, age).grow(8 + random.below(24));
    }
};

/// Loads `file`, saves it again, and loads that with the mod on. Both loads must give the plan. Returns the first.
inline outcome expect_round_trip(const save& file, const plan& objects, mod state, const load_request& request) {
    outcome first = load(file, request);
    expect_world(first, facts_of(objects, state));
    if (has_failed) return first;
    const outcome second = load(with_mod(mod::on, first.saved));
    expect_world(second, facts_of(state == mod::on ? objects : without_pointers_into_mod(objects), mod::on));
    return first;
}

}  // namespace worlds
