#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <keepsake/detail/guard/losses.hpp>
#include <keepsake/detail/load/callback.hpp>

// A union must still go with its selector after the migrations, whichever of its values that had.

namespace keepsake::detail::guard {

struct union_judge {
    verdict& out;
    const type_outline& before;
    const type_outline& after;
    const sampler& samples;
    std::set<std::string> said{};

    /// `was` is a part of `holder`, and `migrated` gives what becomes of a save with that object for the holder.
    void judge(const outline_node& holder, const outline_part& was, const std::string& path,
               callback<result<value>(const value&)> migrated) {
        for (const outline_case& one : was.cases) {
            const outline_part* const arm = before[inside_optionals(before, was.node)].find(one.arm);
            if (arm == nullptr) continue;
            value object = samples.whole(holder);
            object[was.selector] = one.selector;
            const result<value> empty = migrated(object);
            object[was.name][one.arm] = samples.whole(before[arm->node]);
            const result<value> full = migrated(object);
            if (!empty || !full) continue;
            std::vector<destination> ends;
            destination_finder{after, ends}.walk(0, *full, *empty, "");
            for (const destination& end : ends) judge_arrival(path, *full, end);
        }
    }

    void judge_arrival(const std::string& path, const value& save, const destination& end) {
        if (end.field == nullptr || end.field->selector.empty() || !end.json || end.json->as_object() == nullptr)
            return;
        const value* const object = find_pointer(save, end.pointer.substr(0, end.pointer.rfind('/')));
        const auto holder = std::ranges::find_if(
            after, [&end](const outline_node& node) { return node.find(end.field->name) == end.field; });
        if (object == nullptr || end.json->size() != 1) return;
        for (const auto& [key, selector] : *object->as_object()) {
            if (holder->find(key) != holder->find(end.field->selector)) continue;
            const outline_case saved{selector, end.json->as_object()->begin()->key};
            if (selects(after, *holder, *end.field, saved) || !said.insert(path + saved.arm).second) continue;
            out.fail(path, concat({"after the migration, ", other_arm(*end.field, saved), "; convert both"}));
        }
    }
};

}  // namespace keepsake::detail::guard
