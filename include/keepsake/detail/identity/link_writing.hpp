#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <keepsake/detail/identity/kept_link.hpp>
#include <keepsake/detail/json/writer/output.hpp>

// This is all that a type's own code sees of the ids of one write. link_table.hpp has the rest.

namespace keepsake::detail {

/// Where several values with ids of their own are written, it hears of the objects with identity in each.
class sharing_check {
public:
    /// `owner` is null for an object that no `shared_ptr` of the value owns.
    virtual void note(writer& w, const char* p, const void* address, const std::shared_ptr<const void>& owner) = 0;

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

    template <class T> static written_object of(const T& object, const kept_link* link = nullptr) {
        if constexpr (has_identity<T>) {
            return {identity_of(std::addressof(object)), &likeness_of<T>, std::addressof(object), link};
        } else {
            return {.address = std::addressof(object), .link = link};
        }
    }
};

/// Writes a value that has pointers, with a table of ids of its own. In the unity dialect, pointers into a hierarchy
/// become rows at the end of the root, if that is `open_ended`: a struct with no field of the table's name.
char* write_with_links(writer& w, char* p, root_object root, write_function write, std::size_t depth, bool open_ended);

enum class pointer_kind : std::uint8_t { raw, weak, shared };

struct row_content {
    std::string_view tag;
    written_object object;
    write_function write;
    std::shared_ptr<const void> keeper{};
};

/// The ids of one write. It is virtual, so that only a program with pointers gets the code.
class link_writer {
public:
    /// Whether the root ends with Unity's table of rows.
    const bool with_rows;

    /// Writes `"$id":"1",` for an object that is written here.
    virtual char* write_id(char* p, const written_object& object) = 0;
    /// Writes a reference with `w`, which may be a trial. For a shared pointer to an object that is yet to be written
    /// it returns null, and the caller writes the object. `as_row` is for a pointer into a hierarchy.
    virtual char* write_reference(writer& w, char* p, identity object, pointer_kind kind, bool as_row,
                                  std::size_t depth) = 0;
    /// Writes `{"rid":1000}`, or Unity's null if `content` is null.
    virtual char* write_row(char* p, const row_content* content, std::size_t depth) = 0;
    /// Keeps an object that an adapter may have made until the write ends, as another must not get its address.
    virtual void hold(std::shared_ptr<const void> object) = 0;

    /// Writes an object that carries a `kept_link`.
    virtual char* write_kept(char* p, const value::object& members, const kept_link& link, std::size_t depth) = 0;
    /// The new `$id` of the kept object that is being written, or 0 if it is to have none.
    virtual std::uint64_t new_id(const kept_link& link) = 0;

protected:
    explicit link_writer(bool rows) : with_rows(rows) {}
    ~link_writer() = default;
};

/// Whether a pointer into a hierarchy becomes a row. One that may be gone before the rows are written does not.
inline bool writes_rows(const writer& w, bool is_shared) {
    return w.links != nullptr && w.links->with_rows && !w.is_trial && (is_shared || w.adapters == 0);
}

}  // namespace keepsake::detail
