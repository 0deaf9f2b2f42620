#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/schema/outline.hpp>
#include <keepsake/detail/table/alternatives.hpp>

namespace keepsake::detail::schema {

/// Turns a type's table into an outline.
class outliner {
public:
    explicit outliner(const write_options& options) : options_(options) {}

    type_outline run(const outline_table& root) {
        has_rows_ = options_.dialect == dialect::unity && root.kind == shape::record &&
                    root.operations.uses.subclasses && root.names->find(table_key) == name_table::none;
        add(root);
        nodes[0].has_rows = has_rows_;
        shared_.insert(shared_.end(), kept_classes_.begin(), kept_classes_.end());
        for (const auto& [type, index] : shared_) {
            for (const auto& [target, at] : references_) {
                if (type->has_identity && type->operations.is_a(target)) nodes[at].targets.push_back(index);
            }
            nodes[index].is_temporary = nodes[index].is_temporary && is_pointed_to(nodes, index);
        }
        return std::move(nodes);
    }

private:
    /// Adds a type's node, if it is not there yet, and returns its index.
    std::size_t add(const outline_table& type) {
        const bool outer = std::exchange(in_adapter_, !type.is_pointer && (in_adapter_ || type.kind == shape::adapted));
        const std::size_t at = dispatch(type.kind, [&](auto kind) { return this->add(kind, type); });
        in_adapter_ = outer;
        return at;
    }

    /// A shape with no overload of its own needs nothing but its size and its parts.
    template <shape Kind> std::size_t add(on<Kind>, const outline_table& type) { return add_with_parts(type); }
    std::size_t add(on<shape::enumeration>, const outline_table& type) { return add_enum(type, false); }

    std::size_t add(on<shape::variant>, const outline_table& type) {
        std::size_t at = 0;
        if (add_shared(type, at)) add_alternatives(at, type);
        nodes[at].is_hierarchy = type.is_pointer;
        nodes[at].has_rows = type.is_pointer && has_rows_;
        nodes[at].key_name = type.tag_key;
        return at;
    }

    std::size_t add(on<shape::reference>, const outline_table& type) {
        const std::size_t at = add_with_parts(type);
        references_.emplace_back(type.operations.target, at);
        return at;
    }

    std::size_t add(on<shape::record>, const outline_table& type) {
        std::size_t at = 0;
        if (!add_shared(type, at)) return at;
        nodes[at].keeps_unknown_keys = type.keeps_unknown_keys;
        nodes[at].operations = &type.operations;
        nodes[at].bytes = type.operations.bytes;
        for (std::size_t i = 0; i < type.part_count; ++i) add_part(at, type.part(i));
        name_parts(at, *type.names);
        for (std::size_t i = 0; i < type.part_count; ++i) {
            if (const type_version* const known = type.part(i).version) {
                nodes[at].marks.push_back({std::string(known->key), known->current, known->unmarked, known->oldest,
                                           &type.part(i).operations});
            }
            nodes[at].parts[i].required = type.flags[i].required;
            nodes[at].parts[i].drop_unknown = type.flags[i].drop_unknown;
            if (type.part(i).operations.each_case != nullptr) add_cases(nodes[at].parts[i], type, type.part(i));
        }
        const auto set_initials = [&](void* first, void* second) {
            const per_field<void*> ours(type.part_count);
            const per_field<void*> theirs(type.part_count);
            type.operations.bind(first, ours.data());
            type.operations.bind(second, theirs.data());
            for (std::size_t i = 0; i < type.part_count; ++i) {
                if (!type.flags[i].is_version) set_initial(at, i, type.part(i).operations, ours[i], theirs[i]);
            }
        };
        if (type.operations.with_blanks != nullptr) type.operations.with_blanks(set_initials);
        for (const outline_mark& mark : nodes[at].marks)
            std::erase_if(nodes[at].parts, [&mark](const outline_part& part) { return part.name == mark.key; });
        return at;
    }

    std::size_t add(on<shape::map>, const outline_table& type) {
        const std::size_t at = add_node(type);
        outline_node& node = nodes[at];
        const bool object = type.unique && keys_an_object(type.part(0).unadapted().kind, options_.dialect);
        node.form = type.form == map_form::automatic && !object ? map_form::entries : type.form;
        if (type.key_field != no_index) node.key_name = type.part(1).names->name(type.key_field);
        if (node.form == map_form::entries || node.form == map_form::parallel) {
            node.key_name = type.names->name(0);
            node.value_name = type.names->name(1);
        }
        // An enum is a name as the key of an object, even in a dialect that has numbers elsewhere.
        in_object_key_ = node.form == map_form::automatic;
        add_part(at, type.part(0));
        in_object_key_ = false;
        add_part(at, type.part(1));
        return at;
    }

