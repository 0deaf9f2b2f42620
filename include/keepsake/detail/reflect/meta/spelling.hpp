#pragma once

#include <keepsake/detail/reflect/meta/queries.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/layouts.hpp>

namespace keepsake::detail::meta {

consteval std::string decimal(std::int64_t number) {
    return std::string(display_string_of(std::meta::reflect_constant(number)));
}

consteval std::string quoted(std::string_view text) {
    std::string out = "\"";
    for (const char c : text) out += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return out + '"';
}

/// Spells types and constants as C++20 source, for the description of one type. Any standard library must accept it,
/// so the compiler's own spelling will not do.
class speller {
public:
    /// The first thing that has no name that another compiler could use, or "".
    std::string nameless;
    /// The classes that must make the description a friend.
    infos befriending;

    consteval explicit speller(info described) : described_(described) {}

    consteval std::string type(info which) {
        which = dealias(which);
        if (is_const_type(which)) return type(remove_const(which)) + " const";
        if (is_pointer_type(which)) return type(remove_pointer(which)) + "*";
        if (is_class_type(which) || is_union_type(which) || is_enum_type(which))
            return which == dealias(string_type) ? "std::string" : entity(which);
        // Which of `long` and `long long` has 64 bits depends on the platform.
        if (which == dealias(int64_type)) return "std::int64_t";
        if (which == dealias(uint64_type)) return "std::uint64_t";
        return std::string(display_string_of(which));
    }

    /// The full name of a class, an enum, an enumerator, a function, a variable or a member.
    consteval std::string entity(info item) {
        const info named = has_template_arguments(item) ? template_of(item) : item;
        if (!has_identifier(named)) return give_up(item);
        // A game hides its own `describe` from the compilers that get this text.
        if (is_instance_of(parent_of(item), describe_template)) return give_up(item);
        if (is_class_member(item) && !is_enumerator(item) && !is_public(item)) befriend(parent_of(item));
        return scope(parent_of(item)) + std::string(identifier_of(named)) + arguments(item);
    }

    /// The name of a member of the described class or of a base, which the text reaches through that class.
    consteval std::string member(info item) {
        info owner = parent_of(item);
        bool is_open = is_public(item);
        for (; !has_identifier(owner) && !has_template_arguments(owner); owner = parent_of(owner)) {
            for (const info around : data_members(parent_of(owner)))
                is_open = is_open && (type_of(around) != owner || is_public(around));
        }
        if (!is_open || !is_convertible_type(add_pointer(described_), add_pointer(owner))) befriend(described_);
        return std::string(identifier_of(item));
    }

    /// A member of a base is named through that base if it is public, or if another has its name.
    consteval std::string pointer_to_member(info item) {
        const bool is_inherited = parent_of(item) != described_ && is_base_of_type(parent_of(item), described_);
        if (is_inherited && (is_public(item) || count_named(described_, identifier_of(item)) > 1))
            return "&" + entity(item);
        return "&type::" + member(item);
    }

    /// A template argument.
    consteval std::string argument(info one) {
        if (is_type(one)) return type(one);
        if (is_template(one)) return entity(one);
        if (is_enum_type(type_of(one))) {
            for (const info named : enumerators(type_of(one))) {
                if (constant_of(named) == one) return entity(named);
            }
        }
        return is_integral_type(type_of(one)) ? std::string(display_string_of(one)) : give_up(one);
    }

    /// An expression for a function, an adapter or a layout.
    template <class Value> consteval std::string constant(const Value& value) {
        constexpr info which = dealias(^^Value);
        if constexpr (std::is_member_pointer_v<Value>) {
            using parts = member_pointer_parts<Value>;
            return "&" + entity(find_pointed(dealias(^^typename parts::owner), dealias(^^typename parts::member),
                                             std::meta::reflect_constant(value)));
        } else if constexpr (std::is_pointer_v<Value>) {
            return "&" + entity(std::meta::reflect_function(*value));
        } else if constexpr (std::is_same_v<Value, bytes_layout>) {
            return "as_bytes";
        } else if constexpr (is_indexed_layout<Value>) {
            return "indexed_by<" + type(^^typename Value::index) + ">";
        } else if constexpr (is_map_layout<Value>) {
            return map_layout_of<Value>();
        } else if (const info variable = find_constant(value); variable != info{}) {
            return entity(variable);
        } else if constexpr (is_instance_of(which, adapter_template)) {
            return "adapter{" + constant(value.save) + ", " + constant(value.load) + "}";
        } else {
            return std::is_empty_v<Value> ? type(which) + "{}" : give_up(which);
        }
    }

