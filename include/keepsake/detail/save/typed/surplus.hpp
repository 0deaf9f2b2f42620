#pragma once

// Finds what a JSON text holds that a type has no place for, by the type's table alone. It makes no object, so it
// cannot tell what an adapter or a migration would say. Where a form is in doubt, it finds nothing.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/table/alternatives.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

/// The value that a name or a number stands for or, for flags, several of them parted by `|` or commas.
inline std::optional<std::uint64_t> enum_value_of(std::string_view text, const enum_table& table) {
    const std::size_t index = table.names.find_in_any_case(text);
    if (index != name_table::none) return table.values[index];
    std::uint64_t bits = 0;
    if (is_number(text) && to_integer(text, {table.min, table.max}, bits) == integer_fit::fits) return bits;
    if (!table.settings.flags) return std::nullopt;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view name = take_until(rest, "|,");
        while (name.starts_with(' ')) name.remove_prefix(1);
        while (name.ends_with(' ')) name.remove_suffix(1);
        const auto flag = name != text ? enum_value_of(name, table) : std::nullopt;
        if (!flag) return std::nullopt;
        bits |= *flag;
    }
    return bits;
}

/// The registered classes behind each pointer's table, as a call's context had them. A store asks about them later, and
/// on another thread, so it has no hold on them: by then a plug-in may be gone.
struct seen_subclasses : std::map<const type_facts*, std::weak_ptr<const subclass_family>> {
    void add(const facts_table& type, const context& with) {
        const reached_subclasses reached(type, with);
        for (const auto& [table, family] : reached.pointers) emplace(table, family->weak_from_this());
    }
};

class surplus_finder {
public:
    surplus_finder(surplus& found, std::string_view json, std::uint64_t place, const seen_subclasses& added)
        : found_(found), added_(added), json_(json_cursor(json).skip_comments().rest()), at_(json_), place_(place) {}

    void run(const facts_table& root) {
        value(root);
        if (!wanted_rows_.empty()) follow_rows();
    }

private:
    void value(const facts_table& type) {
        const char first = at_.skip_comments().peek();
        if (first == 'n' || at_.at_end()) return skip();
        if (type.kind == shape::adapted || type.kind == shape::optional || type.kind == shape::reference) {
            return type.part_count != 0 ? value(type.part(0)) : skip();
        }
        if (type.kind == shape::free_form || type.kind == shape::bytes) return skip();
        if (first != '{' && first != '[') {
            const std::string_view lexeme = at_.next();
            if (!takes_scalar(type, lexeme)) add(lexeme);
        } else if (first == '{' && is_reference(type)) {
            skip();
        } else if (type.kind == shape::sequence || type.kind == shape::tuple) {
            first == '[' ? elements(type) : wrapped_list(type);
        } else if (type.kind == shape::map) {
            first == '[' ? each_element([&] { entry(type); }) : map_members(type);
        } else if (type.kind == shape::record && first == '{') {
            fields(type, {});
        } else if (type.kind == shape::variant && first == '{') {
            alternative(type);
        } else {
            add_value();
        }
    }

    bool takes_scalar(const facts_table& type, std::string_view lexeme) {
        const bool is_quoted = lexeme.starts_with('"');
        switch (type.kind) {
            case shape::boolean: return lexeme == "true" || lexeme == "false";
            case shape::integer: return is_integer(type, text_of(lexeme));
            case shape::string: return is_quoted;
            case shape::enumeration: return knows(*type.enumerators, text_of(lexeme));
            default: return type.kind < shape::optional;
        }
    }

    static bool is_integer(const facts_table& type, std::string_view text) {
        std::uint64_t bits = 0;
        return is_number(text) && to_integer(text, type.range, bits) == integer_fit::fits;
    }

    static bool knows(const enum_table& table, std::string_view text) {
        const auto bits = enum_value_of(text, table);
        return bits && (!table.settings.closed || table.knows(*bits));
    }

    void elements(const facts_table& type) {
        std::size_t index = 0;
        each_element([&] {
            index >= type.length ? add_value() : value(type.part(type.kind == shape::tuple ? index : 0));
            ++index;
        });
    }

    /// Newtonsoft's `{"$id":"1","$values":[...]}`.
    void wrapped_list(const facts_table& type) {
        each_member([&](std::string_view key) {
            key == "$values" ? value(type) : key.starts_with('$') ? skip() : add_value();
        });
    }

