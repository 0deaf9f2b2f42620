#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/reflect/enumerators.hpp>
#include <keepsake/detail/reflect/parts.hpp>

// A model as constant data, so that whatever need not be fast is plain code that compiles once for all types.

namespace keepsake::detail {

/// What is true of a type, whatever is done with it. Members that do not apply to its shape keep their defaults.
struct type_facts {
    shape kind{};
    /// Of the object, in bytes.
    std::size_t size{};
    std::size_t part_count{};
    /// Of an integer.
    integer_range range{};
    /// The elements of an array or a tuple, or the size of a `char[N]`. `no_index` for what can grow.
    std::size_t length = no_index;
    /// A record's fields, a variant's tags, or the two keys of a map's layout.
    const name_table* names{};
    const enum_table* enumerators{};
    /// One for each field.
    const field_flags* flags{};
    /// Empty if a variant's tag is the only key of an object around the alternative.
    std::string_view tag_key{};
    /// The alternative of `.otherwise` and, if it is a record, the field that holds the object.
    std::size_t other = no_index;
    std::size_t other_field = no_index;
    /// The subclass that is the pointer's own class.
    std::size_t own = no_index;
    /// Set for a pointer into an open hierarchy, whose other facts and parts are only of the listed classes.
    added_subclasses (*added)(const context& with){};
    /// The field by which a map of records is keyed.
    std::size_t key_field = no_index;
    /// Of the field that holds a version.
    const type_version* version{};
    map_form form{};
    /// A set, which does not keep the order of a list.
    bool sorted{};
    /// A set or a map that holds each key once.
    bool unique{};
    bool any_length{};
    /// A record with `.identity()`.
    bool has_identity{};
    /// A record whose first field is its own version. Any others are its bases'.
    bool has_own_version{};
    /// An optional or a variant that is a pointer, whose content is therefore on the heap.
    bool is_pointer{};
    /// A tuple of references to several roots.
    bool is_tie{};
    /// A tuple or an array whose blank elements may only stand in for values, so that salvage cannot leave one.
    bool lacks_default{};
    bool is_raw_reference{};
    bool has_required{};
    bool keeps_unknown_keys{};
    /// An adapter that names what to load in place of an unknown enumerator.
    bool has_fallback{};
    /// An adapted type that is a `std::bitset`.
    bool is_bitset{};
    /// A `value`, as against a `value::object`.
    bool takes_any_json{};
};

/// `Operations` are what one kind of walk does to objects: `Operations::of<Model>()` gives them. Each kind has tables
/// of its own, so a type needs only what is done with it, and one that can only be written has no way to be read.
template <class Operations> struct type_table : type_facts {
    /// As `parts_of` gives them.
    const type_table* const* parts;
    Operations operations;

    [[nodiscard]] constexpr const type_table& part(std::size_t index) const { return *parts[index]; }

    /// The table at the end of a chain of adapters.
    [[nodiscard]] constexpr const type_table& unadapted() const {
        return kind == shape::adapted ? part(0).unadapted() : *this;
    }
};

template <class T> inline constexpr auto field_flags_of = fields_of<T>::flags();

template <class Model> constexpr type_facts facts_of(std::size_t part_count) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may well be a pointer, to an asset.
    type_facts facts{.kind = kind, .size = sizeof(T), .part_count = part_count};
    facts.is_pointer = holds_by_pointer<Model>;
    facts.is_tie = is_tie<T>;
    facts.is_raw_reference = kind == shape::reference && std::is_pointer_v<T>;
    if constexpr (is_version<Model>) {
        facts.version = Model::version;
    } else if constexpr (kind == shape::integer) {
        facts.range = range_of<T>;
    } else if constexpr (kind == shape::enumeration) {
        facts.enumerators = &enum_table_of<T>;
    } else if constexpr (kind == shape::record) {
        facts.names = &field_names<T>;
        facts.flags = field_flags_of<T>.data();
        facts.has_identity = has_identity<T>;
        facts.has_own_version = has_own_mark<T>;
        facts.keeps_unknown_keys = fields_of<T>::keeps_unknown_keys;
        for (std::size_t i = 0; i != part_count; ++i) facts.has_required |= facts.flags[i].required;
    } else if constexpr (usable_variant<Model>) {
        facts.names = &tag_names<T>;
        facts.tag_key = tags_of<T>::key;
        facts.own = tags_of<T>::own;
        facts.other = tags_of<T>::other;
        if constexpr (open_variant<Model>) facts.added = &tags_of<T>::added;
        if constexpr (tags_of<T>::other != no_index) {
            using holder = alternative_model<T, tags_of<T>::other>;
            if constexpr (holder::kind == shape::record) facts.other_field = holder_field<typename holder::type>();
        }
    } else if constexpr (kind == shape::map) {
        facts.form = Model::layout::form;
        facts.unique = unique_keys<T>;
        if constexpr (Model::layout::form != map_form::keyed) {
            facts.names = &layout_names<typename Model::layout>;
        } else if constexpr (Model::mapped::kind == shape::record) {
            facts.key_field = keying_field<Model>;
        }
    } else if constexpr (kind == shape::adapted) {
        facts.has_fallback = Model::has_fallback;
        facts.is_bitset = requires(T& bits) { bits.flip().to_ullong(); };
    } else if constexpr (kind == shape::free_form) {
        facts.takes_any_json = requires { typename T::object; };
    } else if constexpr (kind == shape::tuple) {
        facts.length = part_count;
        facts.lacks_default = !std::is_default_constructible_v<T>;
    } else if constexpr (fixed_list<T>) {
        facts.length = fixed_size_of<T>;
        facts.lacks_default = !std::is_default_constructible_v<T>;
        facts.any_length = requires { Model::any_length; };
    } else if constexpr (kind == shape::sequence && set_like<T>) {
        facts.sorted = true;
        facts.unique = unique_set<T>;
    }
    return facts;
}

