#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <keepsake/detail/guard/landings.hpp>
#include <keepsake/detail/guard/stretch.hpp>

namespace keepsake::detail::guard {

/// What the migrations do with one place of a save.
struct fate {
    bool arrives{};    ///< It, or a value in it, has a bearing on the migrated save.
    bool vanishes{};   ///< A single value that has none.
    bool counted{};    ///< A list or a map that has been tried for elements that go missing.
    bool handed_on{};  ///< It is, or is in, an object that has migrations of its own ahead of it.
    /// Where a struct that stays one object arrives. A key can only leave it by name.
    std::optional<landing> intact{};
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
    const std::vector<fate>& fates;
    const std::set<const outline_part*>& fed;
    std::set<std::string> judged{};

    /// A field of this struct, or of one in it, that the migrations fill with nothing from the old save.
    [[nodiscard]] const outline_part* constant_in(const outline_node& node, const value& json) const {
        for (const outline_part& field : node.parts) {
            if (node.kind != shape::record || !json.contains(field.name)) continue;
            const outline_part* const found =
                fed.contains(&field) ? constant_in(after[inside_optionals(after, field.node)], json[field.name])
                                     : &field;
            if (found != nullptr) return found;
        }
        return nullptr;
    }

    /// A key that is erased is meant to go, unless it is back with another value, or a field may have been meant for
    /// it.
    void judge_erased(const place& here) {
        if (fates[here.parent].intact->json.value_or(value()).contains(part_at(before, places, here).name)) {
            return out.doubt(here.path, "the migration overwrites this value; make sure that it should go");
        }
        for (const place* above = &here; !above->route.empty(); above = &places[above->parent]) {
            const std::optional<landing>& end = fates[above->parent].intact;
            const outline_part* const heir =
                end && end->node && end->json ? constant_in(after[*end->node], *end->json) : nullptr;
            if (heir == nullptr) continue;
            return out.doubt(here.path,
                             concat({"the migration erases this value, and gives ", in_quotes(heir->name),
                                     " the same one in every save; make sure that it was not to be read first"}));
        }
    }

    /// A value that is left behind when its struct is rebuilt may be forgotten.
    void judge(std::size_t at) {
        while (places[at].parent != 0 && !fates[places[at].parent].arrives) at = places[at].parent;
        const place& here = places[at];
        if (at == 0 || before[places[here.parent].node].kind == shape::variant || fates[at].arrives ||
            !judged.insert(here.path).second) {
            return;
        }
        if (fates[here.parent].intact) return judge_erased(here);
        const auto kind = [](const type_outline& types, std::size_t node) {
            return types[inside_optionals(types, node)].kind;
        };
        const std::vector<const outline_part*>& unset = fates[here.parent].unset;
        const auto heir = std::ranges::find_if(unset, [&](const outline_part* field) {
            return field->name == part_at(before, places, here).name ||
                   kind(after, field->node) == kind(before, here.node);
        });
        if (heir != unset.end()) {
            out.fail(here.path, concat({"the migration leaves this value behind, and the field ",
                                        in_quotes((*heir)->name), " unset; copy the value, or set that field"}));
        } else {
            out.doubt(here.path, "the migration does not seem to carry this value over; make sure that it should go");
        }
    }
};

}  // namespace keepsake::detail::guard