    void entry(const facts_table& map) {
        if (map.form == map_form::keyed) return value(map.part(1));
        if (at_.peek() != '{') return skip();
        const name_table& names = map.form == map_form::entries ? *map.names : layout_names<default_entries>;
        each_member([&](std::string_view key) {
            const std::size_t side = names.find_in_any_case(key);
            side != name_table::none ? value(map.part(side)) : key.starts_with('$') ? skip() : add_value();
        });
    }

    void map_members(const facts_table& map) {
        const facts_table& keys = map.part(0).unadapted();
        each_member([&](std::string_view key) {
            const std::size_t side =
                map.form == map_form::parallel ? map.names->find_in_any_case(key) : name_table::none;
            if (side != name_table::none && at_.peek() == '[') return each_element([&] { value(map.part(side)); });
            if (key == "$id" || key == "$type" || key == "$values") return skip();
            const bool fits = keys.kind == shape::enumeration ? knows(*keys.enumerators, key)
                                                              : keys.kind != shape::integer || is_integer(keys, key);
            fits ? value(map.part(1)) : add_value();
        });
    }

    void fields(const facts_table& type, std::string_view tag_key) {
        const std::size_t before = found_.values.size();
        // How many of its versions, which are its own and its bases', the object has yet to show to be the present one.
        std::size_t old = 0;
        for (std::size_t i = 0; i < type.part_count; ++i) {
            const type_version* const known = type.flags[i].is_version ? type.part(i).version : nullptr;
            if (known != nullptr && known->unmarked != known->current) ++old;
        }
        const json_cursor start = at_;
        const bool is_root = start.rest().data() == json_.data();
        bool is_newer = false;
        each_member([&](std::string_view key) {
            const std::size_t field = type.names->find_in_any_case(key);
            // An alias or another letter case yields to the field's own name.
            const std::string_view own = field != name_table::none ? type.names->name(field) : key;
            if (field == name_table::none || (key != own && !member_of(start.rest(), own).empty())) {
                const bool is_rows = key == rows_key && !member_of(at_.rest(), "RefIds").empty();
                const bool is_layout =
                    key == tag_key || key == "$id" || key == "$type" || (is_root && (is_rows || key == "$version"));
                return is_layout || type.keeps_unknown_keys ? skip() : add_value();
            }
            if (!type.flags[field].is_version) return value(type.part(field));
            const type_version& known = *type.part(field).version;
            const int version = integer_of<int>(at_.next_value()).value_or(known.current);
            is_newer = is_newer || version > known.current;
            if (version < known.current) ++old;
            if (known.unmarked != known.current && old != 0) --old;
        });
        // Any of a newer object's values may mean something else.
        if (is_newer) return add(start.rest().substr(0, start.rest().size() - at_.rest().size()));
        if (old == 0) return;
        found_.values.resize(before);
        found_.is_complete = false;
    }

    void alternative(const facts_table& type) {
        const auto all = alternatives_in(type);
        if (type.tag_key.empty()) {
            return each_member([&](std::string_view tag) { content(type, all.names().find_in_any_case(tag)); });
        }
        const std::string_view quoted = member_of(at_.rest(), type.tag_key, true);
        content(type, quoted.empty() ? all.own() : all.names().find_in_any_case(text_of(quoted)));
    }

    /// If the registry has changed since, there are only the listed ones.
    alternatives<no_operations> alternatives_in(const facts_table& variant) {
        const auto seen = added_.find(&variant);
        if (seen == added_.end()) return {variant, added_subclasses()};
        const auto& family = held_.try_emplace(&variant, seen->second.lock()).first->second;
        return {variant, {family.get(), family == nullptr}};
    }

    void content(const facts_table& variant, std::size_t index) {
        const auto all = alternatives_in(variant);
        if (index == name_table::none && all.lacks_registry()) return found_.is_complete = false, skip();
        if (index == name_table::none || index == variant.other) {
            return variant.other != no_index ? skip() : add_value();
        }
        const facts_table& type = all[index].unadapted();
        if (type.kind != shape::record || at_.peek() != '{') return value(type);
        fields(type, variant.tag_key);
    }

