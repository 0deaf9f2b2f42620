#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <keepsake/detail/identity/likeness.hpp>
#include <keepsake/detail/json/writer/output.hpp>

// All that a type's own code sees of the ids of one write. link_table.hpp has the rest.

namespace keepsake::detail {

struct kept_link;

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
        : address(object), size(sizeof(typename Model::type)), may_keep_json(features_of<Model>.free_form) {}

    const void* address;
    /// If it is 0, nothing is recognised by its place in the root.
    std::size_t size = 0;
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

/// `"$id":"1",`, for an object that is written here.
char* write_id(writer& w, char* p, const written_object& object);

enum class pointer_kind : std::uint8_t { raw, weak, shared };

/// Writes a reference. For a shared pointer to an object that is yet to be written it returns null, and the caller
/// writes the object. `as_row` is for a pointer into a hierarchy.
char* write_reference(writer& w, char* p, identity object, pointer_kind kind, bool as_row, std::size_t depth);

/// For an object that an adapter may have made: another must not get its address.
void hold_until_written(writer& w, std::shared_ptr<const void> object);

/// Whether a pointer into a hierarchy becomes a row. One that may be gone before the rows are written does not.
bool writes_rows(const writer& w, bool is_shared);

struct row_content {
    std::string_view tag;
    written_object object;
    write_function write;
    std::shared_ptr<const void> keeper{};
};

/// `{"rid":1000}`, or Unity's null if `row` is.
char* write_row_reference(writer& w, char* p, const row_content* row, std::size_t depth);

}  // namespace keepsake::detail
