#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/losses.hpp>
#include <keepsake/detail/guard/old_saves.hpp>
#include <keepsake/detail/guard/stand_in.hpp>
#include <keepsake/detail/guard/union_cases.hpp>
#include <keepsake/detail/load/load_policy.hpp>

namespace keepsake::detail::guard {

/// Finds where the migrations put each value of an old save, and judges it against what reads it there. A value that
/// arrives as it was must suit its new type. One that arrives changed has been converted, and only has to load.
class migration_trace {
public:
    /// `proven` tells that a real save has been through these migrations.
    migration_trace(verdict& out, stretch steps, const store_options& store, bool proven)
        : out_(out),
          way_(std::move(steps)),
          before_(*way_.from),
          after_(*way_.to),
          reading_(watchful_read(store)),
          samples_(before_, style_of(store).dialect, shared_),
          stand_ins_(reading_.context, shared_),
          // Between two structs, the compiler has seen to it that every value fits.
          typed_(way_.takes_struct() && way_.read == nullptr),
          excused_(proven || typed_) {
        // Made-up ids do not load, and must not hide what comes after them.
        reading_.salvage = !typed_;
        reading_.caller.made_it_up = reading_.caller.skips_hooks = true;
        reading_.caller.style = style_of(store);
    }

    void run() {
        const result<value> plain = way_.migrate(samples_.whole(before_[0]), reading_);
        if (!plain) return refused("", plain.error(), excused_);
        load(*plain);
        constexpr std::size_t most_places = 20000;
        places_ = places_of(before_, 3, most_places / 20);
        if (places_.empty()) places_ = places_of(before_, 2, most_places);
        if (places_.empty()) {
            const std::string count = std::to_string(most_places);
            return unknown("", concat({"a save has more than ", count, " places to follow"}), excused_);
        }
        results_.resize(places_.size());
        for (std::size_t at = 0; at < places_.size(); ++at) follow(at);
        loss_judge losses{out_, before_, after_, places_, results_, filled_, way_.hides_output};
        union_judge unions{out_, before_, after_, samples_};
        for (std::size_t at = 0; at < places_.size(); ++at) {
            if (results_[at].is_passed_over) continue;
            if (results_[at].arrives) try_aliases(places_[at]);
            try_id(at);
            const place& holder = places_[places_[at].parent];
            if (at != 0 && way_.read != nullptr && !results_[places_[at].parent].migrates_itself) {
                unions.judge(before_[holder.node], part_at(before_, places_, places_[at]), places_[at].path,
                             [&](const value& object) { return attempt(holder, object, excused_); });
            }
            if (results_[at].vanishes) losses.judge(at);
        }
        out_.links.compare(before_, after_, [this](const std::string& path, auto cause, auto fix) {
            if (said_.insert(path + cause).second) out_.fail(path, concat({cause, "; ", fix}));
        });
    }

private:
    /// What the migrations made of saves that differ in one place, and where they differ.
    struct traced_saves {
        std::vector<value> saves{};
        std::vector<destination> destinations{};
        /// The values that the first and the last of the saves were given.
        value first{};
        value last{};
    };

    void unknown(const std::string& path, const std::string& cause, bool excused) {
        if (!said_.insert(cause).second) return;
        (excused ? out_.doubts : out_.problems)
            .push_back({.code = errc::migration_failed,
                        .detail = cause + ", so only old_saves can test the migration",
                        .path = path});
    }

    void refused(const std::string& path, const error& why, bool excused) {
        if (why.detail.find(needs_game_code) != std::string::npos)
            return unknown(path, std::string(needs_game_code), true);
        unknown(path, concat({"a made-up save was refused (", why.message(), ")"}), excused);
    }

    void fail(const place& here, const std::string& cause, const std::string& fix) {
        if (!said_.insert(here.path + cause).second) return;
        out_.fail(here.path,
                  concat({cause, ", and the migration leaves it as it is; ", fix, ", or handle it in the migration"}));
    }

