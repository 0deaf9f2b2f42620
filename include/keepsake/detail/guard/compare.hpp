#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/defaults.hpp>
#include <keepsake/detail/guard/fits.hpp>

namespace keepsake::detail::guard {

/// A change that loses something, and the saves that it would harm.
struct breaking_change {
    std::string path;
    std::string cause;
    std::string fix;
    /// For a number, a string or an enum: values that it harms. Empty if it harms them all.
    value::array harmed_values{};
    /// It harms saves that do not have the field.
    bool lacks_key{};
    /// The path of the innermost type around it that has versions, unless that is the root.
    std::string owner{};
};

/// What a comparison leaves for later checks, and for the next snapshot.
struct loose_ends {
    /// The new outline's fields that some old saves lack.
    std::set<const outline_part*> added{};
    /// Old files load, but new ones are spelt differently, so the new outline cannot stand in for the old one.
    bool respelt{};
    /// What has not been compared, as a migration comes between.
    std::vector<old_objects> migrated{};
    pointer_check links{};
};

struct comparison : loose_ends {
    std::vector<breaking_change> breaks{};
    /// Changes that harm only saves of which there is no sign, or that only their author can judge.
    std::vector<breaking_change> doubts{};
};

/// Enumerators or tags that an alias makes one. That loses an entry where they are, or are in, a unique key.
inline std::vector<breaking_change> merged_names(const outline_node& old, const outline_node& now,
                                                 const std::string& path) {
    std::vector<breaking_change> merged;
    if (old.kind != now.kind || (old.kind != shape::enumeration && old.kind != shape::variant)) return merged;
    for (const outline_part& was : old.parts) {
        const outline_part* const is = now.find(was.name);
        if (is == nullptr || is->name == was.name) continue;
        const auto twin = std::ranges::find_if(
            old.parts, [&](const outline_part& other) { return &other != &was && now.find(other.name) == is; });
        if (twin == old.parts.end()) continue;
        merged.push_back({path,
                          concat({in_quotes(was.name), " and ", in_quotes(twin->name),
                                  " were two keys and are now one, so a save with both would lose one"}),
                          "keep them apart", value::array(1, enumerator_json(old, was))});
    }
    return merged;
}

inline std::string kept_cause(std::string_view tag) {
    return concat({"the tag ", in_quotes(tag), " is gone, so .otherwise keeps its objects, but not as their type"});
}
inline constexpr std::string_view kept_fix = "if it was renamed, give the new tag an alias";

/// Finds where a file of one outline would not load, whole and with the same meaning, into a type of another.
class outline_comparer {
public:
    /// Compares two nodes and all that is in them. A type that is used again and again is reported in its first place.
    static comparison compare(const type_outline& before, const type_outline& after, std::size_t from = 0,
                              std::size_t to = 0) {
        outline_comparer comparer(before, after);
        comparer.node(from, to, "");
        comparer.found_.links.compare(before, after, [&](const auto&... change) { comparer.fail(change...); });
        return std::move(comparer.found_);
    }

    /// Compares what two structs declare, but not their fields.
    static comparison compare(const type_outline& before, const type_outline& after, const outline_node& old,
                              const outline_node& now) {
        outline_comparer comparer(before, after);
        comparer.declarations(old, now, "");
        return std::move(comparer.found_);
    }

    /// Compares what two fields declare, but not their types.
    static comparison compare(const type_outline& before, const type_outline& after, const outline_part& was,
                              const outline_part& is) {
        outline_comparer comparer(before, after);
        comparer.field(was, is, "", compare(before, after, was.node, is.node).breaks.empty());
        return std::move(comparer.found_);
    }

private:
    outline_comparer(const type_outline& before, const type_outline& after) : before_(before), after_(after) {}

    breaking_change& fail(const std::string& path, std::string_view cause, std::string_view fix) {
        found_.breaks.push_back({path, std::string(cause), std::string(fix)});
        return found_.breaks.back();
    }

    void doubt(const std::string& path, std::string_view cause, std::string_view fix, value::array harmed_values = {}) {
        found_.doubts.push_back({path, std::string(cause), std::string(fix), std::move(harmed_values)});
    }

