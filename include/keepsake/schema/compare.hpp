#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/schema/defaults.hpp>
#include <keepsake/schema/fits.hpp>
#include <keepsake/schema/sample.hpp>

namespace keepsake::detail::schema {

/// A change that loses something, and a way to make up a save that it would harm.
struct breaking_change {
    std::string path;
    std::string cause;
    std::string fix;
    sample_plan victim;
};

struct comparison {
    std::vector<breaking_change> breaks{};
    /// Old files load, but new ones are spelt differently, so the new outline cannot stand in for the old one.
    bool respelt{};
};

/// Finds where a file of one outline would not load, whole and with the same meaning, into a type of another.
class outline_comparer {
public:
    /// A type that is used again and again is looked at in its first `most_uses` places.
    static comparison compare(const type_outline& before, const type_outline& after, std::size_t most_uses = 1) {
        outline_comparer comparer(before, after, most_uses);
        comparer.node(0, 0, "");
        return std::move(comparer.found_);
    }

private:
    outline_comparer(const type_outline& before, const type_outline& after, std::size_t most_uses)
        : before_(before), after_(after), most_uses_(most_uses) {}

    sample_plan& fail(const std::string& path, std::string_view cause, std::string_view fix) {
        found_.breaks.push_back({path, std::string(cause), std::string(fix), {route_}});
        return found_.breaks.back().victim;
    }

    void part(const outline_node& old, std::size_t index, std::size_t to, const std::string& path) {
        route_.push_back(index);
        node(old.parts[index].node, to, part_path(path, old, index));
        route_.pop_back();
    }