    void lost(error note) {
        note.code = errc::breaking_change;
        note.detail.insert(0, "after the migration: ");
        if (said_.insert(any_element(note.path)).second) out_.problems.push_back(std::move(note));
    }

    void load(const value& migrated) {
        if (way_.read == nullptr) return;
        const result<void> loaded = stand_ins_.read(*way_.read, with_table(migrated), reading_);
        if (!loaded) refused("", loaded.error(), excused_);
        for (const warning& note : loaded.warnings()) {
            const bool loses = note.code == errc::unknown_key || note.code == errc::unknown_name ||
                               note.code == errc::dropped_value || note.code == errc::missing_field;
            if (!loses || note.detail.find(complaint::made_up) != std::string::npos) continue;
            // A made-up pointer names no object, so a list leaves it out.
            if (note.detail.find("nothing in the save owns") != std::string::npos) continue;
            const bool is_refusal =
                note.code == errc::dropped_value && note.detail.find("in the migration from") != std::string::npos;
            is_refusal ? refused("", note, excused_) : lost(note);
        }
    }

    /// Migrates a save that has `leaf` here, or lacks the field, and reports it if it is refused.
    result<value> attempt(const place& here, const std::optional<value>& leaf, bool excused,
                          const std::string& alias = {}) {
        result<value> migrated = way_.migrate(samples_.save_with(here.route, leaf, alias), reading_);
        if (!migrated) refused(here.path, migrated.error(), excused);
        return migrated;
    }

    void try_leaf(const place& here, const value& leaf, const std::string& alias = {}) {
        if (const result<value> migrated = attempt(here, leaf, excused_, alias)) load(*migrated);
    }

    /// Compares each save with the first two, as a migration may leave out or merge some of the values.
    traced_saves trace(const place& here, const value::array& leaves) {
        const bool is_enum = before_[here.node].kind == shape::enumeration;
        traced_saves found;
        for (const value& leaf : leaves) {
            // The enumerators that follow are tried only if there is something against them.
            if (!found.destinations.empty() && (!is_enum || found.saves.size() == 32)) break;
            result<value> migrated = way_.migrate(samples_.save_with(here.route, leaf), reading_);
            if (!migrated) {
                // A save may well hold any enumerator, but perhaps not any number or text.
                if (!leaf.contains(marker_key)) refused(here.path, migrated.error(), excused_ || !is_enum);
                continue;
            }
            for (destination& one : arrivals(found, *migrated, 2)) {
                const auto same = [&one](const destination& known) { return known.same_reader(one); };
                if (std::ranges::none_of(found.destinations, same)) found.destinations.push_back(std::move(one));
            }
            if (found.saves.empty()) found.first = leaf;
            found.saves.push_back(*std::move(migrated));
            found.last = leaf;
        }
        if (found.saves.empty()) unknown(here.path, "the migration refused every made-up value here", excused_);
        return found;
    }

    [[nodiscard]] std::vector<destination> arrivals(const traced_saves& known, const value& migrated,
                                                    std::size_t most) const {
        std::vector<destination> all;
        for (std::size_t i = 0; i < (std::min)(known.saves.size(), most); ++i)
            destination_finder{after_, all}.walk(0, migrated, known.saves[i], "");
        return all;
    }