    /// A constant in or around the described type, or around the value's own, that has this value. Null if none has.
    template <class Value> consteval info find_constant(const Value& value) const {
        constexpr info which = dealias(^^Value);
        for (const info start : {described_, which}) {
            for (info around = start; has_parent(around) || is_namespace(around); around = parent_of(around)) {
                infos found = constants_in(around, which);
                if constexpr (std::meta::is_structural_type(which)) {
                    std::erase_if(found,
                                  [&](info one) { return constant_of(one) != std::meta::reflect_constant(value); });
                    if (!found.empty()) return found[0];
                } else if (found.size() == 1) {
                    return found[0];
                }
                if (!has_parent(around)) break;
            }
        }
        return {};
    }

    consteval void befriend(info owner) {
        if (!has(befriending, owner)) befriending.push_back(owner);
    }

private:
    static constexpr info string_type = ^^std::string;
    static constexpr info int64_type = std::meta::remove_const(^^const std::int64_t);
    static constexpr info uint64_type = std::meta::remove_const(^^const std::uint64_t);
    static constexpr info describe_template = ^^describe;
    static constexpr info adapter_template = ^^adapter;

    consteval std::string give_up(info item) {
        if (nameless.empty()) nameless = display_string_of(item);
        return {};
    }

    static consteval std::size_t count_named(info type, std::string_view name) {
        std::size_t count = 0;
        for (const info one : all_members(type)) count += has_identifier(one) && identifier_of(one) == name ? 1U : 0U;
        for (const info base : bases(type)) count += count_named(type_of(base), name);
        return count;
    }

    static consteval infos constants_in(info around, info which) {
        infos found;
        const bool has_constants = is_namespace(around) || (is_type(around) && is_class_type(around));
        if (!has_constants || is_standard(around)) return found;
        for (const info one : all_members(around)) {
            if (is_variable(one) && has_identifier(one) && type_of(one) == add_const(which)) found.push_back(one);
        }
        return found;
    }

    template <class Layout> consteval std::string map_layout_of() {
        if constexpr (Layout::form == map_form::keyed) {
            return "keyed_by<" + constant(Layout::key_member) + ">";
        } else {
            return (Layout::form == map_form::entries ? "entry_list<" : "parallel_lists<") + quoted(Layout::key_name) +
                   ", " + quoted(Layout::value_name) + ">";
        }
    }

    /// The text stands in namespace keepsake, whose names would hide the game's, so each starts with `::`.
    consteval std::string scope(info around) {
        if (!has_parent(around)) return "::";
        if (is_type(around))
            return has_identifier(around) || has_template_arguments(around) ? type(around) + "::"
                                                                            : scope(parent_of(around));
        if (!is_namespace(around)) return give_up(around);
        if (!has_identifier(around) || identifier_of(around).starts_with('_')) return scope(parent_of(around));
        if (is_standard(around) && !has_parent(parent_of(around))) return "std::";
        return scope(parent_of(around)) + std::string(identifier_of(around)) + "::";
    }

    /// Without those at the end that the template would give itself, such as an allocator.
    consteval std::string arguments(info item) {
        if (!has_template_arguments(item)) return {};
        infos all = template_arguments_of(item);
        for (infos fewer = all; is_type(item) && is_standard(item) && !fewer.empty(); all = fewer) {
            fewer.pop_back();
            if (!can_substitute(template_of(item), fewer) || substitute(template_of(item), fewer) != item) break;
        }
        std::string text;
        for (const info one : all) text += (text.empty() ? "" : ", ") + argument(one);
        return "<" + text + ">";
    }

    info described_;
};

}  // namespace keepsake::detail::meta

#endif