    void node(std::size_t from, std::size_t to, const std::string& path) {
        const outline_node& old = before_[from];
        const outline_node& now = after_[to];
        if (now.kind == shape::optional) {
            const std::size_t held = now.parts[0].node;
            return old.kind == shape::optional ? part(old, 0, held, path) : node(from, held, path);
        }
        found_.respelt = found_.respelt || old.kind != now.kind || old.unit != now.unit;
        if (!fits(before_, old, now)) {
            const std::string cause = concat({"it was ", in_words(old), " and is now ", in_words(now)});
            fail(path, cause, "keep the old type").leaf = extreme_value(old, now);
        } else if (now.kind == shape::map) {
            map(old, now, path);
        } else if (now.kind == shape::sequence || now.kind == shape::tuple) {
            elements(old, now, path);
        } else if (old.is_shared() && old.kind == now.kind && uses_[{from, to}]++ < most_uses_ &&
                   open_.insert({from, to}).second) {
            named_parts(old, now, path);
            open_.erase({from, to});
        }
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
            same = same || (key != nullptr && key->name == now.key_name);
        }
        found_.respelt = found_.respelt || !same;
        if (!same && !reads_other_layout(old, now)) {
            const std::string cause = concat({"it was ", in_words(old), " and is now ", in_words(now)});
            fail(path, cause, "keep the old layout and its names");
            return;
        }
        if (old.form != map_form::keyed) part(old, 0, now.parts[0].node, path);
        part(old, 1, now.parts[1].node, path);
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
        if (old.keeps_unknown_keys && !now.keeps_unknown_keys) {
            fail(path, "unknown keys were kept and would now be dropped", "keep the .unknown_keys() member");
        }
        std::set<const outline_part*> taken;
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part* const match = now.find(old.parts[i].name);
            const bool is_field = old.kind == shape::record;
            if (match == nullptr) {
                removed(old, i, now, path);
            } else if (!taken.insert(match).second && is_field) {
                fail(part_path(path, old, i), concat({"two fields now load into ", in_quotes(match->name)}),
                     "give each its own member")
                    .route.push_back(i);
            } else {
                const std::size_t earlier = found_.breaks.size();
                part(old, i, match->node, path);
                if (is_field) field(old, i, *match, path, earlier == found_.breaks.size());
                aliases(old, i, now, path);
            }
        }
        for (const outline_part& added : now.parts) {
            if (!added.required || taken.contains(&added)) continue;
            std::string place = path;
            append_pointer_key(place, added.name);
            fail(place, "the new field is required, and no old save has it", "drop .required()").key = added.name;
        }
    }

    void removed(const outline_node& old, std::size_t index, const outline_node& now, const std::string& path) {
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
            .route.push_back(index);
    }

    void aliases(const outline_node& old, std::size_t index, const outline_node& now, const std::string& path) {
        const outline_part& was = old.parts[index];
        for (const std::string& alias : was.aliases) {
            if (now.find(alias) == now.find(was.name)) continue;
            const std::string cause = concat({"older saves call ", in_quotes(was.name), " by its alias ",
                                              in_quotes(alias), ", which no longer leads to it"});
            sample_plan& victim = fail(old.kind == shape::record ? part_path(path, old, index) : path, cause,
                                       concat({"keep .alias(\"", alias, "\")"}));
            victim.route.push_back(index);
            victim.spelling = alias;
        }
    }

    void field(const outline_node& old, std::size_t index, const outline_part& is, const std::string& path,
               bool type_is_safe) {
        const outline_part& was = old.parts[index];
        const std::string place = part_path(path, old, index);
        if (is.required && !was.required) {
            fail(place, "the field is now required, and saves from before it was added lack it", "drop .required()")
                .key = was.name;
        }
        if (was.drop_unknown && !is.drop_unknown) {
            fail(place, "unknown elements were left out and would now fail the load", "keep .drop_unknown()")
                .route.push_back(index);
        }
        // A field that states no default has those of its own fields, which have been compared.
        if (was.required || is.required || !type_is_safe) return;
        if (was.initial.empty() && is.initial.empty()) return;
        const std::optional<value> before = default_of(before_, was);
        const std::optional<value> after = default_of(after_, is);
        if (!before || !after || same_meaning(before_, after_)(was.node, *before, is.node, *after)) return;
        const auto shown = [](const value& json) { return excerpt(to_json(json).value_or({})); };
        fail(place, concat({"a save without this key loaded ", shown(*before), " and would now load ", shown(*after)}),
             "use accepting::breaking_changes if every save has the key; otherwise keep the initialiser")
            .key = was.name;
    }

    void enumeration(const outline_node& old, const outline_node& now, const std::string& path) {
        found_.respelt = found_.respelt || old.by_number != now.by_number;
        if (old.flags && !now.flags) fail(path, "the enum held sets of flags", "keep .flags()");
        if (old.has_fallback && !now.has_fallback) {
            fail(path, "unknown values had a fallback and would now fail the load", "keep .fallback()");
        }
        if (!old.closed && now.closed) {
            fail(path, "the enum is now closed, so a saved value that has no name would be lost",
                 "use accepting::breaking_changes if no save has one; otherwise drop .closed() or .fallback()");
        }
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part& was = old.parts[i];
            const outline_part* const is = now.find(was.name);
            if (is == nullptr) {
                removed(old, i, now, path);
            } else if (!old.by_number) {
                aliases(old, i, now, path);
            } else if (const value number = enumerator_number(old, was.bits);
                       number != enumerator_number(now, is->bits)) {
                fail(path,
                     concat({"the enum is stored by number, and ", in_quotes(was.name), " was ", number.number_text(),
                             " but is now ", enumerator_number(now, is->bits).number_text()}),
                     concat({"write ", is->name, " = ", number.number_text(), " and add new enumerators at the end"}))
                    .route.push_back(i);
            }
        }
    }

    const type_outline& before_;
    const type_outline& after_;
    std::size_t most_uses_;
    comparison found_;
    std::vector<std::size_t> route_;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> uses_;
    std::set<std::pair<std::size_t, std::size_t>> open_;
};

}  // namespace keepsake::detail::schema
