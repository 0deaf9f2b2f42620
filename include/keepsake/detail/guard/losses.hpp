#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <keepsake/detail/guard/destinations.hpp>
#include <keepsake/detail/guard/stretch.hpp>

namespace keepsake::detail::guard {

/// What the migrations do with the values in one place of a save.
struct place_result {
    bool arrives{};          ///< It, or a value in it, affects the migrated save.
    bool vanishes{};         ///< It is a single value, and affects nothing.
    bool counted{};          ///< It is a list or a map that has been checked for lost elements.
    bool migrates_itself{};  ///< It is, or is in, an object whose own migrations are yet to run.
    /// Where a struct arrives if the steps edit it and do not build a new one. They can only lose a key by erasing it.
    std::optional<destination> intact{};
    /// The fields that nothing fills in the structs where its own fields arrive.
    std::vector<const outline_part*> unset{};
};

inline const outline_part& part_at(const type_outline& types, const std::vector<place>& places, const place& here) {
    return types[places[here.parent].node].parts[here.route.back()];
}

/// Tells a value that is meant to go from one that may have been forgotten, once every place has been followed.
struct loss_judge {
    verdict& out;
    const type_outline& before;
    const type_outline& after;
    const std::vector<place>& places;
    const std::vector<place_result>& results;
    const std::set<const outline_part*>& filled;
    std::set<std::string> judged{};

    /// A field of this struct, or of one in it, that the migrations fill with nothing from the old save.
    [[nodiscard]] const outline_part* constant_in(const outline_node& node, const value& json) const {
        for (const outline_part& field : node.parts) {
            if (node.kind != shape::record || !json.contains(field.name)) continue;
            const outline_part* const found =
                filled.contains(&field) ? constant_in(after[inside_optionals(after, field.node)], json[field.name])
                                        : &field;
            if (found != nullptr) return found;
        }
        return nullptr;
    }

    /// An erased key is taken to be unwanted, unless the step writes another value under it or sets a field nearby to a
    /// constant.
    void judge_erased(const place& here) {
        if (results[here.parent].intact->json.value_or(value()).contains(part_at(before, places, here).name)) {
            return out.doubt(here.path, "the migration overwrites this value; make sure that it should go");
        }
        for (const place* above = &here; !above->route.empty(); above = &places[above->parent]) {
            const std::optional<destination>& end = results[above->parent].intact;
            const outline_part* const successor =
                end && end->node && end->json ? constant_in(after[*end->node], *end->json) : nullptr;
            if (successor == nullptr) continue;
            return out.doubt(here.path,
                             concat({"the migration erases this value, and gives ", in_quotes(successor->name),
                                     " the same one in every save; make sure that it was not to be read first"}));
        }
    }

    /// Judges a value that does not arrive. If a step builds a new object without it, it may have been forgotten.
    void judge(std::size_t at) {
        while (places[at].parent != 0 && !results[places[at].parent].arrives) at = places[at].parent;
        const place& here = places[at];
        if (at == 0 || before[places[here.parent].node].kind == shape::variant || results[at].arrives ||
            !judged.insert(here.path).second) {
            return;
        }
        if (results[here.parent].intact) return judge_erased(here);
        const auto kind = [](const type_outline& types, std::size_t node) {
            return types[inside_optionals(types, node)].kind;
        };
        const std::vector<const outline_part*>& unset = results[here.parent].unset;
        const auto successor = std::ranges::find_if(unset, [&](const outline_part* field) {
            return field->name == part_at(before, places, here).name ||
                   kind(after, field->node) == kind(before, here.node);
        });
        if (successor != unset.end()) {
            out.fail(here.path, concat({"the migration does not copy this value, and leaves the field ",
                                        in_quotes((*successor)->name), " unset; copy the value, or set that field"}));
        } else {
            out.doubt(here.path, "the migration does not seem to carry this value over; make sure that it should go");
        }
    }
};

}  // namespace keepsake::detail::guard
