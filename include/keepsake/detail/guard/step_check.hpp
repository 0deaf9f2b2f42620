#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/edition_check.hpp>
#include <keepsake/detail/schema/outline_of.hpp>

namespace keepsake::detail::guard {

/// Checks the steps of a root, and those of the `.versioned()` types in it.
class step_check {
public:
    explicit step_check(const guard_options& options) : options_(options) {}

    [[nodiscard]] type_outline outline(const outline_table* table) const {
        if (table == nullptr) return {};
        type_outline types = outline_of(*table, write_options_of(options_.store));
        if (!options_.compare_defaults) forget_defaults(types);
        return types;
    }

    [[nodiscard]] outlined_step outlined(const guarded_step& step) const {
        return {step, outline(step.reads), outline(step.writes)};
    }

    /// Follows the struct that a step takes through it.
    [[nodiscard]] verdict check_input(const outlined_type& type, const outlined_step& step, int from,
                                      bool proven) const {
        if (step.reads == nullptr) return {};
        edition_check trial(type, options_.store, proven);
        stretch way{.from = &step.input, .steps = {step.run}, .takes_struct = true};
        if (step.writes != nullptr) {
            way.to = &step.output;
            migration_trace(trial.found, std::move(way), options_.store, proven).run();
        } else {
            trial.follow(std::move(way), from + 1);
        }
        return std::move(trial.found);
    }

    /// Follows the struct that a step returns to whatever reads that next.
    [[nodiscard]] verdict check_output(const outlined_type& type, const outlined_step& step, int from,
                                       bool proven) const {
        if (step.writes == nullptr) return {};
        // It has written every key, so its initialisers play no part.
        type_outline handed = step.output;
        forget_defaults(handed);
        edition_check trial(type, options_.store, proven);
        trial.follow({.from = &handed}, from + 1);
        return std::move(trial.found);
    }

    /// Checks the objects that `found` has left to their own migrations, and those that these leave in turn.
    void check_objects(verdict& found, bool proven) const {
        std::set<std::pair<std::size_t, const outline_operations*>> seen;
        for (std::size_t next = 0; next < found.migrated.size(); ++next) {
            const old_objects objects = std::move(found.migrated[next]);
            if (!seen.emplace(objects.node, objects.after[0].operations).second) continue;
            const auto add = [&](verdict inner, bool is_in_save = false) {
                for (old_objects& nested : inner.migrated) nested.is_in_save = is_in_save;
                const auto move_all = [&objects](auto& from, auto& to) {
                    for (auto& one : from) to.emplace_back(std::move(one)).path.insert(0, objects.path);
                };
                move_all(inner.problems, found.problems);
                move_all(inner.doubts, found.doubts);
                move_all(inner.migrated, found.migrated);
            };
            const outlined_type chain = chain_for(objects);
            edition_check trial(chain, options_.store, proven);
            trial.follow({.from = &objects.before}, 1);
            const bool is_in_save =
                objects.is_in_save && std::ranges::none_of(chain.outlined_steps, [](const auto& step) {
                    return step.reads != nullptr || step.writes != nullptr;
                });
            if (is_in_save) check_outward_pointers(trial.found, found.links, objects);
            add(std::move(trial.found), is_in_save);
            int from = 1;
            for (const outlined_step& step : chain.outlined_steps) {
                if (objects.node != 0) check_reach(found, objects, step.input);
                add(check_input(chain, step, from, proven));
                add(check_output(chain, step, from++, proven));
            }
        }
    }

private:
    static void forget_defaults(type_outline& types) {
        for (outline_node& node : types) {
            for (outline_part& part : node.parts) part.initial.clear();
        }
    }

    /// The steps that the objects have ahead of them, their bases' first, as one chain from version 1.
    [[nodiscard]] outlined_type chain_for(const old_objects& objects) const {
        const outline_node& now = objects.after[0];
        outlined_type chain{{}, objects.after, {}, objects.path};
        chain.read = now.operations->read;
        for (std::size_t i = now.marks.size(); i-- != 0;) {
            const outline_mark& mark = now.marks[i];
            const std::vector<guarded_step> steps = mark.operations->steps();
            for (int from = version_in(objects.before[0], mark); from < mark.current; ++from)
                chain.outlined_steps.push_back(outlined(steps[static_cast<std::size_t>(from - mark.oldest)]));
        }
        chain.version = {static_cast<int>(chain.outlined_steps.size()) + 1, "", 1};
        return chain;
    }

    /// Holds the objects' pointers against the structs around them. Node 0 is not the same in the two outlines.
    static void check_outward_pointers(verdict& inner, pointer_check outer, const old_objects& objects) {
        std::erase_if(outer.structs, [](const auto& one) { return one.first.first == 0 || one.first.second == 0; });
        outer.pointers = inner.links.pointers;
        outer.check_types(objects.before, objects.after, [&](const std::string& path, auto cause, auto fix) {
            inner.fail(path, concat({cause, "; ", fix}));
        });
    }

    /// A step that takes the struct `input` sees nothing of the save but one object.
    static void check_reach(verdict& found, const old_objects& objects, const type_outline& input) {
        if (input.empty()) return;
        if (input[0].has_rows)
            return found.fail(objects.path,
                              "a step that takes a struct cannot reach the rows of Unity's table; edit a value");
        const type_outline& types = objects.before;
        std::set<std::size_t> inside;
        add_held(types, 0, inside);
        std::set<std::size_t> outside{objects.node};
        for (std::size_t at = 0; at != types.size(); ++at) {
            if (!inside.contains(at)) add_held(types, at, outside);
        }
        const bool has_others = objects.path.find("/*") != std::string::npos;
        for (std::size_t at = 0; at != types.size(); ++at) {
            for (const std::size_t target : types[at].targets) {
                const bool leads_out =
                    inside.contains(at) && (outside.contains(target) || (has_others && types[at].wraps()));
                const bool leads_in = outside.contains(at) && inside.contains(target) && target != objects.node;
                const auto keeps_it = [&](const outline_node& node) {
                    return (leads_out && node.kind == shape::reference) || (leads_in && node.has_identity);
                };
                if (std::none_of(input.begin() + 1, input.end(), keeps_it)) continue;
                return found.fail(objects.path,
                                  "a step that takes a struct sees its object alone, and a pointer may "
                                  "lead into it or out of it; edit a value");
            }
        }
    }

    const guard_options& options_;
};

}  // namespace keepsake::detail::guard
