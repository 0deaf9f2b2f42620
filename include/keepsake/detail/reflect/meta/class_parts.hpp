#pragma once

#include <keepsake/detail/reflect/meta/queries.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

// Which bases and members of a class are saved, and which of them a list forgets. A part is a data member, or the type
// of a base that has a description of its own.

namespace keepsake::detail::meta {

/// The part that an entry of a description stands for. Null for a property or a version.
template <class Entry> consteval info find_part() {
    if constexpr (requires { requires std::is_member_object_pointer_v<decltype(Entry::pointer)>; }) {
        return pointed<Entry::pointer>;
    } else if constexpr (requires { Entry::pointer.member; }) {
        return Entry::pointer.member;
    } else if constexpr (requires { typename Entry::base; }) {
        return dealias(^^typename Entry::base);
    } else if constexpr (is_instance_of(^^Entry, ^^base_description)) {
        return template_arguments_of(^^Entry)[0];
    } else {
        return {};
    }
}
template <class Entry> inline constexpr info part_of = find_part<Entry>();

template <class... Entries> consteval infos parts_among(const std::tuple<Entries...>& /*entries*/) {
    return {part_of<Entries>...};
}

template <class T> inline constexpr bool is_specialized = !requires { typename describe<T>::unspecialized; };
template <class T> inline constexpr bool is_no_record = described<T> && !described_record<T>;

/// Whether a class has anything to save. What `enable_shared_from_this` holds is set by the `shared_ptr`.
consteval bool has_state(info type) {
    if (is_instance_of(type, ^^std::enable_shared_from_this)) return false;
    return !data_members(type).empty() ||
           std::ranges::any_of(bases(type), [](info base) { return has_state(type_of(base)); });
}

/// The parts of a class that is marked, or described with `record(...)`, in file order.
class class_survey {
public:
    infos parts;
    /// Some of its state is in no part.
    bool is_partial = false;
    /// The first reason why it cannot be saved so, as a message.
    std::string fault;

    /// `given` has the parts that its `record(...)` names.
    consteval class_survey(info type, const infos& given) : fault(misplaced_note(type)), type_(type), given_(given) {
        add_class(type);
    }

private:
    consteval void refuse(const std::string& why) {
        if (fault.empty()) fault = "keepsake: " + why;
    }

    consteval void add_class(info type) {
        for (const info base : bases(type)) add_base(base, type_of(base));
        for (const info member : data_members(type)) add_member(member);
    }

    consteval void add_base(info base, info type) {
        if (has_note(base, skip)) {
            is_partial = true;
        } else if (has(seen_, type)) {
            if (!is_virtual(base) && has_state(type))
                refuse(label(type_) + " has the base " + label(type) + " twice; mark neither, and give it an adapter");
        } else if (ask<bool>(^^is_no_record, type) || (is_standard(type) && has_inaccessible_state(type))) {
            if (has_state(type))
                refuse(label(type_) + " cannot save its base " + label(type) +
                       "; make that a member, or leave it out with [[=ks::skip]] before the base's name");
        } else if (has(given_, type) || ask<bool>(^^is_specialized, type) || is_annotated(type)) {
            seen_.push_back(type);
            parts.push_back(type);
        } else if (!is_standard(type) && needs_mark(base, type)) {
            refuse("the base " + label(type) + " of " + label(type_) +
                   " is not marked; mark it [[=ks::saved]] or describe it with record(), or leave it out with "
                   "[[=ks::skip]] before the base's name");
        } else if (has_state(type) || !is_standard(type)) {
            seen_.push_back(type);
            add_class(type);
        }
    }

    consteval void add_member(info member) {
        if (has_note(member, skip) && (is_anonymous(member) || is_bit_field(member))) {
            is_partial = true;
        } else if (is_reference_member(member)) {
            // No load can bind one: that is for `.construct`.
            is_partial = true;
        } else if (!is_anonymous(member)) {
            parts.push_back(member);
        } else if (is_union_type(type_of(member))) {
            add_union(type_of(member));
        } else {
            add_class(type_of(member));
        }
    }

    /// Only the game knows which member of an anonymous union holds its value.
    consteval void add_union(info type) {
        bool is_told = false;
        for (const info member : data_members(type)) {
            if ((notes(member).empty() || (is_arm(member) && !is_selected(member))) && !has(given_, member)) continue;
            is_told = true;
            add_member(member);
        }
        is_partial = true;
        if (!is_told)
            refuse(
                label(type_) +
                " has an anonymous union; give one of its members ks::selected_by and each ks::held_when, or give one "
                "ks::skip, or name one in record(...)");
    }

    /// A bit-field is saved through its class, which must be the same however a virtual base is reached.
    static consteval bool needs_mark(info base, info type) {
        return has_private_state(type) || !annotated_parts(type, true).empty() ||
               (is_virtual(base) &&
                std::ranges::any_of(data_members(type), [](info one) { return is_bit_field(one); }));
    }

    static consteval bool has_private_state(info type) {
        return std::ranges::any_of(data_members(type), [](info member) { return is_private(member); }) ||
               std::ranges::any_of(bases(type), [](info base) { return is_private(base) && has_state(type_of(base)); });
    }

    static consteval bool has_inaccessible_state(info type) {
        return !std::ranges::all_of(data_members(type), [](info member) { return is_public(member); }) ||
               std::ranges::any_of(bases(type), [](info base) { return has_state(type_of(base)); });
    }

    info type_;
    infos given_;
    infos seen_;
};

/// The members of a class that its `members(...)` does not list.
class unlisted_members {
public:
    infos members;

