#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <string>

#include <keepsake/detail/identity/likeness.hpp>
#include <keepsake/json/value.hpp>

// Each save gives out its ids anew, so the ids in JSON that a load keeps as a `value` mean nothing afterwards. Instead,
// every kept object that has an id or is a reference carries a link to a record of the object that it stood for.

namespace keepsake::detail {

/// An object of a load that kept JSON holds or refers to. It may be several of these things at once.
struct kept_target {
    /// A live object that a `shared_ptr` owns.
    identity shared{};
    std::weak_ptr<void> owner{};

    /// Any other live object, as it was loaded.
    struct trace {
        likeness looks;
        /// If `root_size` is not 0, the object lies in the bytes of a root of that size, and this is its offset.
        std::uintptr_t address;
        std::size_t root_size;
        /// Whether only records lie between the root and it, so that the game cannot put it elsewhere.
        bool is_fixed;
        /// How many objects had its `looks.name` and its `looks.whole`, itself included. Both are 0 if there is none.
        std::uint64_t namesakes, twins;
    } live{};

    /// An object that stood apart from the references to it, as a row of Unity's table does, and that nothing loaded.
    /// It is null for any other.
    value row{};
    std::string tag{};

    /// How many references in kept JSON lead here.
    std::size_t references = 0;
    /// Whether the text had its id only in a row's `rid`. Its class may then have no identity.
    bool is_id_optional = false;
};

struct kept_graph;

struct kept_link {
    enum class role : std::uint8_t {
        definition,
        /// Where a live record keeps its own object or its unknown keys. It goes wherever the game moves the record.
        holder,
        reference,
        null,
        /// An `$id` or a `$ref` that links nothing and cannot be taken for an id of ours is the user's own.
        text,
    };

    role kind;
    /// Null for a reference to an id that the text did not have.
    kept_target* target;
    const kept_graph* graph;
};

/// The links and targets of one load. The game's values share its ownership, and the values in its rows do not, so it
/// forms no cycle and a chain of rows is freed in a loop.
struct kept_graph : std::enable_shared_from_this<kept_graph> {
    std::forward_list<kept_link> links;
    std::forward_list<kept_target> targets;
};

}  // namespace keepsake::detail