/// `table` is not constexpr, so that naming it does not yet instantiate it, and types can hold themselves.
template <class Model, class Operations> struct table_holder {
    static const type_table<Operations> table;
};

template <class Operations, class... Parts>
inline constexpr const type_table<Operations>* part_tables[] = {&table_holder<Parts, Operations>::table..., nullptr};

template <class Model, class Operations, class... Parts>
constexpr type_table<Operations> make_table(type_list<Parts...> /*parts*/) {
    return {facts_of<Model>(sizeof...(Parts)), part_tables<Operations, Parts...>, Operations::template of<Model>()};
}

template <class Model, class Operations>
constinit const type_table<Operations> table_holder<Model, Operations>::table =
    make_table<Model, Operations>(parts_of<Model>());

template <class T, class Operations>
inline constexpr const type_table<Operations>* table_of = &table_holder<model_of<T>, Operations>::table;

/// For a walk that touches no object.
struct no_operations {
    template <class Model> static constexpr no_operations of() { return {}; }
};
using facts_table = type_table<no_operations>;

/// Stores the address of each field of a record, and then that of the member, if any, that keeps unknown keys.
using bind_function = void (*)(void* record, void** fields);

template <class T, std::size_t... I> void bind_fields(void* record, [[maybe_unused]] void** out) {
    using fields = fields_of<T>;
    [[maybe_unused]] const auto members = fields::tie(*static_cast<T*>(record));
    ((out[I] = const_cast<void*>(static_cast<const void*>(__builtin_addressof(field_access::get<I>(members))))), ...);
    if constexpr (fields::keeps_unknown_keys) out[sizeof...(I)] = __builtin_addressof(fields::unknown_keys(members));
}

template <class T, std::size_t... I> constexpr bind_function binder_of(std::index_sequence<I...> /*fields*/) {
    return &bind_fields<T, I...>;
}

/// One pointer for each field of a record and one more, not yet set. It is on the stack for a small record.
template <class Pointer> class per_field {
public:
    explicit per_field(std::size_t fields) : data_(fields < few ? local_ : new Pointer[fields + 1]) {}
    per_field(const per_field&) = delete;
    per_field& operator=(const per_field&) = delete;
    ~per_field() {
        if (data_ != local_) delete[] data_;
    }

    [[nodiscard]] Pointer* data() const { return data_; }
    Pointer& operator[](std::size_t field) const { return data_[field]; }

private:
    static constexpr std::size_t few = 12;
    Pointer local_[few];
    Pointer* data_;
};

/// A walk is a set of overloads on this, so that one which forgets a shape does not compile.
template <shape Kind> struct on {};

template <class Walk> decltype(auto) dispatch(shape kind, Walk&& walk) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*shapes*/) -> decltype(auto) {
        static constexpr std::array calls{+[](Walk& to) { return to(on<static_cast<shape>(I)>{}); }...};
        return calls[static_cast<std::size_t>(kind)](walk);
    }(std::make_index_sequence<shape_count>{});
}

}  // namespace keepsake::detail
