#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/compare.hpp>
#include <keepsake/detail/guard/guarded_type.hpp>
#include <keepsake/detail/guard/migration_trace.hpp>

namespace keepsake::detail::guard {

/// Each outline is empty where there is no struct.
struct outlined_step : guarded_step {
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
    edition_check(const outlined_type& type, const store_options& store, bool proven)
        : type_(type), store_(store), proven_(proven) {}

    verdict found;
    /// New saves are spelt differently, so the new edition cannot stand in for this one.
    bool respelt = false;

    void saves(edition saved) {
        const int version = store_.plain || !saved.version_key.empty() ? version_read_from(saved) : saved.version;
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
            respelt = respelt || lacks_mark;
        } else {
            follow({.from = &saved.types}, version);
        }
    }

    /// `way` has the data, and any step that has already taken it to `version`.
    void follow(stretch way, int version) {
        way.to = &type_.outline;
        way.read = type_.read;
        for (int from = version; from < type_.version.number; ++from) {
            const outlined_step& step = step_from(from);
            if (step.reads == nullptr && step.run) way.steps.push_back(step.run);
            if (step.reads == nullptr && step.writes == nullptr) continue;
            way.to = step.reads != nullptr ? &step.input : &step.output;
            way.read = step.reads != nullptr ? step.read : nullptr;
            break;
        }
        way.of_object = type_.object_path.has_value();
        type_outline remarked;
        if (way.of_object && !way.takes_struct) {
            // The reader takes the id and the marks off for a step, and puts them on for what comes next.
            remarked = rooted_at(*way.from, 0);
            remarked[0].marks = way.steps.empty() ? (*way.to)[0].marks : std::vector<outline_mark>();
            remarked[0].has_identity = false;
            way.from = &remarked;
        }
        if (!way.steps.empty()) return migration_trace(found, std::move(way), store_, proven_).run();

        comparison compared = outline_comparer::compare(*way.from, *way.to);
        respelt = compared.respelt;
        found.added = compared.added;
        found.migrated = std::move(compared.migrated);
        found.links = std::move(compared.links);
        for (const breaking_change& change : compared.breaks)
            found.fail(change.path, concat({change.cause, "; ", change.fix, ", or ", migration_for(change, version)}));
        for (const breaking_change& change : compared.doubts)
            found.doubt(change.path, change.cause + "; " + change.fix);
    }

private:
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

        const std::string path = below({}, key);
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

    const outlined_type& type_;
    const store_options& store_;
    bool proven_;
};

/// Where each node is first used.
inline std::vector<std::string> first_paths(const type_outline& types) {
    std::vector<std::string> paths(types.size());
    std::vector<bool> placed(types.size());
    placed[0] = true;
    // A node comes after the one in which it is first used.
    for (std::size_t at = 0; at < types.size(); ++at) {
        const outline_node& node = types[at];
        for (std::size_t i = 0; i < node.parts.size() && node.kind != shape::enumeration; ++i) {
            const std::size_t part = node.parts[i].node;
            if (!placed[part]) paths[part] = part_path(paths[at], node, i);
            placed[part] = true;
        }
    }
    return paths;
}

/// An enumerator whose name was missed is saved as a number, which the guard cannot watch.
inline void check_enum_names(guard_report& report, const type_outline& types) {
    const std::vector<std::string> paths = first_paths(types);
    std::string unsure;
    for (std::size_t at = 0; at < types.size(); ++at) {
        const outline_node& node = types[at];
        if (node.seems_to_miss_names) {
            report.problems.push_back(
                {.code = errc::unnamed_value,
                 .detail = "this enum seems to have enumerators past the range in which names "
                           "are looked for; give its enumeration(...) a .range() that holds them, or an "
                           "enumerator<...> for each one outside it",
                 .path = paths[at]});
        } else if (node.may_miss_names) {
            unsure += concat({unsure.empty() ? "" : ", ", paths[at]});
        }
    }
    if (unsure.empty()) return;
    report.warnings.push_back({.code = errc::unnamed_value,
                               .detail = concat({"enumerators outside -128 to 127 would not be guarded at ", unsure,
                                                 "; make these enums 8 bits wide, or give each a .range()"})});
}

}  // namespace keepsake::detail::guard
