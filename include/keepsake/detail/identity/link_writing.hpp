#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <keepsake/detail/identity/kept_link.hpp>
#include <keepsake/detail/json/writer/output.hpp>

// This is all that a type's own code sees of the ids of one write. id_table.hpp and link_table.hpp have the rest.

namespace keepsake::detail {

/// Where several values with ids of their own are written, it hears of the objects with identity in each.
class sharing_check {
public:
    /// `owner` is null for an object that no `shared_ptr` of the value owns. Gives the error, if any.
    virtual std::optional<error> note(const void* address, const std::shared_ptr<const void>& owner) = 0;

protected:
    ~sharing_check() = default;
};

using write_function = char* (*)(writer&, char*, const void*, std::size_t depth);

/// The value of a write.
struct root_object {
    root_object(const void* object) : address(object) {}
    template <class Model>
    root_object(const void* object, Model /*model*/)
        : address(object), size(sizeof(typename Model::type)), may_keep_json(features_of<Model>.free_form) {
        if constexpr (Model::kind == shape::record) names = &field_names<typename Model::type>;
    }

    const void* address;
    /// If it is 0, nothing is recognised by its place in the root.
    std::size_t size = 0;
    const name_table* names = nullptr;
    bool may_keep_json = true;
};

/// An object that is being written with an id.
struct written_object {
    /// Both are null if its class has no identity.
    identity self{};
    likeness_function look = nullptr;
    const void* address = nullptr;
    /// For the class of `.otherwise`: the link of the object that it keeps.
    const kept_link* link = nullptr;
    identities_function further = nullptr;

    template <class T> static written_object of(const T& object, const kept_link* link = nullptr) {
        if constexpr (has_identity<T>) {
            return {identity_of(std::addressof(object)), &likeness_of<T>, std::addressof(object), link,
                    further_identities<T>()};
        } else {
            return {.address = std::addressof(object), .link = link};
        }
    }
};

/// Writes a value that has pointers, with a table of ids of its own. In the unity dialect, pointers into a hierarchy
/// become rows at the end of the root, if that is `open_ended`: a struct with no field of the table's name.
char* write_with_links(writer& w, char* p, root_object root, write_function write, std::size_t depth, bool open_ended);

enum class pointer_kind : std::uint8_t { raw, weak, shared };

template <class T>
inline constexpr pointer_kind kind_of_pointer = std::is_pointer_v<T>            ? pointer_kind::raw
                                                : is_instance<T, std::weak_ptr> ? pointer_kind::weak
                                                                                : pointer_kind::shared;

/// A pointer as one that can be looked through.
template <class T> KEEPSAKE_INLINE decltype(auto) locked(const T& pointer) {
    if constexpr (kind_of_pointer<T> == pointer_kind::weak) {
        return pointer.lock();
    } else {
        return (pointer);
    }
}

struct row_content {
    std::string_view tag;
    written_object object;
    write_function write;
    std::shared_ptr<const void> keeper{};
};

struct named_object {
    std::uint64_t id = 0;
    bool is_written = false;
};

/// The ids of one write. It is virtual, so that only a program with pointers gets the code.
class link_writer {
public:
    /// Whether the root ends with Unity's table of rows.
    const bool with_rows;
    /// How many adapters are open, and whether one was opened since the last pointer.
    unsigned adapters = 0;
    bool in_adapter = false;
    /// Why `define` or `own` has failed.
    std::optional<error> fault;

    /// The id of an object that is written here, or 0 after a fault.
    virtual std::uint64_t define(const written_object& object) = 0;
    /// What the pointer at `offset` leads to. It has no id if the pointer is shared, and is to hold the object itself.
    virtual named_object refer(identity object, pointer_kind kind, std::size_t offset, std::size_t depth) = 0;
    /// For such a pointer. False after a fault.
    template <class T> bool own(identity object, const std::shared_ptr<T>& pointer) {
        return (adapters == 0 && sharing_ == nullptr) || note_owner(object.address, pointer);
    }

    /// Calls `write()` inside a pointer, or else inside an adapter.
    template <class Write> KEEPSAKE_INLINE char* inside(bool is_pointer, Write write) {
        const bool outer = std::exchange(in_adapter, !is_pointer);
        adapters += is_pointer ? 0 : 1;
        char* const next = write();
        adapters -= is_pointer ? 0 : 1;
        in_adapter = outer;
        return next;
    }

    /// Writes `"$id":"1",` for an object that is written here.
    virtual char* write_id(writer& w, char* p, const written_object& object) = 0;
    /// Writes a reference with `w`, which may be a trial. For a shared pointer to an object that is yet to be written
    /// it returns null, and the caller writes the object. `as_row` is for a pointer into a hierarchy.
    virtual char* write_reference(writer& w, char* p, identity object, pointer_kind kind, bool as_row,
                                  std::size_t depth) = 0;
    /// Writes `{"rid":1000}`, or Unity's null if `content` is null.
    virtual char* write_row(writer& w, char* p, const row_content* content, std::size_t depth) = 0;

    /// Writes an object that carries a `kept_link`.
    virtual char* write_kept(writer& w, char* p, const value::object& members, const kept_link& link,
                             std::size_t depth) = 0;
    /// The new `$id` of the kept object that is being written, or 0 if it is to have none.
    virtual std::uint64_t new_id(const kept_link& link) = 0;

protected:
    link_writer(bool rows, sharing_check* sharing) : with_rows(rows), sharing_(sharing) {}
    ~link_writer() = default;

    virtual bool note_owner(const void* address, std::shared_ptr<const void> owner) = 0;

    sharing_check* const sharing_;
};

/// Whether a pointer into a hierarchy becomes a row. One that may be gone before the rows are written does not.
inline bool writes_rows(const writer& w, bool is_shared) {
    return w.links != nullptr && w.links->with_rows && !w.is_trial && (is_shared || w.links->adapters == 0);
}

}  // namespace keepsake::detail
