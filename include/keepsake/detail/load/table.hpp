#pragma once

#include <keepsake/detail/json/predict/predictor.hpp>
#include <keepsake/detail/live/assign_operations.hpp>
#include <keepsake/detail/load/load_operations.hpp>
#include <keepsake/detail/migration/steps.hpp>

// All that a type's own code sees of the reader.

namespace keepsake::detail {

class reader;
struct read_operations;
using read_table = type_table<read_operations>;

/// Reads one value into an object of the table's type.
using read_function = bool (*)(reader&, const read_table&, void*);

/// A table points at the reader of its shape, so that a program has the code of only the shapes that it uses.
template <shape Kind> bool read_as(reader& r, const read_table& type, void* out) = delete;
template <> bool read_as<shape::boolean>(reader&, const read_table&, void*);
template <> bool read_as<shape::integer>(reader&, const read_table&, void*);
template <> bool read_as<shape::floating>(reader&, const read_table&, void*);
template <> bool read_as<shape::character>(reader&, const read_table&, void*);
template <> bool read_as<shape::string>(reader&, const read_table&, void*);
template <> bool read_as<shape::bytes>(reader&, const read_table&, void*);
template <> bool read_as<shape::enumeration>(reader&, const read_table&, void*);
template <> bool read_as<shape::optional>(reader&, const read_table&, void*);
template <> bool read_as<shape::sequence>(reader&, const read_table&, void*);
template <> bool read_as<shape::tuple>(reader&, const read_table&, void*);
template <> bool read_as<shape::map>(reader&, const read_table&, void*);
template <> bool read_as<shape::record>(reader&, const read_table&, void*);
template <> bool read_as<shape::variant>(reader&, const read_table&, void*);
template <> bool read_as<shape::adapted>(reader&, const read_table&, void*);
template <> bool read_as<shape::reference>(reader&, const read_table&, void*);
bool read_keeping_unknown_keys(reader&, const read_table&, void*);
bool read_keeping_unknown_tags(reader&, const read_table&, void*);
bool read_free_form(reader&, value&);
bool read_free_form(reader&, value::object&);

/// Migrates a record that is of an old version, and reads it with `read`.
bool read_versioned(reader&, const read_table&, void*, read_function read);
/// Migrates the first base that is old among a record's fields from `first` on, and calls `read()` at the outcome.
bool migrate_base(reader&, const read_table&, std::size_t first, callback<bool()> read);
template <read_function Read> bool read_marked(reader& r, const read_table& type, void* out) {
    return detail::read_versioned(r, type, out, Read);
}

template <class Json> bool read_kept_as(reader& r, const read_table& /*type*/, void* out) {
    return read_free_form(r, *static_cast<Json*>(out));
}

/// The reader of a shape, for a type that may keep unknown keys or tags, and may have versions.
template <shape Kind, bool KeepsUnknown, bool IsMarked, class Json = value::object>
constexpr read_function reader_for() {
    if constexpr (Kind == shape::invalid) {
        return nullptr;
    } else if constexpr (Kind == shape::free_form) {
        return &read_kept_as<Json>;
    } else if constexpr (Kind == shape::record && IsMarked) {
        return &read_marked<reader_for<Kind, KeepsUnknown, false>()>;
    } else if constexpr (Kind == shape::record && KeepsUnknown) {
        return &read_keeping_unknown_keys;
    } else if constexpr (Kind == shape::variant && KeepsUnknown) {
        return &read_keeping_unknown_tags;
    } else {
        return &read_as<Kind>;
    }
}

struct read_operations : load_operations {
    read_function read{};
    /// The predicted pass, which comes here for a value that is out of its place.
    predict_function predict{};
    /// Of the field that holds a version, from the oldest on.
    const erased_step* steps{};
    /// Of a record with versions: the last field that holds one, and what runs the migrations of its bases.
    std::size_t last_mark{};
    bool (*bases)(reader&, const read_table&, std::size_t, callback<bool()>){};
    /// Of a union: the field of its record that is its selector.
    std::size_t selector_field{};
    /// A fast path can read it only with an object graph.
    bool has_links{};
    /// It or a part of it is `.versioned()`.
    bool has_versions{};
    bool has_early_hooks{};

    template <class Model> static constexpr read_operations of() {
        using T = typename Model::type;
        read_operations can{load_operations::of<Model>()};
        can.read = reader_for<Model::kind, keeps_unknown_keys<Model> || keeps_unknown_tags<Model>,
                              detail::has_versions<Model>, std::conditional_t<is_free_form<T>, T, value::object>>();
        can.predict = &predict_erased<Model>;
        if constexpr (Model::kind >= shape::optional) {
            can.has_links = features_of<Model>.links;
            can.has_versions = features_of<Model>.versions;
            can.has_early_hooks = features_of<Model>.early_hooks;
        }
        if constexpr (is_union<Model>) can.selector_field = Model::selector_field;
        if constexpr (is_version<Model>) can.steps = steps_of<T>.data();
        if constexpr (detail::has_versions<Model>) {
            static_assert(bases_only_edit<T>(lineage<T>{}),
                          "keepsake: a migration of a versioned base class must be void(value&), as a struct would "
                          "lose the fields of the subclass");
            can.bases = &migrate_base;
            for (std::size_t i = 0; i != field_flags_of<T>.size(); ++i) {
                if (field_flags_of<T>[i].is_version) can.last_mark = i;
            }
        }
        return can;
    }
};

/// What reading a document needs to know about its root type.
struct root_reader {
    /// Replaces what the holder has by a blank object, and returns that.
    void* (*renew)(void* holder, const context& with);
    void (*discard)(void* holder);
    /// Null for a read with no fast path at all.
    predict_function predict;
    const read_table* table;
    hooks_function hooks = nullptr;
    /// Between its objects, or into a class hierarchy.
    bool has_pointers = false;
    owned_deleter delete_owned = nullptr;
};

/// For a read with no fast path, whose holder is the object itself.
constexpr root_reader in_place_reader(const read_table& type) {
    return {[](void* object, const context& /*with*/) { return object; }, [](void* /*object*/) {}, nullptr, &type};
}

/// What becomes of the object that has been read.
struct read_goal {
    /// If these are set, the fields that the text has then move to `target`.
    const assign_table* type = nullptr;
    void* target = nullptr;
    /// Those that it lacks move too.
    bool every_field = false;
    /// No `after_load` is called, and the object is left fit only to be destroyed.
    bool checks_only = false;
    /// Such a read has given the input's warnings already.
    bool was_checked = false;
};

/// Leaves the object in `holder`. It is for a root with no hooks and no pointers.
result<void> read_document(const root_reader& root, void* holder, const input& from, const read_options& options);

/// The same for any root. A failure leaves the goal's target as it was.
result<void> read_fully(const root_reader& root, void* holder, const input& from, const read_options& options,
                        const read_goal& goal);

}  // namespace keepsake::detail
