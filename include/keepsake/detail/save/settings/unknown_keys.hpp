#pragma once

// A settings file may hold keys of a newer build, or of a mod. A save that has no field for them passes them on.

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/table/type_table.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail {

/// Appends `fresh` to `out`, with the unknown members of `old`. False if there were none.
inline bool append_with_unknown_keys(std::string& out, std::string_view fresh, std::string_view old,
                                     const facts_table& type) {
    if (type.kind == shape::adapted || type.kind == shape::optional)
        return append_with_unknown_keys(out, fresh, old, type.part(0));
    const bool is_record = type.kind == shape::record;
    const bool has_keys = is_record || (type.kind == shape::map && type.form == map_form::automatic);
    if (!has_keys || !fresh.starts_with('{') || !old.starts_with('{')) return out += fresh, false;

    std::set<std::string> present;
    for (json_items member(fresh); is_record && member.next();) present.insert(member.key);

    // A record's members go by their fields' names, whatever alias or letter case the file has.
    std::map<std::string, std::string_view> before;
    std::string unknown;
    for (json_items member(old); member.next();) {
        const std::size_t field = is_record ? type.names->find_in_any_case(member.key) : name_table::none;
        before[field != name_table::none ? std::string(type.names->name(field)) : member.key] = member.value;
        if (!is_record || field != name_table::none || type.keeps_unknown_keys || member.key.starts_with('$')) continue;
        if (present.contains(member.key)) continue;
        unknown.append(member.whole.data(), member.value.data() + member.value.size()).push_back(',');
    }
    const std::size_t start = out.size();
    bool has_any = !unknown.empty();
    out += '{';
    for (json_items member(fresh); member.next(); out += ',') {
        const std::size_t part = is_record ? type.names->find(member.key) : 1;
        // A migration has dealt with the keys of an older object.
        if (is_record && part != name_table::none && type.flags[part].is_version && before[member.key] != member.value)
            return out.replace(start, std::string::npos, fresh), false;
        out.append(member.whole.data(), member.value.data());
        if (part == name_table::none) {
            out += member.value;
        } else if (append_with_unknown_keys(out, member.value, before[member.key], type.part(part))) {
            has_any = true;
        }
    }
    out.append(unknown).push_back('}');
    return has_any;
}

/// Adds to `json` the members of `old` that `type` has no field for. `old` is of the same version.
/// Lists are not looked into, as their elements may have changed places.
inline result<void> carry_unknown_keys(std::string& json, std::string_view old, const facts_table& type,
                                       const write_options& options) {
    std::string joined;
    if (!append_with_unknown_keys(joined, json, json_cursor(after_bom(old)).skip_comments().rest(), type)) return {};
    auto laid_out = reformat_json(joined, options);
    if (!laid_out) return laid_out.error();
    json = std::move(*laid_out);
    return {};
}

}  // namespace keepsake::detail