    /// Whether the object here is `{"$ref":...}` or Unity's `{"rid":...}`, whose row is then noted.
    bool is_reference(const facts_table& type) {
        json_cursor ahead = at_;
        ahead.next();
        const std::string_view key = ahead.next();
        const bool is_row = key == R"("rid")" && type.kind == shape::variant;
        if (!is_row && key != R"("$ref")") return false;
        ahead.next();
        if (const std::string_view id = ahead.next(); is_row) wanted_rows_.emplace_back(id, &type);
        return ahead.peek() == '}';
    }

    /// A row is read as the first pointer to it has it. Rows lead to more of them, so this is a loop.
    void follow_rows() {
        const std::uint64_t root_place = place_;
        std::map<std::string_view, std::string_view> rows;
        for (json_items row(member_of(member_of(json_, rows_key), "RefIds")); row.next();) {
            rows.emplace(member_of(row.value, "rid"), row.value);
        }
        while (!wanted_rows_.empty()) {
            const auto [id, variant] = wanted_rows_.back();
            wanted_rows_.pop_back();
            const auto row = rows.extract(id);
            if (row.empty() || id.starts_with('-')) continue;
            const std::string name(text_of(member_of(member_of(row.mapped(), "type"), "class")));
            at_ = json_cursor(member_of(row.mapped(), "data"));
            place_ = fingerprint_of(id, root_place);
            if (!at_.at_end()) content(*variant, class_named(alternatives_in(*variant).names(), name, row.mapped()));
        }
    }

    /// Finds the tag with the class's name. If several have it, the one with the row's namespace wins.
    std::size_t class_named(const name_table& tags, std::string_view name, std::string_view row) {
        const std::string_view space = text_of(member_of(member_of(row, "type"), "ns"));
        std::size_t found = name_table::none;
        for (const name_entry& tag : tags.entries) {
            const dotnet_name parts(tag.text);
            if (parts.name == name && (found == name_table::none || parts.space == space)) found = tag.index;
        }
        return found;
    }

    /// The text of a string or a bare word. It lasts until the next is asked for.
    std::string_view text_of(std::string_view lexeme) {
        if (lexeme.size() < 2 || lexeme[0] != '"') return lexeme;
        if (lexeme.find('\\') == std::string_view::npos) return lexeme.substr(1, lexeme.size() - 2);
        return unescaped_ = unquote_json(lexeme).value_or("");
    }

    /// `place_` follows the path to each item, by its position here and by its key in `each_member`.
    template <class Visit> void each_element(Visit visit) {
        at_.next();
        const std::uint64_t outer = place_;
        for (std::uint64_t index = 1; !at_.skip_comments().at_end() && at_.peek() != ']' && at_.peek() != '}';
             ++index) {
            const std::size_t left = at_.rest().size();
            place_ = (outer + index) * 0x9E3779B97F4A7C15U;
            visit();
            // `save_text` can be told to store text unchecked.
            if (at_.rest().size() == left) at_.next();
            if (at_.skip_comments().peek() == ',') at_.next();
        }
        place_ = outer;
        at_.next();
    }

    template <class Visit> void each_member(Visit visit) {
        each_element([&, outer = place_] {
            const std::string_view key = text_of(at_.next());
            place_ = fingerprint_of(key, outer);
            at_.skip_comments().next();
            at_.skip_comments();
            visit(key);
        });
    }

    void skip() { at_.next_value(); }
    void add_value() { add(at_.next_value()); }

    /// Hashes the tokens of `text`, so that white space and comments make no difference.
    void add(std::string_view text) {
        std::uint64_t hash = place_;
        for (json_cursor lexemes(text); !lexemes.skip_comments().at_end();) {
            const std::string_view lexeme = lexemes.next();
            if (lexeme != ",") hash = fingerprint_of(lexeme, hash);
        }
        found_.values.push_back(hash);
    }

    static constexpr std::string_view rows_key = "references";

    surplus& found_;
    const seen_subclasses& added_;
    std::map<const type_facts*, std::shared_ptr<const subclass_family>> held_;
    std::string_view json_;
    json_cursor at_;
    std::uint64_t place_;
    std::string unescaped_;
    std::vector<std::pair<std::string_view, const facts_table*>> wanted_rows_;
};

/// `json` has passed a lenient check. Its values are told from equal ones in another text by `place`.
inline void add_surplus(surplus& found, std::string_view json, const facts_table& type,
                        const seen_subclasses& added = {}, std::uint64_t place = 0) {
    surplus_finder(found, json, place, added).run(type);
}

}  // namespace keepsake::detail