    void part(const outline_node& old, std::size_t index, std::size_t to, const std::string& path) {
        node(old.parts[index].node, to, part_path(path, old, index));
    }

    /// Checks a key, or an element of a set, for merged names. It has a walk of its own, as its type may be used
    /// elsewhere too.
    void key(std::size_t from, std::size_t to, const std::string& path) {
        const outline_node& old = before_[inside_optionals(before_, from)];
        const outline_node& now = after_[inside_optionals(after_, to)];
        if (!seen_as_key_.insert({from, to}).second) return;
        for (breaking_change& change : merged_names(old, now, path)) found_.breaks.push_back(std::move(change));
        if (old.kind == shape::enumeration || now.kind == shape::enumeration || now.parts.empty()) return;
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part* const match =
                old.is_shared() ? now.find(old.parts[i].name) : &now.parts[i % now.parts.size()];
            if (match != nullptr) key(old.parts[i].node, match->node, part_path(path, old, i));
        }
    }

    /// Judges an enum that is now a string, and a time whose precision has changed.
    void text(const outline_node& old, const outline_node& now, const std::string& path) {
        if (old.kind == shape::enumeration && !old.closed) {
            doubt(path, "the enum is now a string, which would not load a value that had no name",
                  "that does no harm if no save has one", value::array(1, unnamed_number(old)));
        } else if (old.unit == time_unit && old.tick == 0 && now.tick > finest_tick) {
            doubt(path, "the snapshot does not say how fine this time was",
                  "that does no harm if it was no finer than it is now");
        } else if (old.tick > finest_tick && now.tick == finest_tick) {
            doubt(path, "the time is now so fine that it may hold only the years 1678 to 2261",
                  "that does no harm if no save has another");
        }
    }

    void node(std::size_t from, std::size_t to, const std::string& path) {
        const outline_node& old = before_[from];
        const outline_node& now = after_[to];
        if (now.wraps() && (now.kind == shape::optional || old.kind != shape::reference)) {
            const std::size_t held = now.parts[0].node;
            return old.kind == now.kind ? part(old, 0, held, path) : node(from, held, path);
        }
        found_.respelt = found_.respelt || old.kind != now.kind || old.unit != now.unit || old.has_rows != now.has_rows;
        if (!fits(before_, old, now)) {
            fail(path, change_of_type(old, now), "keep the old type").harmed_values = values_that_do_not_fit(old, now);
            // A migration may mend the width of an enum and forget its names.
            if (old.kind == shape::enumeration && now.kind == old.kind) enumeration(old, now, path);
            return;
        }
        seen_as_key_.clear();
        if (now.unique) key(old.parts[old.kind == now.kind ? 0 : 1].node, now.parts[0].node, part_path(path, old, 0));
        if (now.kind == shape::reference) {
            found_.links.pointers.insert({{from, to}, path});
            if (old.wraps()) part(old, 0, now.parts[0].node, path);
        } else if (now.kind == shape::free_form && holds_links(before_, from)) {
            fail(path, "it held pointers, or objects that they name, and is now any value", "keep the old type");
        } else if (now.kind == shape::string) {
            text(old, now, path);
        } else if (now.kind == shape::map) {
            map(old, now, path);
        } else if (now.kind == shape::sequence || now.kind == shape::tuple) {
            elements(old, now, path);
        } else if (old.is_shared() && old.kind == now.kind && seen_.insert({from, to}).second) {
            found_.links.structs.insert({{from, to}, path});
            const std::size_t earlier = found_.breaks.size();
            if (!marks_suit(old, now, path)) return;
            if (is_behind(with_marks({}, old), now)) {
                identity(old, now, path);
                return found_.migrated.push_back({rooted_at(before_, from), rooted_at(after_, to), from, path});
            }
            named_parts(old, now, path);
            if (now.marks.empty()) return;
            for (breaking_change& change : std::span(found_.breaks).subspan(earlier)) {
                if (change.owner.empty() && to != 0) change.owner = path;
            }
        }
    }