    consteval unlisted_members(info type, const infos& listed) : listed_(listed) { add_class(type); }

    /// A property stands for one member: the one that is named like its key or its getter.
    consteval bool claim_by_name(std::string_view name) {
        const std::string sought = stem(name);
        const auto is_it = [&](info one) {
            return one != info{} && !is_type(one) && has_identifier(one) && stem(identifier_of(one)) == sought;
        };
        return claim(is_it) || std::ranges::any_of(listed_, is_it);
    }

    /// Or else one of the type that its getter gives.
    consteval bool claim_by_type(info type) {
        return claim([type](info one) { return remove_cv(type_of(one)) == type; });
    }

    /// Or else the members that its getter gathers into a struct, or one that it converts.
    consteval void claim_any(info type) {
        bool is_gathered = false;
        for (const info part : is_class_type(type) && is_aggregate_type(type) ? data_members(type) : infos{})
            is_gathered = claim_by_type(remove_cv(type_of(part))) || is_gathered;
        if (!is_gathered) claim([](info /*any*/) consteval { return true; });
    }

private:
    consteval bool claim(auto is_it) {
        const auto found = std::ranges::find_if(members, is_it);
        if (found == members.end()) return false;
        members.erase(found);
        return true;
    }

    /// `hp` for `hp_`, `m_hp`, `mHp` and `getHp`.
    static consteval std::string stem(std::string_view name) {
        const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
        for (const std::string_view prefix : {"m", "get", "Get"}) {
            const std::size_t size = prefix.size();
            if (name.size() > size && name.starts_with(prefix) && (name[size] == '_' || is_capital(name[size])))
                name.remove_prefix(size);
        }
        std::string out;
        for (const char c : name) {
            if (c != '_') out += is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
        }
        return out;
    }

    consteval bool is_under_listed_base(info type) const {
        return std::ranges::any_of(
            listed_, [type](info part) { return part != info{} && is_type(part) && is_base_of_type(type, part); });
    }

    consteval bool lists_any_of(info type) const {
        return std::ranges::any_of(data_members(type), [this](info member) {
            return is_anonymous(member) ? lists_any_of(type_of(member)) : has(listed_, member);
        });
    }

    consteval void add_class(info type) {
        for (const info base : bases(type)) {
            if (has_state(type_of(base)) && !is_under_listed_base(type_of(base))) add_class(type_of(base));
        }
        for (const info member : data_members(type)) {
            if (!is_anonymous(member)) {
                add_member(member);
            } else if (!is_union_type(type_of(member))) {
                add_class(type_of(member));
            } else if (!lists_any_of(type_of(member)) && has_state(type_of(member))) {
                add_member(data_members(type_of(member))[0]);
            }
        }
    }

    /// No member pointer can name a reference, so a list is not asked for those.
    consteval void add_member(info member) {
        if (!is_reference_member(member) && !has(listed_, member) && !has(members, member)) members.push_back(member);
    }

    infos listed_;
};

struct listed_property {
    std::string_view key;
    std::string_view getter;
    info type;
};

template <class T, class Entry> consteval void add_property(std::vector<listed_property>& all, const Entry& entry) {
    if constexpr (requires(const T& owner) { call_on(Entry::pointer.get, owner); }) {
        info getter{};
        if constexpr (std::is_member_pointer_v<decltype(Entry::pointer.get)>) getter = pointed<Entry::pointer.get>;
        using given = decltype(call_on(Entry::pointer.get, std::declval<const T&>()));
        all.push_back({entry.names.name, getter != info{} ? identifier_of(getter) : entry.names.name,
                       std::meta::remove_cvref(^^given)});
    } else if constexpr (requires { Entry::pointer.get; }) {
        // A getter that cannot be called gets an error of its own.
        all.push_back({entry.names.name, entry.names.name, ^^void});
    }
}

/// The message for a `members(...)` that forgets a member or passes over an annotation, or "".
template <class T> consteval std::string fault_of_list() {
    constexpr const auto& description = describe<T>::value;
    if (const infos annotated = is_standard(^^T) ? infos{} : annotated_parts(^^T, true); !annotated.empty())
        return "keepsake: members(...) would pass over the annotation on " + label(annotated[0]) +
               "; describe the class with record(...), or keep the list inside #if !defined(KEEPSAKE_REFLECTION)";
    for (const info note : annotations_of_with_type(^^T, ^^saved_annotation)) {
        if (extract<saved_annotation>(note).sites != saved.sites)
            return "keepsake: members(...) would pass over what is chained on the ks::saved of " + label(^^T) +
                   "; describe the class with record(...), or chain it on the list";
    }
    if (description.marks.partial) return {};

    unlisted_members unlisted(^^T, parts_among(description.fields));
    std::vector<listed_property> properties;
    std::apply([&](const auto&... entries) { (add_property<T>(properties, entries), ...); }, description.fields);
    std::erase_if(properties, [&](const listed_property& one) {
        return unlisted.claim_by_name(one.key) || unlisted.claim_by_name(one.getter);
    });
    std::erase_if(properties, [&](const listed_property& one) { return unlisted.claim_by_type(one.type); });
    for (const listed_property& one : properties) unlisted.claim_any(one.type);

    std::string names;
    for (const info member : unlisted.members) names += (names.empty() ? "" : ", ") + label(member);
    if (names.empty()) return {};
    return "keepsake: members(...) leaves out a member of this class or its base: " + names +
           "; list it, with .skip() if it is not saved or a property saves it, or write members(...).partial()";
}

}  // namespace keepsake::detail::meta

#endif