    void follow(std::size_t at) {
        const place& here = places_[at];
        const outline_node& old = before_[here.node];
        const value::array scalars = samples_.scalars(old);
        if (results_[here.parent].migrates_itself) {
            results_[at].migrates_itself = results_[at].arrives = true;
            return try_leaf(here, samples_.whole(old));
        }
        if (way_.passes_over(here.route, reading_.context)) return leave_unjudged(at);
        if (old.kind == shape::reference && way_.takes_struct()) {
            // The step would get a pointer only if the save had its object too.
            results_[at].arrives = !old.wraps();
            return unknown(here.path, "a step that takes a struct cannot be given pointers between objects", true);
        }
        if (scalars.empty() && typed_) return;
        if (old.any_length && !way_.takes_struct()) try_leaf(here, sampler::empty(old));
        const value whole = samples_.whole(old);
        if (old.kind == shape::optional) return try_leaf(here, value());
        if (old.kind == shape::variant) return;

        // What holds other values is found by giving it one more.
        value more = whole;
        if (value::array* const list = more.as_array(); list != nullptr && !list->empty()) {
            list->push_back(value(list->back()));
        } else if (old.kind == shape::map) {
            more = sampler::empty(old);
        } else {
            more[marker_key] = whole.size() == 0 ? value(1) : whole.as_object()->begin()->value;
        }
        const traced_saves found = trace(here, scalars.empty() ? value::array{whole, more} : scalars);
        if (found.saves.empty()) return;

        const std::size_t earlier = out_.problems.size();
        for (const destination& end : found.destinations) {
            if (!end.kept_as.empty()) {
                if (said_.insert(kept_cause(end.kept_as)).second)
                    out_.doubt(here.path, concat({kept_cause(end.kept_as), "; ", kept_fix}));
                filled_.insert(end.through.begin(), end.through.end());
                if (before_[places_[here.parent].node].kind == shape::variant)
                    out_.links.structs.insert({{here.node, *end.node}, here.path});
            } else if (end.node) {
                if (!arrives_unmigrated(at, found, end)) judge(at, found, end);
                if (!scalars.empty() && earlier == out_.problems.size()) try_others(at, found, end);
                filled_.insert(end.field);
                filled_.insert(end.through.begin(), end.through.end());
                out_.added.insert(end.unset.begin(), end.unset.end());
                std::ranges::copy(end.unset, std::back_inserter(results_[places_[with_optionals(at)].parent].unset));
            } else {
                lost({.detail = "no field has this key", .path = end.pointer});
            }
        }
        if (earlier == out_.problems.size()) {
            // The second value of a container, or of an enum with one name, may be one that no save has.
            const std::size_t real = old.kind == shape::enumeration ? old.parts.size() : scalars.size();
            for (std::size_t i = 0; i < found.saves.size() && (i == 0 || i < real); ++i) load(found.saves[i]);
            if (scalars.empty() && (old.kind == shape::map || (old.kind == shape::sequence && !old.size))) {
                try_leaf(here, sampler::empty(old));
            }
        }
        if (old.kind == shape::record && !found.destinations.empty()) results_[at].intact = found.destinations[0];
        results_[at].vanishes = !scalars.empty() && found.destinations.empty();
        if (!found.destinations.empty()) note_arrival(at);
    }

    void note_arrival(std::size_t at) {
        for (; !results_[at].arrives; at = places_[at].parent) results_[at].arrives = true;
    }

    /// It is not taken for lost, and only the outermost of such places is reported.
    void leave_unjudged(std::size_t at) {
        note_arrival(at);
        results_[at].is_passed_over = true;
        if (results_[places_[at].parent].is_passed_over) return;
        const char* const hint = way_.taken->is_kept ? "" : "; a step that takes its struct by reference gets more";
        out_.doubts.push_back({.code = errc::migration_failed,
                               .detail = concat({needs_game_code, ", so only old_saves can test this value", hint}),
                               .path = places_[at].path});
    }

    [[nodiscard]] probe probe_at(const place& here) {
        return {out_, here.path, before_[here.node],
                [this, &here](const value& leaf) { return attempt(here, leaf, true); }};
    }