    /// Whether every old object is taken for the version that it is, and that version can be read.
    bool marks_suit(const outline_node& old, const outline_node& now, const std::string& path) {
        const std::size_t earlier = found_.breaks.size();
        found_.respelt = found_.respelt || old.marks != now.marks;
        for (const outline_mark& was : old.marks) {
            const outline_mark* const is = mark_under(now, was.key);
            const std::string unmarked = std::to_string(was.unmarked);
            if (is == nullptr) {
                fail(path,
                     concat({"the objects hold their version under ", in_quotes(was.key), ", which is no longer read"}),
                     concat({"keep .versioned(", unmarked, ", \"", was.key, "\")"}));
            } else if (is->unmarked != was.unmarked) {
                fail(path,
                     concat({"an object without ", in_quotes(was.key), " was of version ", unmarked,
                             " and would now be of ", std::to_string(is->unmarked)}),
                     concat({"keep .versioned(", unmarked, ")"}));
            }
        }
        for (const outline_mark& is : now.marks) {
            if (const outline_part* const field = old.find(is.key); field != nullptr &&
                                                                    mark_under(old, is.key) == nullptr &&
                                                                    field->initial != std::to_string(is.unmarked)) {
                fail(path, concat({"the field ", in_quotes(is.key), " would now be taken for the objects' version"}),
                     "give .versioned() another key");
            }
            const int version = version_in(old, is);
            const std::string objects = "the objects are of version " + std::to_string(version);
            if (version > is.current)
                fail(path, objects + ", which is now too new to load", "put their type's version back");
            if (version < is.oldest)
                fail(path, objects + ", from which no migration leads", "lower their type's oldest_version");
        }
        return earlier == found_.breaks.size();
    }

    void elements(const outline_node& old, const outline_node& now, const std::string& path) {
        if (old.kind == shape::map) return part(old, 1, now.parts[0].node, path);
        if (old.parts.empty() || now.parts.empty()) return;
        for (std::size_t i = 0; i < (std::max)(old.parts.size(), now.parts.size()); ++i) {
            part(old, i % old.parts.size(), now.parts[i % now.parts.size()].node, path);
        }
    }

    void map(const outline_node& old, const outline_node& now, const std::string& path) {
        bool same = old.form == now.form && old.key_name == now.key_name && old.value_name == now.value_name;
        if (old.form == map_form::keyed && now.form == map_form::keyed) {
            const outline_part* const key = after_[now.parts[1].node].find(old.key_name);
            // A migration of the elements may rename the field that keys them.
            same = same || is_behind(with_marks({}, before_[old.parts[1].node]), after_[now.parts[1].node]) ||
                   (key != nullptr && key->name == now.key_name);
        }
        found_.respelt = found_.respelt || !same;
        if (!same && !reads_other_layout(old, now)) {
            fail(path, change_of_type(old, now), "keep the old layout and its names");
            return;
        }
        if (old.form != map_form::keyed) part(old, 0, now.parts[0].node, path);
        part(old, 1, now.parts[1].node, path);
    }

    void identity(const outline_node& old, const outline_node& now, const std::string& path) {
        if (old.has_identity && !now.has_identity)
            fail(path, "the objects had ids, by which pointers name them", "keep .identity()");
    }

    void declarations(const outline_node& old, const outline_node& now, const std::string& path) {
        if (old.keeps_unknown_keys && !now.keeps_unknown_keys) {
            fail(path, "unknown keys were kept and would now be dropped", "keep the .unknown_keys() member");
        }
        identity(old, now, path);
        if (old.kind == shape::record && old.has_rows && now.find(table_key) != nullptr) {
            fail(child_pointer(path, table_key), "old saves have Unity's table of references under this key",
                 "give the field another name");
        }
    }