    std::size_t add(on<shape::adapted>, const outline_table& type) {
        const outline_table& stored = type.part(0);
        if (type.has_fallback && stored.kind == shape::enumeration) return add_enum(stored, true);
        const std::size_t at = add(stored);
        const outline_operations& has = type.operations;
        outline_node& node = nodes[at];
        // A user's adapter may have turned the type into a node that others share, and that has no unit of its own.
        if (has.denominator != 0 && !has.is_time && !node.is_shared()) {
            node.unit = concat({std::to_string(has.numerator), "/", std::to_string(has.denominator), " s"});
        } else if (has.is_time && node.kind == shape::string) {
            node.unit = time_unit;
            node.tick = (std::max<std::int64_t>)(finest_tick, has.numerator * (1'000'000'000 / has.denominator));
        } else if (has.bit_count != nullptr && node.kind == shape::string) {
            node.unit = bitset_unit;
            node.size = has.bit_count();
        }
        return at;
    }

    std::size_t add_node(const outline_table& type) {
        nodes.push_back({.kind = type.kind,
                         .range = type.range,
                         .sorted = type.sorted,
                         .unique = type.unique,
                         .only_objects = type.kind == shape::free_form && !type.takes_any_json,
                         .any_length = type.any_length,
                         .has_identity = type.has_identity,
                         .is_weak = type.operations.is_weak});
        // A greater limit is that of the address space, which differs between platforms.
        if (const auto capacity = type.operations.capacity; capacity != nullptr && capacity() <= 1U << 20U)
            nodes.back().capacity = capacity();
        return nodes.size() - 1;
    }

    void add_part(std::size_t at, const outline_table& part) {
        const std::size_t node = add(part);
        nodes[at].parts.emplace_back().node = node;
    }

    std::size_t add_with_parts(const outline_table& type) {
        const std::size_t at = add_node(type);
        if (type.kind == shape::floating) nodes[at].size = type.size * 8;
        if (type.length != no_index && type.kind != shape::tuple)
            nodes[at].size = type.kind == shape::string ? type.length - 1 : type.length;
        for (std::size_t i = 0; i < type.part_count; ++i) add_part(at, type.part(i));
        return at;
    }

    void add_alternatives(std::size_t at, const outline_table& type) {
        const alternatives all(type, options_.context);
        // What `.otherwise` keeps is any object, whichever class holds it.
        for (std::size_t i = 0; i < all.count(); ++i)
            add_part(at, i == type.other ? *outline_table_of<value::object> : all[i]);
        if (type.other != no_index)
            kept_classes_.emplace_back(&type.part(type.other), nodes[at].parts[type.other].node);
        name_parts(at, all.names());
        // With no registry to ask, any tag may be right.
        if (!all.lacks_registry() || type.other != no_index) return;
        add_part(at, *outline_table_of<value::object>);
        nodes[at].parts.back().name = other_tag;
    }

    /// False if the type has been met, and needs no second walk.
    bool add_shared(const outline_table& type, std::size_t& at, bool by_number = false, bool fallback = false) {
        const bool temporary = in_adapter_ && type.operations.uses.objects;
        for (const auto& [known, index] : shared_) {
            at = index;
            const outline_node& node = nodes[at];
            if (known == &type && node.by_number == by_number && node.has_fallback == fallback &&
                node.is_temporary == temporary)
                return false;
        }
        at = add_node(type);
        nodes[at].by_number = by_number;
        nodes[at].has_fallback = fallback;
        nodes[at].is_temporary = temporary;
        shared_.emplace_back(&type, at);
        return true;
    }

    void name_parts(std::size_t at, const name_table& names) {
        std::vector<outline_part>& parts = nodes[at].parts;
        parts.resize(names.count);
        for (std::size_t i = 0; i < names.entries.size(); ++i) {
            const name_entry& entry = names.entries[i];
            (i < names.count ? parts[i].name : parts[entry.index].aliases.emplace_back()) = entry.text;
        }
    }

    /// `first` and `second` are the member in two blank objects. If they differ, as a random seed does, there is no
    /// default to speak of.
    void set_initial(std::size_t at, std::size_t field, const outline_operations& member_type, const void* first,
                     const void* second) {
        std::string text;
        std::string again;
        const auto write_to = [&](std::string& out, const void* member) {
            writer w(out, options_);
            return w.finish(member_type.write(w, w.start(), member, 0));
        };
        const result<void> written = write_to(text, first);
        outline_part& part = nodes[at].parts[field];
        const auto note_missed_name = [&](const diagnostic& note) {
            if (note.code == errc::unnamed_value && note.path.empty()) nodes[part.node].seems_to_miss_names = true;
        };
        if (!written) return note_missed_name(written.error());
        if (!write_to(again, second) || text != again) return;
        if (member_type.uses.links && !without_ids(text)) return;
        for (const warning& note : written.warnings()) note_missed_name(note);
        if (text != own_initial(nodes[part.node])) part.initial = std::move(text);
    }

    void add_cases(outline_part& part, const outline_table& record, const outline_table& selected) const {
        const std::size_t field = selected.operations.selector_field;
        part.selector = record.names->name(field);
        selected.operations.each_case([&](const void* selector, std::string_view arm) {
            std::string text;
            writer w(text, options_);
            if (w.finish(record.part(field).part(0).operations.write(w, w.start(), selector, 0)))
                part.cases.push_back({from_json<value>(text).value_or({}), std::string(arm)});
        });
    }

    /// An id is no part of a value. False if a reference needs one.
    static bool without_ids(std::string& text) {
        constexpr std::string_view opening = R"({"$id":")";
        for (std::size_t at = 0; (at = text.find(opening, at)) != std::string::npos; ++at) {
            const std::size_t end = text.find('"', at + opening.size()) + 1;
            text.erase(at + 1, end - at - (text[end] == ',' ? 0 : 1));
        }
        return text.find(R"({"$ref":)") == std::string::npos;
    }

    std::size_t add_enum(const outline_table& type, bool adapter_has_fallback) {
        const enum_table& table = *type.enumerators;
        const bool names_by_default = in_object_key_ || options_.dialect == dialect::native;
        const bool names = options_.enums ? options_.enums == enum_style::names : names_by_default;
        const bool fallback = table.settings.has_fallback || adapter_has_fallback;
        std::size_t at = 0;
        if (!add_shared(type, at, !names || table.settings.as_numbers, fallback)) return at;
        name_parts(at, table.names);
        outline_node& node = nodes[at];
        for (std::size_t i = 0; i < node.parts.size(); ++i) node.parts[i].bits = table.values[i];
        node.range = {table.min, table.max};
        node.flags = table.settings.flags;
        node.closed = table.settings.closed;
        // Every single bit of flags is looked at, and an enum that is declared to be bare numbers has no names.
        node.may_miss_names = !table.complete && !node.flags && !(table.settings.as_numbers && node.parts.empty());
        const auto last = static_cast<std::uint64_t>(table.settings.high);
        node.seems_to_miss_names =
            type.operations.outgrows_its_range || (node.may_miss_names && (node.parts.empty() || table.knows(last)));
        return at;
    }

    /// The JSON of a record whose fields have their own initialisers, or text that is no JSON.
    [[nodiscard]] std::string own_initial(const outline_node& node) const {
        if (node.kind != shape::record) return {};
        std::string text = "{";
        for (const outline_mark& mark : node.marks)
            text += concat({text.size() == 1 ? "\"" : ",\"", mark.key, "\":", std::to_string(mark.current)});
        for (const outline_part& part : node.parts) {
            text += concat({text.size() == 1 ? "\"" : ",\"", part.name, "\":"});
            text += part.initial.empty() ? own_initial(nodes[part.node]) : part.initial;
        }
        return text + "}";
    }

    type_outline nodes;
    const write_options& options_;
    bool has_rows_ = false;
    std::vector<std::pair<type_id, std::size_t>> references_;
    std::vector<std::pair<const outline_table*, std::size_t>> shared_;
    /// The classes of `.otherwise`, with the nodes that stand for them.
    std::vector<std::pair<const outline_table*, std::size_t>> kept_classes_;
    bool in_object_key_ = false;
    /// Inside what an adapter or a property stores, up to the next owning pointer.
    bool in_adapter_ = false;
};

/// A type as it is written with these options.
inline type_outline outline_of(const outline_table& type, const write_options& options) {
    return outliner(options).run(type);
}

}  // namespace keepsake::detail::schema
