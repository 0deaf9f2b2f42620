#pragma once

#include <keepsake/detail/reflect/meta/spelling.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/detail/reflect/record_members.hpp>
#include <keepsake/detail/reflect/version_checks.hpp>

// The C++20 source of one type's `describe`. It is printed from the completed description, not from the annotations,
// so it says just what this build does.

namespace keepsake::detail::meta {

/// Whether C++20's search is sure to find an enumerator of this value.
template <class E> consteval bool is_found_by_search(E value) {
    const enum_settings settings = enum_description_of<E>().settings;
    const auto number = static_cast<std::int64_t>(enum_bits(value));
    if (number < 0 && std::is_unsigned_v<std::underlying_type_t<E>>) return false;
    if (settings.has_range) return number >= settings.low && number <= settings.high;
    return sizeof(E) == 1 || (number >= -128 && number <= 127);
}

template <class E, auto... Listed>
consteval bool is_listed(const enum_description<Listed...>& /*all*/, [[maybe_unused]] E value) {
    return ((Listed == value) || ...);
}

/// Whether a C++20 compiler would save `T` in another way, or not at all, if it had only the game's own description.
template <class T> consteval bool needs_text() {
    if constexpr (std::is_enum_v<T>) {
        if (described<T> && !described_enum<T>) return false;
        return reflected<T> || std::ranges::any_of(enumerators(^^T), [](info one) {
                   return !is_found_by_search(extract<T>(one)) && !is_listed(enum_description_of<T>(), extract<T>(one));
               });
    } else if constexpr (is_instance<T, std::variant>) {
        return reflected<T>;
    } else if constexpr (reflected<T>) {
        return is_annotated(^^T) || !fault_of_unmarked(^^T).empty() || data_members(^^T).size() > max_members ||
               std::ranges::count(parts_among(given<T>.fields), info{}) > (given<T>.marks.versioned ? 1 : 0);
    } else {
        return false;
    }
}

template <class T> class description_text {
public:
    speller names{^^T};

    consteval std::string whole() {
        const std::string name = names.type(^^T);
        // The head of a specialization may name what is private.
        const infos around = std::exchange(names.befriending, {});
        if constexpr (std::is_enum_v<T>) {
            add("auto value", enumeration_text(enum_description_of<T>()));
        } else if constexpr (is_instance<T, std::variant>) {
            add("auto value", tags_text(completed<T>::value));
        } else {
            body_ += "    using type = " + name + ";\n";
            names.befriending = around;
            add("auto value",
                members_text(typename[:substitute(^^entry_list, full_list<T>(completed<T>::value.fields)):]{}));
        }
        if constexpr (declares_subclasses<T>::value) add("auto subclasses", tags_text(describe<T>::subclasses));
        add_versions();
        if constexpr (declares_before_delete<T>)
            add("auto before_delete", names.constant(auto(describe<T>::before_delete)));

        std::string text;
        for (const info owner : infos(names.befriending))
            text += "// Add to " + names.type(owner) + ": friend keepsake::describe<" + name + ">;\n";
        if constexpr (is_specialized<T>)
            text += "// Keep your own describe of this type inside #if defined(KEEPSAKE_REFLECTION).\n";
        return text + "template <> struct keepsake::describe<" + name + "> {\n" + body_ + "};\n";
    }

private:
    using lines = std::vector<std::string>;

    consteval void add(const std::string& declaration, const std::string& initializer) {
        body_ += "    static constexpr " + declaration + " = " + initializer + ";\n";
    }

    static consteval std::string call(std::string text, const lines& arguments) {
        text += '(';
        for (const std::string& one : arguments)
            text += (&one == arguments.data() ? "\n        " : ",\n        ") + one;
        return text + ')';
    }

    static consteval std::string chain(bool is_set, std::string_view name) {
        return is_set ? "." + std::string(name) + "()" : "";
    }

    static consteval std::string aliases(const spellings& all) {
        std::string text;
        for (std::size_t i = 0; i != all.alias_count; ++i) text += ".alias(" + quoted(all.aliases[i]) + ")";
        return text;
    }

    static consteval std::string renamed(const spellings& all) {
        return (all.unnamed() ? "" : ".name(" + quoted(all.name) + ")") + aliases(all);
    }

    /// The description's entry of this type. A member that says nothing has none.
    template <class Entry> static consteval Entry entry_of() {
        if constexpr (std::is_same_v<Entry, field_description<Entry::pointer>> &&
                      !has(parts_among(completed<T>::value.fields), part_of<Entry>)) {
            return {};
        } else {
            return std::get<Entry>(completed<T>::value.fields);
        }
    }

    template <class Entry> consteval std::string options(const Entry& entry) {
        std::string text = chain(entry.flags.skip, "skip") + chain(entry.flags.required, "required") +
                           chain(entry.flags.drop_unknown, "drop_unknown") +
                           chain(entry.flags.any_length, "any_length") +
                           chain(entry.flags.holds_unknown_keys, "unknown_keys");
        return text + through(entry.adapter);
    }

    static consteval std::string through(nothing /*none*/) { return {}; }
    consteval std::string through(const auto& adapter) { return ".via(" + names.constant(adapter) + ")"; }

    template <class Layout> consteval std::string through(owning_layout<Layout> /*owning*/) {
        return through(Layout{}) + ".owning()";
    }

    template <auto Union, auto Selector, class... Arms>
    consteval std::string through(const selection<Union, Selector, Arms...>& selected) {
        // The union's type may have no name.
        const auto arm_text = [this]<class Arm>(const Arm& arm) consteval {
            const info member = pointed<Arm::pointer>;
            const std::string owner = parent_of(member) == parent_of(pointed<Union>)
                                          ? "type"
                                          : "decltype(type::" + names.member(pointed<Union>) + ")";
            return "\n            when<" + names.argument(std::meta::reflect_constant(Arm::value)) + ", &" + owner +
                   "::" + std::string(identifier_of(member)) + ">" + renamed(arm.names) + through(arm.adapter);
        };
        const auto& [... arms] = selected.arms;
        std::string text;
        ((text += (text.empty() ? "" : ",") + arm_text(arms)), ...);
        return ".selected_by<" + names.pointer_to_member(pointed<Selector>) + ">(" + text + ")";
    }

    /// Adds the two functions that reach a bit-field, and returns their addresses.
    consteval std::string add_accessors(info member) {
        const std::string name = names.member(member);
        const std::string type = names.type(remove_cv(type_of(member)));
        body_ += "    static " + type + " get_" + name + "(const type& object) { return object." + name + "; }\n";
        body_ += "    static void set_" + name + "(type& object, " + type + " bits) { object." + name + " = bits; }\n";
        return "&get_" + name + ", &set_" + name;
    }

    template <class Entry> consteval void add_entry([[maybe_unused]] lines& entries) {
        if constexpr (names_member<Entry>) {
            const Entry entry = entry_of<Entry>();
            entries.push_back("field<" + names.pointer_to_member(part_of<Entry>) + ">" + renamed(entry.names) +
                              options(entry));
        } else if constexpr (names_accessors<Entry>) {
            const Entry entry = entry_of<Entry>();
            std::string text;
            if constexpr (part_of<Entry> != info{}) {
                text = "bit_field<" + add_accessors(part_of<Entry>);
            } else {
                text = "property<" + names.constant(Entry::pointer.get) + ", " + names.constant(Entry::pointer.set);
            }
            entries.push_back(text + ">(" + quoted(entry.names.name) + ")" + aliases(entry.names) + options(entry));
        } else if constexpr (!std::is_same_v<Entry, version_mark>) {
            entries.push_back("base<" + names.type(part_of<Entry>) + ">");
        }
    }

    template <class... Entries> consteval std::string members_text(entry_list<Entries...> /*all*/) {
        constexpr const auto& all = completed<T>::value;
        lines entries;
        (add_entry<Entries>(entries), ...);
        std::string text = call("members", entries) + chain(all.marks.partial, "partial") +
                           chain(all.marks.identity, "identity") + chain(all.marks.safe_to_move, "safe_to_move");
        if constexpr (all.marks.versioned) {
            const version_mark& mark = std::get<0>(all.fields);
            text += ".versioned(" + decimal(mark.unmarked) + ", " + quoted(mark.names.name) + ")";
        }
        if constexpr (has_maker<T>) text += "\n        .construct(" + names.constant(all.make) + ")";
        if constexpr (all.has_hook) text += "\n        .after_load(" + names.constant(all.hook) + ")";
        return text;
    }

    template <auto... Listed> consteval std::string enumeration_text(const enum_description<Listed...>& all) {
        const std::array<T, sizeof...(Listed)> listed{Listed...};
        const enum_settings& settings = all.settings;
        lines entries;
        std::string fallback;
        std::vector<T> done;
        for (const info one : enumerators(^^T)) {
            const T value = extract<T>(one);
            if (std::ranges::contains(done, value)) continue;
            if (settings.has_fallback && enum_bits(value) == settings.fallback) fallback = names.entity(one);
            if (is_found_by_search(value) && !is_listed(all, value)) continue;
            done.push_back(value);
            spellings said{};
            for (std::size_t i = 0; i != listed.size(); ++i) said = listed[i] == value ? all.listed[i] : said;
            entries.push_back("enumerator<" + names.entity(one) + ">" + renamed(said));
        }
        std::string text = call("enumeration", entries) + chain(settings.flags, "flags") +
                           chain(settings.as_numbers, "as_numbers") +
                           chain(settings.open || (sizeof(T) > 1 && !settings.closed), "open") +
                           chain(settings.closed && !settings.has_fallback, "closed");
        // Every name beyond the range is listed, so C++20 too then knows that it has them all.
        if (!settings.has_range && sizeof(T) > 1) text += ".range(-128, 127)";
        if (settings.has_range) text += ".range(" + decimal(settings.low) + ", " + decimal(settings.high) + ")";
        if (settings.has_fallback && fallback.empty())
            fallback =
                "static_cast<" + names.type(^^T) + ">(" + decimal(static_cast<std::int64_t>(settings.fallback)) + ")";
        return fallback.empty() ? text : text + ".fallback(" + fallback + ")";
    }

    template <class Other, class Teller, class... Tagged>
    consteval std::string tags_text(const variant_description<Other, Teller, Tagged...>& all) {
        lines tags;
        for (const info type : infos{^^Tagged...}) {
            const spellings& said = all.tags[tags.size()];
            tags.push_back("tag<" + names.type(type) + ">(" + quoted(said.name) + ")" + aliases(said));
        }
        std::string text = call("tagged", tags) + (all.tag_key.empty() ? "" : ".key(" + quoted(all.tag_key) + ")") +
                           chain(all.is_open, "open");
        if constexpr (!std::is_void_v<Other>) text += ".otherwise<" + names.type(^^Other) + ">()";
        if constexpr (!std::is_same_v<decltype(all.teller), nothing>)
            text += ".told_by(" + names.constant(all.teller) + ")";
        return text;
    }

    template <int From, class Change> consteval std::string step_text(const migration_step<From, Change>& step) {
        std::string change;
        if constexpr (!std::is_same_v<Change, no_change>) change = names.constant(step.change);
        return "from_version<" + decimal(From) + ">(" + change + ")";
    }

    consteval void add_versions() {
        if constexpr (versioned<T>) add("int version", decimal(version_of<T>));
        if constexpr (declares_oldest_version<T>) add("int oldest_version", decimal(oldest_version<T>()));
        if constexpr (declares_version_key<T>) add("const char* version_key", quoted(describe<T>::version_key));
        if constexpr (declares_migrations<T>) {
            const auto& [... steps] = describe<T>::migrations;
            add("auto migrations", call("migration_chain", {step_text(steps)...}));
        }
    }

    std::string body_;
};

struct printed_description {
    const char* text;
    std::string_view fault;
};

template <class T> consteval printed_description print_description() {
    description_text<T> printer;
    const std::string text = printer.whole();
    const std::string& nameless = printer.names.nameless;
    const std::string fault = nameless.empty()
                                  ? ""
                                  : "keepsake: descriptions_of cannot print " + nameless + " for " + label(^^T) +
                                        "; make it a named function or constant, beside the type and outside describe";
    return {std::define_static_string(text), std::define_static_string(fault)};
}

}  // namespace keepsake::detail::meta

#endif