    void named_parts(const outline_node& old, const outline_node& now, const std::string& path) {
        if (old.kind == shape::enumeration) return enumeration(old, now, path);
        if (old.key_name != now.key_name) {
            const auto place = [](const outline_node& variant) {
                return variant.key_name.empty() ? "the only key" : "under the key " + in_quotes(variant.key_name);
            };
            fail(path, concat({"the tag was ", place(old), " and is now ", place(now)}), "put .key() back as it was");
            return;
        }
        declarations(old, now, path);
        std::set<const outline_part*> taken;
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part* const match = now.find(old.parts[i].name);
            const bool is_field = old.kind == shape::record;
            if (match == nullptr) {
                removed(old, i, now, path);
            } else if (!taken.insert(match).second && is_field) {
                fail(part_path(path, old, i), concat({"two fields now load into ", in_quotes(match->name)}),
                     "give each its own member");
            } else {
                const std::size_t earlier = found_.breaks.size();
                part(old, i, match->node, path);
                if (old.parts[i].added_later) found_.added.insert(match);
                if (is_field) field(old.parts[i], *match, part_path(path, old, i), earlier == found_.breaks.size());
                aliases(old, i, now, path);
                if (!match->selector.empty() && earlier == found_.breaks.size())
                    selection(old, old.parts[i], now, *match, part_path(path, old, i));
            }
        }
        for (const outline_part& added : now.parts) {
            if (old.kind != shape::record || taken.contains(&added)) continue;
            found_.added.insert(&added);
            if (!added.required) continue;
            fail(child_pointer(path, added.name), "the new field is required, and no old save has it",
                 "drop .required()");
        }
    }

    /// A save loads only if its selector still names the arm that its union holds.
    void selection(const outline_node& old, const outline_part& was, const outline_node& now, const outline_part& is,
                   const std::string& path) {
        const outline_part* const selector = old.find(was.selector);
        if (selector == nullptr || now.find(was.selector) != now.find(is.selector)) {
            fail(path, concat({"it must now go with ", in_quotes(is.selector), ", which older saves may not"}),
                 "keep the old selector, with an alias if it was renamed");
            return;
        }
        for (const outline_case& one : was.cases) {
            if (selects(after_, now, is, one)) continue;
            fail(path, other_arm(is, one), "keep its when<...>");
        }
    }

    void removed(const outline_node& old, std::size_t index, const outline_node& now, const std::string& path) {
        if (old.kind == shape::variant && now.find(other_tag) != nullptr) {
            // The tag may come back, so its shape must be remembered.
            found_.respelt = true;
            found_.links.structs.insert({{old.parts[index].node, now.find(other_tag)->node}, path});
            return doubt(path, kept_cause(old.parts[index].name), kept_fix);
        }
        if (old.kind == shape::variant && old.parts[index].name == other_tag) {
            fail(path, "objects with unknown tags were kept and would now fail the load", "keep .otherwise()");
            return;
        }
        const std::string alias = concat({".alias(\"", old.parts[index].name, "\")"});
        // With one name gone and one new, a rename is the likely cause.
        std::vector<std::string_view> added;
        for (const outline_part& candidate : now.parts) {
            if (old.find(candidate.name) == nullptr && candidate.aliases.empty()) added.push_back(candidate.name);
        }
        const std::string fix = added.size() == 1
                                    ? concat({"if it is now ", in_quotes(added[0]), ", give that ", alias})
                                    : concat({"if it was renamed, give the new one ", alias});
        const std::string name = in_quotes(old.parts[index].name);
        const bool is_field = old.kind == shape::record;
        const std::string cause =
            is_field ? "the field was removed, renamed or skipped, so its value would be lost"
                     : concat({old.kind == shape::variant ? "the tag " : "the enumerator ", name, " is gone"});
        fail(is_field ? part_path(path, old, index) : path, cause, fix + "; otherwise put it back")
            .harmed_values.push_back(enumerator_json(old, old.parts[index]));
    }

    void aliases(const outline_node& old, std::size_t index, const outline_node& now, const std::string& path) {
        const outline_part& was = old.parts[index];
        for (const std::string& alias : was.aliases) {
            if (now.find(alias) == now.find(was.name)) continue;
            const std::string cause = concat({"older saves call ", in_quotes(was.name), " by its alias ",
                                              in_quotes(alias), ", which no longer leads to it"});
            fail(old.kind == shape::record ? part_path(path, old, index) : path, cause,
                 concat({"keep .alias(\"", alias, "\")"}))
                .harmed_values.emplace_back(alias);
        }
    }

    void field(const outline_part& was, const outline_part& is, const std::string& place, bool type_is_safe) {
        if (is.required && !was.required) {
            fail(place, "the field is now required, and saves from before it was added lack it", "drop .required()")
                .lacks_key = true;
        }
        if (was.drop_unknown && !is.drop_unknown) {
            fail(place, "unknown elements were left out and would now fail the load", "keep .drop_unknown()");
        }
        // A field that states no default has those of its own fields, which have been compared.
        if (was.required || is.required || !type_is_safe) return;
        if (was.initial.empty() && is.initial.empty() && !was.added_later) return;
        const std::optional<value> before = default_of(before_, was);
        const std::optional<value> after = default_of(after_, is);
        if (!before || !after || same_meaning{before_, after_}(was.node, *before, is.node, *after)) return;
        const auto shown = [](const value& json) { return excerpt(to_json(json).value_or({})); };
        const std::string cause =
            concat({"a save without this key loaded ", shown(*before), " and would now load ", shown(*after)});
        if (was.added_later) {
            fail(place, cause,
                 "saves from before the field was added are such, so give it the old value as its initialiser")
                .lacks_key = true;
        } else if (same_meaning{before_, after_, true}(was.node, *before, is.node, *after)) {
            doubt(place, cause, "that does no harm if every save has the key");
        } else {
            fail(place, cause,
                 "use accepting::breaking_changes if every save has the key; otherwise keep the initialiser")
                .lacks_key = true;
        }
    }

    void enumeration(const outline_node& old, const outline_node& now, const std::string& path) {
        found_.respelt = found_.respelt || old.by_number != now.by_number;
        if (old.flags && !now.flags) {
            std::uint64_t bits = 0;
            std::string names;
            for (const outline_part& flag : old.parts) {
                bits |= flag.bits;
                if (flag.bits != 0) names += concat({names.empty() ? "" : "|", flag.name});
            }
            fail(path, "the enum held sets of flags", "keep .flags()")
                .harmed_values.push_back(old.by_number ? enumerator_number(old, bits) : value(names));
        }
        if (old.has_fallback && !now.has_fallback) {
            fail(path, "unknown values had a fallback and would now fail the load", "keep .fallback()")
                .harmed_values.push_back(unnamed_number(old));
        }
        if (!old.closed && now.closed) {
            fail(path, "the enum is now closed, so a saved value that has no name would be lost",
                 "use accepting::breaking_changes if no save has one; otherwise drop .closed() or .fallback()")
                .harmed_values.push_back(unnamed_number(old));
        }
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part& was = old.parts[i];
            const outline_part* const is = now.find(was.name);
            const outline_part* const successor = enumerator_at(now, enumerator_number(old, was.bits));
            if (is == nullptr && old.by_number && successor != nullptr && old.find(successor->name) == nullptr &&
                successor->aliases.empty()) {
                doubt(path,
                      concat({"the number of ", in_quotes(was.name), " now stands for ", in_quotes(successor->name)}),
                      "that does no harm if it was only renamed", value::array(1, enumerator_json(old, was)));
            } else if (is == nullptr) {
                removed(old, i, now, path);
            } else if (!old.by_number) {
                aliases(old, i, now, path);
            } else if (const value number = enumerator_number(old, was.bits);
                       number != enumerator_number(now, is->bits)) {
                fail(path,
                     concat({"the enum is stored by number, and ", in_quotes(was.name), " was ", number.number_text(),
                             " but is now ", enumerator_number(now, is->bits).number_text()}),
                     concat({"write ", is->name, " = ", number.number_text(), " and add new enumerators at the end"}))
                    .harmed_values.push_back(number);
            }
        }
    }

    const type_outline& before_;
    const type_outline& after_;
    comparison found_;
    std::set<std::pair<std::size_t, std::size_t>> seen_;
    std::set<std::pair<std::size_t, std::size_t>> seen_as_key_;
};

}  // namespace keepsake::detail::guard
