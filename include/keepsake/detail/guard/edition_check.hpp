#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/migration_trace.hpp>
#include <keepsake/detail/schema/outline_of.hpp>

namespace keepsake::detail::guard {

inline type_outline without_defaults(type_outline types) {
    for (outline_node& node : types) {
        for (outline_part& part : node.parts) part.initial.clear();
    }
    return types;
}

/// The outline is empty if there is no table.
inline type_outline outline_for(const outline_table* table, const guard_options& options) {
    type_outline types = table != nullptr ? outline_of(*table, write_options_of(options.store)) : type_outline();
    return options.compare_defaults ? types : without_defaults(types);
}

struct outlined_step : guarded_step {
    outlined_step(const guarded_step& step, const guard_options& options)
        : guarded_step(step), input(outline_for(reads, options)), output(outline_for(writes, options)) {}

    type_outline input;
    type_outline output;
};

struct outlined_type : guarded_type {
    type_outline outline;
    std::vector<outlined_step> outlined_steps;
    /// Where its objects stand, if the steps are those of a `.versioned()` type.
    std::optional<std::string> object_path{};
};

/// The root's own mark, if it is `.versioned()`.
inline const outline_mark* own_mark(const outlined_type& type) {
    return type.current->has_own_version ? type.outline[0].marks.data() : nullptr;
}

/// Follows data from the version that it has to the next struct that holds it.
class edition_check {
public:
    /// `proven` says that a real save of this version has loaded.
    edition_check(const outlined_type& type, const guard_options& options, bool proven)
        : type_(type), options_(options), proven_(proven) {}

    verdict found;

    void saves(edition saved) {
        // What the snapshot could not record is taken to be whatever suits every new type.
        for (outline_node& node : saved.types) {
            if (saved.revision >= latest_revision) break;
            node.capacity = 0;
            node.is_temporary = true;
        }
        const int version =
            options_.store.plain || !saved.version_key.empty() ? version_read_from(saved) : saved.version;
        if (version > type_.version.number) {
            found.fail("", concat({"the type's version is now ", std::to_string(type_.version.number),
                                   ", so these saves are too new to load; a version must never go down"}));
        } else if (version < type_.version.oldest) {
            found.fail("",
                       "no migration leads from these saves; lower oldest_version, or give them up with "
                       "accepting::breaking_changes");
        } else if (const outline_mark* const mark = own_mark(type_)) {
            // A root that was saved without its mark has the version of its file.
            const bool lacks_mark = mark_under(saved.types[0], mark->key) == nullptr;
            if (lacks_mark) {
                saved.types = rooted_at(std::move(saved.types), 0);
                saved.types[0].marks.push_back({mark->key, version, mark->unmarked});
            }
            follow({.from = &saved.types}, type_.version.number);
            found.respelt = found.respelt || lacks_mark;
        } else {
            follow({.from = &saved.types}, version);
        }
    }

    /// Follows the struct that the step from `version` takes through that step.
    void step_input(int version) {
        const outlined_step& step = step_from(version);
        if (step.reads == nullptr) return;
        stretch way{.from = &step.input,
                    .steps = {step.run},
                    .to = &step.output,
                    .taken = {{step.reads, step.leaves_input}},
                    .hides_output = step.hides_output};
        if (step.writes == nullptr) return follow(std::move(way), version + 1);
        migration_trace(found, std::move(way), options_.store, proven_).run();
    }

    /// Follows the struct that the step from `version` returns to whatever reads that next.
    void step_output(int version) {
        // It has written every key, so its initialisers play no part.
        const type_outline handed = without_defaults(step_from(version).output);
        if (!handed.empty()) follow({.from = &handed}, version + 1);
    }

    /// Checks the objects that have been left to their own migrations, and those that these leave in turn.
    void migrated_objects() {
        std::set<std::pair<std::size_t, const outline_operations*>> seen;
        for (std::size_t next = 0; next < found.migrated.size(); ++next) {
            const old_objects objects = std::move(found.migrated[next]);
            if (!seen.emplace(objects.node, objects.after[0].operations).second) continue;
            const outlined_type chain = chain_for(objects);
            edition_check inner(chain, options_, proven_);
            inner.follow({.from = &objects.before}, 1);
            const bool is_in_save =
                objects.is_in_save && std::ranges::none_of(chain.outlined_steps, [](const auto& step) {
                    return step.reads != nullptr || step.writes != nullptr;
                });
            if (is_in_save) check_outward_pointers(inner.found, found.links, objects);
            take_from(inner, objects.path, is_in_save);
            for (int from = 1; from != chain.version.number; ++from) {
                if (objects.node != 0) check_reach(objects, inner.step_from(from).input);
                inner.step_input(from);
                take_from(inner, objects.path, false);
                inner.step_output(from);
                take_from(inner, objects.path, false);
            }
        }
    }

private:
    /// Moves here what the check of the objects at `path` has found.
    void take_from(edition_check& inner, const std::string& path, bool is_in_save) {
        verdict theirs = std::exchange(inner.found, {});
        for (old_objects& nested : theirs.migrated) nested.is_in_save = is_in_save;
        const auto move_all = [&path](auto& from, auto& to) {
            for (auto& one : from) to.emplace_back(std::move(one)).path.insert(0, path);
        };
        move_all(theirs.problems, found.problems);
        move_all(theirs.doubts, found.doubts);
        move_all(theirs.migrated, found.migrated);
    }