    /// Tries a value that has arrived in other sizes, and in other positions in the lists and maps around it.
    void try_others(std::size_t at, const traced_saves& found, const destination& end) {
        const place& here = places_[at];
        const outline_node& now = after_[*end.node];
        const auto counts = [](const outline_node& node) {
            return node.kind == shape::integer || node.kind == shape::floating;
        };
        if (counts(before_[here.node]) && counts(now) && end.json && !end.is_key && found.destinations.size() == 1) {
            probe_at(here).number(end, now, found.last, find_pointer(found.saves[0], end.pointer));
        }
        if (found.saves.size() < 2 || found.saves.front() == found.saves.back()) return;
        for (; at != 0; at = places_[at].parent) {
            const place& element = places_[at];
            const outline_node& holder = before_[places_[element.parent].node];
            const bool is_element =
                holder.kind == shape::sequence || (holder.kind == shape::map && element.route.back() == 1);
            if (!is_element || results_[element.parent].counted) continue;
            const auto inside = std::span(here.route).subspan(element.route.size());
            const value a = samples_.save_with(inside, found.first, {}, element.node);
            const value b = samples_.save_with(inside, found.last, {}, element.node);
            // They are alike if it is the key of a keyed map that differs.
            if (samples_.collection(holder, &a, nullptr) == samples_.collection(holder, &b, nullptr)) continue;
            results_[element.parent].counted = true;
            probe_at(places_[element.parent]).elements(samples_, a, b, end.in_collection);
        }
    }

    /// Whether a struct arrives as an object that the reader has yet to migrate. If it arrives as it was, it is checked
    /// as if there were no steps around it. Otherwise it only has to load.
    bool arrives_unmigrated(std::size_t at, const traced_saves& found, const destination& end) {
        const place& here = places_[at];
        const outline_node& old = before_[here.node];
        const outline_node& now = after_[*end.node];
        if (old.kind != shape::record || now.kind != old.kind || !end.json || (at == 0 && way_.of_object)) return false;
        const auto is_kept = [&end](const value::member& sent) { return (*end.json)[sent.key] == sent.value; };
        const bool behind = is_behind(*end.json, now);
        if ((behind || (!old.marks.empty() && old.marks != now.marks)) &&
            std::ranges::all_of(*found.last.as_object(), is_kept)) {
            comparison compared = outline_comparer::compare(before_, after_, here.node, *end.node);
            for (const breaking_change& change : compared.breaks) {
                if (change.path.empty()) fail(here, change.cause, change.fix);
            }
            for (old_objects& objects : compared.migrated) {
                objects.path.insert(0, here.path);
                out_.migrated.push_back(std::move(objects));
            }
        }
        if (behind) out_.links.structs.insert({{here.node, *end.node}, here.path});
        results_[at].migrates_itself = results_[at].migrates_itself || behind;
        return behind;
    }

    void judge(std::size_t at, const traced_saves& found, const destination& end) {
        const place& here = places_[at];
        const outline_node& old = before_[here.node];
        const outline_node& now = after_[*end.node];
        if (old.kind == shape::enumeration && now.kind == old.kind) {
            // A second enum that is worked out from the first may have some of its numbers by chance.
            const auto shares_name = [&now](const outline_part& was) { return now.find(was.name) != nullptr; };
            if (found.destinations.size() > 1 && std::ranges::none_of(old.parts, shares_name)) return;
            judge_enumerators(here, found, end);
        }
        if (end.is_optional && with_optionals(at) != at) judge_empty(places_[here.parent], end);
        if (way_.read == nullptr) return;
        // How large a number can get that is worked out from this one and kept elsewhere, only the author knows.
        const bool is_number = old.kind == shape::integer || old.kind == shape::floating;
        if (is_number && !end.holds(found.last) && end.field != nullptr && !here.path.ends_with("/" + end.field->name))
            return;
        if (old.kind == shape::reference) {
            const outline_node& pointer = after_[end.reference.value_or(*end.node)];
            if (end.holds(found.last) && (!end.reference || !fits(before_, old, pointer)))
                fail(here, change_of_type(old, pointer), "keep the old type");
            if (end.reference) out_.links.pointers.insert({{here.node, *end.reference}, here.path});
        } else if (old.kind == shape::record) {
            if (now.kind == old.kind) {
                out_.links.structs.insert({{here.node, *end.node}, here.path});
                for (const breaking_change& change : outline_comparer::compare(before_, after_, old, now).breaks)
                    fail(here, change.cause, change.fix);
            } else if (now.kind == shape::free_form &&
                       (old.has_identity || before_[places_[here.parent].node].has_rows)) {
                fail(here, change_of_type(old, now), "keep the old type");
            }
        } else if (old.kind == shape::sequence || old.kind == shape::tuple || old.kind == shape::map) {
            if (!fits_capacity(old, now) && old.kind == shape::sequence && !old.size && !old.unique)
                try_leaf(here, value::array(*now.capacity + 1, samples_.whole(before_[old.parts[0].node])));
            // The reader reports any other change, but it sorts and merges elements without a word.
            if ((now.unique && !old.unique && (now.kind != shape::map || old.kind == shape::map)) ||
                (now.sorted && !old.sorted) || (old.unique && !fits_capacity(old, now))) {
                fail(here, change_of_type(old, now), "keep the old type");
            }
        } else {
            comparison compared = outline_comparer::compare(before_, after_, here.node, *end.node);
            if (end.in_unique) std::ranges::move(merged_names(old, now, {}), std::back_inserter(compared.breaks));
            for (const breaking_change& change : compared.breaks) {
                if (passes_harmed_value(here, found, end, change)) fail(here, change.cause, change.fix);
            }
            for (const breaking_change& change : compared.doubts) {
                if (passes_harmed_value(here, found, end, change, false))
                    out_.doubt(here.path, change.cause + "; " + change.fix);
            }
        }
        judge_field(at, found, end);
    }

