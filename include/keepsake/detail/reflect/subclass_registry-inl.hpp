#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/reflect/subclass_registry.hpp>

// Adds a class to a registry, or takes one out. Each family that has the class is made anew.

namespace keepsake::detail {

KEEPSAKE_ONCE subclass_family::subclass_family(std::vector<member> sorted) : members(std::move(sorted)) {
    const name_table& given = *members[0].base->listed;
    const auto first_alias = given.entries.begin() + static_cast<std::ptrdiff_t>(given.count);
    entries_.assign(given.entries.begin(), first_alias);
    for (member& one : members) {
        one.index = entries_.size();
        entries_.push_back({one.tag(), one.index});
    }
    const std::size_t count = entries_.size();
    entries_.insert(entries_.end(), first_alias, given.entries.end());
    for (const member& one : members) {
        for (std::size_t k = 1; k != one.registered->names.size(); ++k)
            entries_.push_back({one.registered->names[k], one.index});
        if (one.code().id == pointee()) own = one.index;
        if (one.code().type == nullptr) continue;
        by_address_.push_back(&one);
        if (!one.code().is_local && *one.code().type->name() != 'Z') by_name_.push_back(&one);
    }
    buckets_.resize(std::bit_ceil(entries_.size() * 4));
    const filled_buckets filled = fill_buckets(entries_.data(), entries_.size(), buckets_.data(), buckets_.size());
    names = {count, entries_, buckets_, filled.hashes_whole_names};
    std::sort(by_address_.begin(), by_address_.end(),
              [](const member* a, const member* b) { return is_at_lower_address(a, b->code().type); });
    std::sort(by_name_.begin(), by_name_.end(),
              [](const member* a, const member* b) { return has_lower_name(a, b->code().type->name()); });
}

/// Calls `change(members, base)` for the family of each base of a class. The registry changes only if all goes well.
template <class Change> void change_families(subclass_families& registry, const subclass_code& code, Change change) {
    subclass_families next = registry;
    for (const subclass_base& base : code.bases) {
        auto family =
            std::find_if(next.begin(), next.end(), [&](const auto& one) { return one->pointee() == base.id; });
        std::vector<subclass_family::member> members;
        if (family == next.end()) {
            family = next.emplace(family);
        } else {
            members = (*family)->members;
        }
        change(members, base);
        if (members.empty()) {
            next.erase(family);
        } else {
            *family = std::make_shared<subclass_family>(std::move(members));
        }
    }
    registry.swap(next);
}

KEEPSAKE_COLD KEEPSAKE_ONCE error refuse_tag(errc code, std::string_view name, std::string_view why) {
    return make_diagnostic(code, concat({"the tag ", in_quotes(name), why}));
}

inline result<void> check_new_class(const subclass_families& registry, const registered_class& added) {
    const name_table& taken = registry.empty() ? *added.code->bases[0].listed : registry[0]->names;
    for (const std::string& name : added.names) {
        if (!is_plain_name(name)) {
            return refuse_tag(errc::invalid_name, name,
                              " must be UTF-8 text, not empty, with no quote, backslash or control character");
        }
        if (taken.find(name) != name_table::none || std::count(added.names.begin(), added.names.end(), name) != 1)
            return refuse_tag(errc::duplicate_id, name, " is taken; each class needs one of its own");
    }
    // A bucket of a `name_table` has 16 bits, as has the number of a binary variant's alternatives.
    if (taken.entries.size() + added.names.size() > UINT16_MAX)
        return refuse_tag(errc::too_large, added.names[0], " does not fit, as a hierarchy has at most 65,535 names");
    for (std::size_t i = 0; !registry.empty() && i != registry[0]->members.size(); ++i) {
        if (const subclass_family::member& one = registry[0]->members[i]; one.code().id == added.code->id) {
            return refuse_tag(errc::duplicate_id, added.names[0],
                              concat({" is for a class that has the tag ", in_quotes(one.tag()),
                                      " already; give an older name with .alias(...)"}));
        }
    }
    return {};
}

KEEPSAKE_ONCE result<void> add_subclass(subclass_families& registry, const subclass_code& code,
                                        const spellings& names) {
    if (names.overflowed)
        return refuse_tag(errc::invalid_name, names.name, " has more than 8 aliases; move older ones to a migration");
    const auto added = std::make_shared<registered_class>(registered_class{&code, {std::string(names.name)}});
    for (std::size_t i = 0; i != names.alias_count; ++i) added->names.emplace_back(names.aliases[i]);
    if (result<void> fits = check_new_class(registry, *added); !fits) return fits;
    change_families(registry, code, [&](std::vector<subclass_family::member>& members, const subclass_base& base) {
        const auto is_before = [&](const subclass_family::member& one) { return one.tag() < names.name; };
        members.insert(std::partition_point(members.begin(), members.end(), is_before), {added, &base});
    });
    return {};
}

KEEPSAKE_ONCE result<void> remove_subclass(subclass_families& registry, std::string_view name) {
    const subclass_family::member* const found =
        registry.empty() ? nullptr : registry[0]->at(registry[0]->names.find_written(name));
    if (found == nullptr) return refuse_tag(errc::unknown_name, name, " is not that of a class that was added");
    change_families(registry, found->code(), [&](std::vector<subclass_family::member>& members, const subclass_base&) {
        std::erase_if(members, [&](const subclass_family::member& one) { return one.tag() == name; });
    });
    return {};
}

}  // namespace keepsake::detail
