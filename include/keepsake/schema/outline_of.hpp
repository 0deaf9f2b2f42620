#pragma once

#include <algorithm>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/json/write.hpp>
#include <keepsake/reflect/enumerators.hpp>
#include <keepsake/reflect/record_fields.hpp>
#include <keepsake/reflect/variant_tags.hpp>
#include <keepsake/schema/outline.hpp>

// The one walk over a type's model. The templates only hand facts to `outliner`.

namespace keepsake::detail::schema {

class outliner {
public:
    /// Adds a model's node, if it is not there yet, and returns its index.
    using walk = std::size_t (*)(outliner&);

    explicit outliner(const write_options& settings) : options(settings) {}

    const write_options& options;
    type_outline nodes;

    std::size_t add(shape kind) {
        nodes.emplace_back().kind = kind;
        return nodes.size() - 1;
    }

    void add_part(std::size_t at, walk element) {
        const std::size_t node = element(*this);
        nodes[at].parts.emplace_back().node = node;
    }

    /// An enum is a name as the key of an object, even in a dialect that has numbers elsewhere.
    void add_key(std::size_t at, walk key) {
        in_object_key_ = nodes[at].form == map_form::automatic;
        add_part(at, key);
        in_object_key_ = false;
    }

    /// False if the type has been met, and needs no second walk.
    bool add_shared(shape kind, const void* type, std::size_t& at, bool by_number = false, bool fallback = false) {
        for (const auto& [known, index] : shared_) {
            at = index;
            if (known == type && nodes[at].by_number == by_number && nodes[at].has_fallback == fallback) return false;
        }
        at = add(kind);
        nodes[at].by_number = by_number;
        nodes[at].has_fallback = fallback;
        shared_.emplace_back(type, at);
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

    void add_field(std::size_t at, walk field, field_flags flags) {
        add_part(at, field);
        nodes[at].parts.back().required = flags.required;
        nodes[at].parts.back().drop_unknown = flags.drop_unknown;
    }

    /// `first` and `second` are the member in two blank objects. If they differ, as a random seed does, there is no
    /// default to speak of.
    void set_initial(std::size_t at, std::size_t field, write_root write, const void* first, const void* second) {
        std::string text;
        std::string again;
        const result<void> written = write_compact(text, first, write, options);
        if (!written || !write_compact(again, second, write, options) || text != again) return;
        outline_part& part = nodes[at].parts[field];
        for (const warning& note : written.warnings()) {
            if (note.code == errc::unnamed_value && note.path.empty()) nodes[part.node].seems_to_miss_names = true;
        }
        if (text != own_initial(nodes[part.node])) part.initial = std::move(text);
    }

    std::size_t add_enum(const void* type, const enum_table& table, bool outgrown, bool adapter_has_fallback = false) {
        const bool names_by_default = in_object_key_ || options.dialect == dialect::native;
        const bool names = options.enums ? options.enums == enum_style::names : names_by_default;
        const bool fallback = table.settings.has_fallback || adapter_has_fallback;
        std::size_t at = 0;
        if (!add_shared(shape::enumeration, type, at, !names || table.settings.as_numbers, fallback)) return at;
        name_parts(at, table.names);
        outline_node& node = nodes[at];
        for (std::size_t i = 0; i < node.parts.size(); ++i) node.parts[i].bits = table.values[i];
        node.range = {table.min, table.max};
        node.flags = table.settings.flags;
        node.closed = table.settings.closed;
        // Every single bit of flags is looked at, and an enum that is declared to be bare numbers has no names.
        node.may_miss_names = !table.complete && !node.flags && !(table.settings.as_numbers && node.parts.empty());
        const auto last = static_cast<std::uint64_t>(table.settings.high);
        node.seems_to_miss_names = outgrown || (node.may_miss_names && (node.parts.empty() || table.knows(last)));
        return at;
    }

    /// A user's adapter may have turned the type into a node that others share, and that has no unit of its own.
    void set_unit(std::size_t at, std::intmax_t numerator, std::intmax_t denominator) {
        if (nodes[at].is_shared()) return;
        nodes[at].unit = concat({std::to_string(numerator), "/", std::to_string(denominator), " s"});
    }

private:
    /// The JSON of a record whose fields have their own initialisers, or text that is no JSON.
    [[nodiscard]] std::string own_initial(const outline_node& node) const {
        if (node.kind != shape::record) return {};
        std::string text = "{";
        for (const outline_part& part : node.parts) {
            text += concat({text.size() == 1 ? "\"" : ",\"", part.name, "\":"});
            text += part.initial.empty() ? own_initial(nodes[part.node]) : part.initial;
        }
        return text + "}";
    }

    std::vector<std::pair<const void*, std::size_t>> shared_;
    bool in_object_key_ = false;
};

template <class Model> std::size_t outline_model(outliner& out);

/// Whether an enumerator that the enum's table lacks has a value from `Low` to `High`.
template <class E, std::int64_t Low, std::int64_t High> constexpr bool has_missed_name() {
    constexpr const enum_table& table = enum_table_of<E>;
    constexpr auto low = (std::max<std::int64_t>)({Low, table.min, INT_MIN});
    constexpr auto high = (std::min)(High, static_cast<std::int64_t>((std::min<std::uint64_t>)(table.max, INT_MAX)));
    if constexpr (low <= high) {
        constexpr auto common = magic_enum::detail::enum_subtype::common;
        for (const E found : magic_enum::detail::values<E, common, std::size_t{high - low + 1}, int{low}>()) {
            if (!table.knows(enum_bits(found))) return true;
        }
    }
    return false;
}

/// A `.range()` is a promise that nothing keeps, so look a little way past each end of it.
template <class E> constexpr bool outgrows_range() {
    constexpr enum_settings declared = enum_table_of<E>.settings;
    constexpr std::int64_t margin = 128;
    if constexpr (declared.has_range) {
        return has_missed_name<E, declared.low - margin, std::int64_t{declared.low} - 1>() ||
               has_missed_name<E, std::int64_t{declared.high} + 1, declared.high + margin>();
    } else {
        return false;
    }
}

template <class Model> char* write_erased(writer& w, char* p, const void* object) {
    return write_value<Model>(w, p, *static_cast<const typename Model::type*>(object), 0);
}

template <class T> const void* erased_address(const T& member) {
    return static_cast<const void*>(std::addressof(member));
}

template <class T>
concept has_blank = has_maker<T> || std::is_default_constructible_v<T>;

template <class T, std::size_t... I> std::size_t outline_record(outliner& out, std::index_sequence<I...> /*fields*/) {
    using fields = fields_of<T>;
    std::size_t at = 0;
    if (!out.add_shared(shape::record, &type_key<T>, at)) return at;
    out.nodes[at].keeps_unknown_keys = fields::keeps_unknown_keys;
    [[maybe_unused]] constexpr auto flags = fields::flags();
    (out.add_field(at, &outline_model<field_model<T, I>>, flags[I]), ...);
    out.name_parts(at, field_names<T>);
    if constexpr (has_blank<T> && sizeof...(I) != 0) {
        blank_holder<T> first;
        blank_holder<T> second;
        const auto ours = fields::tie(std::as_const(*first));
        const auto theirs = fields::tie(std::as_const(*second));
        (out.set_initial(at, I, &write_erased<field_model<T, I>>, erased_address(fields::template get<I>(ours)),
                         erased_address(fields::template get<I>(theirs))),
         ...);
    }
    return at;
}

template <class Variant, std::size_t... I>
std::size_t outline_variant(outliner& out, std::index_sequence<I...> /*tags*/) {
    std::size_t at = 0;
    if (!out.add_shared(shape::variant, &type_key<Variant>, at)) return at;
    (out.add_part(at, &outline_model<alternative_model<Variant, I>>), ...);
    out.name_parts(at, tag_names<Variant>);
    out.nodes[at].key_name = tags_of<Variant>::key;
    return at;
}

template <class Model> void outline_map(outliner& out, std::size_t at) {
    using layout = typename Model::layout;
    using mapped = typename Model::mapped::type;
    outline_node& node = out.nodes[at];
    node.unique = unique_keys<typename Model::type>;
    node.form = layout::form;
    if constexpr (layout::form != map_form::keyed) {
        const bool object = textual_key<typename Model::key> && node.unique && out.options.dialect != dialect::unity;
        if (node.form == map_form::automatic && !object) node.form = map_form::entries;
        if (node.form != map_form::automatic) {
            node.key_name = layout::key_name;
            node.value_name = layout::value_name;
        }
    } else if constexpr (Model::mapped::kind == shape::record) {
        if (keying_field<Model> != no_index) node.key_name = field_names<mapped>.name(keying_field<Model>);
    }
    out.add_key(at, &outline_model<typename Model::key>);
    out.add_part(at, &outline_model<typename Model::mapped>);
}

template <class Model> std::size_t outline_adapted(outliner& out) {
    using T = typename Model::type;
    const std::size_t at = outline_model<typename Model::stored>(out);
    // Seconds and milliseconds are the same integer in a file, and bitsets of all sizes the same string.
    if constexpr (described<T>) {
        if constexpr (requires { typename T::clock; }) {
            // Its text is the same whatever the period, which for the system clock differs between platforms.
            if (std::same_as<Model, model_of<T>> && out.nodes[at].kind == shape::string) out.nodes[at].unit = time_unit;
        } else if constexpr (requires { T::period::den; }) {
            if (std::same_as<Model, model_of<T>>) out.set_unit(at, T::period::num, T::period::den);
        } else if constexpr (requires(T bits) { bits.to_ullong(); }) {
            if (std::same_as<Model, model_of<T>> && out.nodes[at].kind == shape::string) {
                out.nodes[at].unit = bitset_unit;
                out.nodes[at].size = T().size();
            }
        }
    }
    return at;
}

/// The shapes that get a node of their own each time they are used.
template <class Model> void outline_unshared([[maybe_unused]] outliner& out, [[maybe_unused]] std::size_t at) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::integer) {
        out.nodes[at].range = range_of<T>;
    } else if constexpr (kind == shape::floating) {
        out.nodes[at].size = sizeof(T) * 8;
    } else if constexpr (kind == shape::string && char_buffer<T>) {
        out.nodes[at].size = sizeof(T) - 1;
    } else if constexpr (kind == shape::free_form) {
        out.nodes[at].only_objects = std::same_as<T, value::object>;
    } else if constexpr (kind == shape::map) {
        outline_map<Model>(out, at);
    } else if constexpr (kind == shape::tuple) {
        [&]<std::size_t... I>(std::index_sequence<I...> /*elements*/) {
            (out.add_part(at, &outline_model<typename Model::template element<I>>), ...);
        }(std::make_index_sequence<Model::size>{});
    } else if constexpr (kind == shape::optional || kind == shape::sequence) {
        out.add_part(at, &outline_model<typename Model::element>);
    }
    if constexpr ((kind == shape::sequence || kind == shape::bytes) && fixed_list<T>) {
        out.nodes[at].size = fixed_size_of<T>;
    } else if constexpr (kind == shape::sequence && set_like<T>) {
        out.nodes[at].sorted = true;
        out.nodes[at].unique = requires(T& set, typename T::value_type key) { set.insert(std::move(key)).second; };
    }
}

template <class Model> std::size_t outline_model(outliner& out) {
    using T = typename Model::type;
    if constexpr (Model::kind == shape::record) {
        return outline_record<T>(out, field_indices<T>{});
    } else if constexpr (usable_variant<Model>) {
        return outline_variant<T>(out, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (Model::kind == shape::enumeration) {
        return out.add_enum(&type_key<T>, enum_table_of<T>, outgrows_range<T>());
    } else if constexpr (requires { requires Model::has_fallback && Model::stored::kind == shape::enumeration; }) {
        using stored = typename Model::stored::type;
        return out.add_enum(&type_key<stored>, enum_table_of<stored>, outgrows_range<stored>(), true);
    } else if constexpr (Model::kind == shape::adapted) {
        return outline_adapted<Model>(out);
    } else {
        const std::size_t at = out.add(Model::kind);
        outline_unshared<Model>(out, at);
        return at;
    }
}

/// `T` as it is written with these options.
template <class T> type_outline outline_of(const write_options& options) {
    outliner out(options);
    outline_model<model_of<T>>(out);
    return std::move(out.nodes);
}

}  // namespace keepsake::detail::schema