    /// Whether a save with `leaf` here, or without the field, makes it to `end` in a state that `harmed` picks out.
    template <class Harmed>
    bool harms(const place& here, const std::optional<value>& leaf, const traced_saves& found, const destination& end,
               Harmed harmed, bool must_load = true) {
        const result<value> migrated = attempt(here, leaf, excused_ || !must_load);
        if (!migrated) return false;
        for (const destination& one : arrivals(found, *migrated, 3)) {
            if (one.same_reader(end) && harmed(one)) return true;
        }
        if (must_load) load(*migrated);
        return false;
    }

    bool passes_harmed_value(const place& here, const traced_saves& found, const destination& end,
                             const breaking_change& change, bool must_load = true) {
        const outline_node& now = after_[*end.node];
        const bool takes_any_text = now.kind == shape::string && !now.size && now.unit.empty();
        const value::array any(1, samples_.whole(before_[here.node]));
        for (const value& harmed : change.harmed_values.empty() ? any : change.harmed_values) {
            if (takes_any_text && harmed.as_string() != nullptr) continue;
            if (harms(here, harmed, found, end, [&](const destination& one) { return one.holds(harmed); }, must_load))
                return true;
        }
        return false;
    }

    /// Where numbers have moved, a cast or a wrong table gives an enumerator another's meaning.
    void judge_enumerators(const place& here, const traced_saves& found, const destination& end) {
        const outline_node& old = before_[here.node];
        const outline_node& now = after_[*end.node];
        const bool renumbered = std::ranges::any_of(old.parts, [&](const outline_part& was) {
            return now.find(was.name) != nullptr && now.find(was.name)->bits != was.bits;
        });
        for (const outline_part& was : old.parts) {
            const outline_part* const right = now.find(was.name);
            if (!renumbered || right == nullptr) continue;
            const value sent = enumerator_json(old, was);
            const auto misread = [&](const destination& one) {
                // One that a `value` keeps as it was is reported as a change of type.
                if (!one.json || (way_.read != nullptr && one.holds(sent))) return false;
                const outline_part* const is = enumerator_at(now, *one.json);
                return is != right && (old.by_number || (is != nullptr && is->bits == was.bits));
            };
            if (!harms(here, sent, found, end, misread)) continue;
            out_.fail(here.path, concat({"the enum's numbers have changed, and the migration turns ",
                                         in_quotes(was.name), " into something else; convert it by name"}));
        }
    }

    void judge_empty(const place& optional, const destination& end) {
        const result<value> migrated = way_.migrate(samples_.save_with(optional.route, value()), reading_);
        const value* const held = migrated ? find_pointer(*migrated, end.pointer) : nullptr;
        if (held == nullptr || held->is_null() || *held == value("")) return;
        out_.doubt(optional.path,
                   "the migration gives a value to an optional that was empty; make sure that it should");
    }

