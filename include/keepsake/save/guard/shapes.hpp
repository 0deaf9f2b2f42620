#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/save/guard/guarded_type.hpp>
#include <keepsake/save/guard/old_saves.hpp>
#include <keepsake/schema/compare.hpp>

namespace keepsake::detail::schema {

/// Follows saves of one shape to the first struct that reads them, through any migrations that edit a `value`.
class shape_check {
public:
    /// `proven` tells that a real save of this version has loaded.
    shape_check(const guarded_type& type, const saved_shape& saved, const store_options& store, bool proven)
        : type_(type), saved_(saved), reading_(watchful_read(store)), style_(style_of(store)), proven_(proven) {
        if (saved.version > type.version.number) {
            fail("", concat({"the type's version is now ", std::to_string(type.version.number),
                             ", so these saves are too new to load; a version must never go down"}));
        } else if (saved.version < type.oldest) {
            fail("",
                 "no migration leads from these saves; lower oldest_version, or give them up with "
                 "accepting::breaking_changes");
        } else {
            follow();
        }
        if (saved.version > 1 && !saved.version_key.empty() && saved.version_key != type.version.key) {
            fail("", concat({"plain saves have their version under ", in_quotes(saved.version_key),
                             "; keep that version_key"}));
        }
    }

    guard_report report;
    bool respelt = false;

private:
    void fail(const std::string& path, std::string detail) {
        report.problems.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }

    void follow() {
        const type_outline* reader = &type_.current;
        const auto skipped = static_cast<std::size_t>(saved_.version - type_.oldest);
        const auto steps = std::span(type_.steps).subspan(skipped);
        const bool through_value = std::ranges::any_of(
            steps, [](const guarded_step& step) { return step.run != nullptr && !(step.reads && step.writes); });
        for (const guarded_step& step : steps) {
            if (step.reads || step.writes) {
                reader = step.reads ? &*step.reads : nullptr;
                break;
            }
            if (step.run != nullptr) edits_.push_back(step.run);
        }
        // A step that takes a `value` and returns a struct reads whatever its code says.
        if (reader == nullptr) return load_made_up_save({});

        // An edit may mend one use of a struct and forget another.
        constexpr std::size_t most_uses = 256;
        comparison found = outline_comparer::compare(saved_.types, *reader, edits_.empty() ? 1 : most_uses);
        respelt = found.respelt;
        for (const breaking_change& change : found.breaks) {
            if (edits_.empty()) {
                const bool bumped = saved_.version < type_.version.number;
                fail(change.path, concat({change.cause, "; ", change.fix,
                                          bumped ? ", or handle it in the migration"
                                                 : ", or raise the version and add a migration"}));
            } else {
                try_edits(change);
            }
        }
        if (through_value && report) load_made_up_save({});
        for (const breaking_change& change : found.breaks) {
            if (!edits_.empty() && report) load_made_up_save(change.victim);
        }
    }

    void try_edits(const breaking_change& change) {
        const sample before = sampler::make(saved_.types, change.victim);
        result<std::string> text = to_json(before.json);
        for (const erased_step edit : edits_) {
            if (const result<void> done = text ? edit(*text, reading_, style_) : result<void>(); !done)
                text = done.error();
        }
        const result<value> after = text ? from_json<value>(*text) : text.error();
        if (!after) {
            (proven_ ? report.warnings : report.problems)
                .push_back({.code = errc::migration_failed,
                            .detail = concat({"this changed, and the migration refused a made-up save (",
                                              after.error().message(), "), so only old_saves can test it"}),
                            .path = change.path});
            return;
        }
        const value* const was = find_pointer(before.json, before.pointer);
        const value* const is = find_pointer(*after, before.pointer);
        if (was != nullptr && is != nullptr ? *was != *is : was != is) return;
        fail(change.path, concat({change.cause, ", and the migration leaves it as it is; ", change.fix,
                                  ", or handle it in the migration"}));
    }

    /// A step may touch a value and still lose it, under a misspelt key or in a form that the new type cannot read.
    void load_made_up_save(const sample_plan& plan) {
        // Made-up ids and times do not load, and must not hide what comes after them.
        const made_up_text made_up;
        read_options forgiving = reading_;
        forgiving.salvage = true;
        forgiving.context.add(made_up);
        const std::string body = to_json(sampler::make(saved_.types, plan).json).value_or({});
        const result<void> loaded =
            type_.load({.header = {.version = saved_.version}, .body = body, .style = style_}, forgiving);
        if (!loaded && !proven_) {
            fail("", concat({"a made-up save does not load (", loaded.error().message(),
                             "), so only old_saves can test the migration"}));
        }
        for (warning note : loaded.warnings()) {
            const bool lost =
                note.code == errc::unknown_key || note.code == errc::unknown_name || note.code == errc::dropped_value;
            if (!lost || note.detail.find(made_up.refusal) != std::string::npos) continue;
            note.code = errc::breaking_change;
            report.problems.push_back(std::move(note));
        }
    }

    const guarded_type& type_;
    const saved_shape& saved_;
    read_options reading_;
    json_style style_;
    bool proven_;
    std::vector<erased_step> edits_;
};

/// An enumerator whose name was missed is saved as a number, which the guard cannot watch.
inline void check_enum_names(guard_report& report, const type_outline& types) {
    std::vector<std::string> paths(types.size());
    std::vector<bool> placed(types.size());
    placed[0] = true;
    std::string unsure;
    // A node comes after the one in which it is first used.
    for (std::size_t at = 0; at < types.size(); ++at) {
        const outline_node& node = types[at];
        for (std::size_t i = 0; i < node.parts.size() && node.kind != shape::enumeration; ++i) {
            const std::size_t part = node.parts[i].node;
            if (!placed[part]) paths[part] = part_path(paths[at], node, i);
            placed[part] = true;
        }
        if (node.seems_to_miss_names) {
            report.problems.push_back({.code = errc::unnamed_value,
                                       .detail = "this enum seems to have enumerators past the range in which names "
                                                 "are looked for; give its enumeration(...) a .range(), with an "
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

}  // namespace keepsake::detail::schema