    /// `way` has the data, and any step that has already taken it to `version`.
    void follow(stretch way, int version) {
        way.to = &type_.outline;
        way.read = type_.current;
        for (int from = version; from < type_.version.number; ++from) {
            const outlined_step& step = step_from(from);
            if (step.reads == nullptr && step.run) way.steps.push_back(step.run);
            if (step.reads == nullptr && step.writes == nullptr) continue;
            way.to = step.reads != nullptr ? &step.input : &step.output;
            way.read = step.reads;
            way.hides_output = step.reads == nullptr && step.hides_output;
            break;
        }
        way.of_object = type_.object_path.has_value();
        type_outline remarked;
        if (way.of_object && !way.takes_struct()) {
            // The reader takes the id and the marks off for a step, and puts them on for what comes next.
            remarked = rooted_at(*way.from, 0);
            remarked[0].marks = way.steps.empty() ? (*way.to)[0].marks : std::vector<outline_mark>();
            remarked[0].has_identity = false;
            way.from = &remarked;
        }
        if (!way.steps.empty()) return migration_trace(found, std::move(way), options_.store, proven_).run();

        const comparison compared = outline_comparer::compare(*way.from, *way.to);
        static_cast<loose_ends&>(found) = compared;
        for (const breaking_change& change : compared.breaks)
            found.fail(change.path, concat({change.cause, "; ", change.fix, ", or ", migration_for(change, version)}));
        for (const breaking_change& change : compared.doubts)
            found.doubt(change.path, change.cause + "; " + change.fix);
    }

    [[nodiscard]] std::string migration_for(const breaking_change& change, int version) const {
        const std::string owner = concat({"the type at ", type_.object_path.value_or(""), change.owner});
        if (!change.owner.empty()) return concat({"raise the version of ", owner, " and add a migration to it"});
        return version < type_.version.number || type_.object_path ? "handle it in the migration"
                                                                   : "raise the version and add a migration";
    }

    [[nodiscard]] const outlined_step& step_from(int version) const {
        return type_.outlined_steps[static_cast<std::size_t>(version - type_.version.oldest)];
    }

    /// The root's field of this name, if a version could be read from it.
    static outline_part* version_field(type_outline& types, const std::string& key) {
        outline_node& root = types[inside_optionals(types, 0)];
        const auto field = std::ranges::find(root.parts, key, &outline_part::name);
        if (root.kind != shape::record || field == root.parts.end()) return nullptr;
        const outline_node& node = types[inside_optionals(types, field->node)];
        const bool number = node.kind == shape::integer || node.kind == shape::floating || node.by_number;
        return number || node.kind == shape::free_form ? &*field : nullptr;
    }

    /// The version that this build takes a plain save for. The store wrote it into the field that was the version key
    /// then, or else under a key of its own. Any other field holds what the game put there.
    int version_read_from(edition& saved) {
        const std::string& key = type_.version.key;
        outline_part* const field = version_field(saved.types, key);
        // Its initialiser goes up with the version, which is no change to any save.
        const std::string initial = field != nullptr ? std::exchange(field->initial, {}) : "";
        if (key == saved.version_key) {
            if (field != nullptr && saved.version > 1) {
                field->required = true;
                field->initial = std::to_string(saved.version);
            }
            return saved.version;
        }
        if (saved.version > 1 && version_field(saved.types, saved.version_key) != nullptr) {
            found.fail("", concat({"plain saves have their version under ", in_quotes(saved.version_key),
                                   "; keep that version_key"}));
        }
        if (saved.version > 1 || field == nullptr) return saved.version;

        const std::string path = child_pointer({}, key);
        const std::string cause = "this field was the game's own, and is now taken for the version of a plain save";
        const std::string fix = "name a version_key that these saves do not have";
        const int number = from_json<value>(initial).value_or({}).get<int>().value_or(0);
        bool is_misread = number > type_.version.number;
        for (int from = type_.version.oldest; from < number && !is_misread; ++from)
            is_misread = static_cast<bool>(step_from(from).run);
        if (is_misread) {
            found.fail(path, concat({cause, ", so saves that hold ", initial, " would ",
                                     number > type_.version.number ? "be too new; " : "miss a migration; ", fix}));
            return saved.version;
        }
        if (number < 1 && !proven_) {
            found.fail(path, concat({cause, ", and only old_saves can show what they hold there; add one, or ", fix}));
        } else {
            found.doubt(path, concat({cause, "; if the game ever changed its value, ", fix}));
        }
        return (std::max)(number, 1);
    }

    /// The steps that the objects have ahead of them, their bases' first, as one chain from version 1.
    [[nodiscard]] outlined_type chain_for(const old_objects& objects) const {
        const outline_node& now = objects.after[0];
        outlined_type chain{{}, objects.after, {}, objects.path};
        chain.current = now.operations->versioned;
        for (std::size_t i = now.marks.size(); i-- != 0;) {
            const outline_mark& mark = now.marks[i];
            const std::vector<guarded_step> steps = mark.operations->steps();
            for (int from = version_in(objects.before[0], mark); from < mark.current; ++from)
                chain.outlined_steps.emplace_back(steps[static_cast<std::size_t>(from - mark.oldest)], options_);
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
    void check_reach(const old_objects& objects, const type_outline& input) {
        if (input.empty()) return;
        if (input[0].has_rows)
            return found.fail(objects.path,
                              "a step that takes a struct cannot reach the rows of Unity's table; edit a value");
        const type_outline& types = objects.before;
        const node_paths inside = held_by(types, 0);
        node_paths outside{{objects.node, objects.path}};
        for (std::size_t at = 0; at != types.size(); ++at) {
            if (!inside.contains(at)) outside = held_by(types, at, std::move(outside));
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

    const outlined_type& type_;
    const guard_options& options_;
    bool proven_;
};

}  // namespace keepsake::detail::guard