    /// The outermost of the optionals around a place, or else the place.
    [[nodiscard]] std::size_t with_optionals(std::size_t at) const {
        while (at != 0 && before_[places_[places_[at].parent].node].wraps()) at = places_[at].parent;
        return at;
    }

    /// A save from before the field was added lacks its key.
    void judge_field(std::size_t at, const traced_saves& found, const destination& end) {
        at = with_optionals(at);
        const place& here = places_[at];
        const outline_node& holder = before_[places_[here.parent].node];
        if (at == 0 || holder.kind != shape::record || end.field == nullptr || way_.takes_struct()) return;
        const outline_part& was = holder.parts[here.route.back()];
        if (was.name != end.field->name && !was.added_later) return;
        for (const breaking_change& change : outline_comparer::compare(before_, after_, was, *end.field).breaks) {
            if (!change.lacks_key || harms(here, {}, found, end, [](const destination& one) { return !one.json; })) {
                fail(here, change.cause, change.fix);
            }
        }
    }

    /// Whether the migrations leave a pointer to `node` as it is. One that has no place is outside what they see.
    [[nodiscard]] bool keeps_pointer_to(std::size_t node) const {
        std::set<std::size_t> placed;
        for (std::size_t at = 0; at != places_.size(); ++at) {
            const std::size_t pointer = places_[at].node;
            if (before_[pointer].points_to(node) && results_[at].arrives) return true;
            placed.insert(pointer);
        }
        for (std::size_t pointer = 0; pointer != before_.size(); ++pointer) {
            if (before_[pointer].points_to(node) && !placed.contains(pointer)) return true;
        }
        return false;
    }

    /// Pointers name an object by its id, so a migration must keep each id, and only once. A row's is not in its
    /// object.
    void try_id(std::size_t at) {
        const place& here = places_[at];
        if (way_.takes_struct() || !before_[here.node].has_identity) return;
        const outline_node& holder = before_[places_[here.parent].node];
        if (!holder.is_hierarchy || !holder.has_rows) {
            value object = samples_.whole(before_[here.node]);
            object["$id"] = "1";
            const result<value> first = attempt(here, object, true);
            if (!first) return;
            if (count_ids(*first) > count_ids(samples_.save_with(here.route, object)) && way_.read != nullptr)
                out_.fail(here.path, "the migration copies this object with its \"$id\"; erase that from the copy");
            object["$id"] = "2";
            if (const result<value> second = attempt(here, object, true); !second || *first != *second) return;
        } else if (results_[at].arrives) {
            return;
        }
        if (!is_pointed_to(before_, here.node)) return;
        // A migration may clear just the pointers that have this id, which only a real save can show.
        out_.lose(
            results_[at].arrives || (!excused_ && keeps_pointer_to(here.node)), here.path,
            "the migration drops the \"$id\" by which pointers may name this object; carry it over, or clear them");
    }

    /// Older saves have the names that are aliases in this edition.
    void try_aliases(const place& here) {
        if (way_.takes_struct()) return;
        const outline_node& old = before_[here.node];
        for (const outline_part& part : old.parts) {
            if (old.kind != shape::enumeration || old.by_number) break;
            for (const std::string& alias : part.aliases) try_leaf(here, alias);
        }
        if (here.route.empty()) return;
        for (const std::string& alias : part_at(before_, places_, here).aliases)
            try_leaf(here, samples_.whole(old), alias);
    }

    verdict& out_;
    stretch way_;
    const type_outline& before_;
    const type_outline& after_;
    read_options reading_;
    shared_parts shared_;
    sampler samples_;
    stand_in_reader stand_ins_;
    bool typed_;
    /// What cannot be tried is a doubt, not a problem.
    bool excused_;
    std::vector<place> places_;
    std::vector<place_result> results_;
    /// The new fields that some old value affects.
    std::set<const outline_part*> filled_;
    std::set<std::string> said_;
};

}  // namespace keepsake::detail::guard
