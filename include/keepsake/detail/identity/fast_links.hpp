#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/identity/link_operations.hpp>
#include <keepsake/detail/table/type_table.hpp>

// How the fast paths of both formats read objects with identity, pointers, and whatever holds either. They note these
// in the load's object graph as the reader does, but with no places. If the graph turns out to need one, for a message
// or to look something up, the load is made again by the reader alone.

namespace keepsake::detail {

class object_graph;

/// What stands for an id in one graph.
using id_number = std::uint32_t;
inline constexpr id_number no_id = ~id_number{};

/// How much a graph had noted at some time.
struct graph_mark {
    std::size_t objects = 0, pointers = 0, parts = 0;
};

struct fast_links {
    /// Null where a fast path must leave links to the reader.
    object_graph* graph = nullptr;
    /// False inside what an adapter stores, up to the next pointer.
    bool stays = true;

    [[nodiscard]] graph_mark now() const;
    void go_back(graph_mark to) const;

    [[nodiscard]] id_number number_of(std::string_view id) const;
    [[nodiscard]] id_number number_of(std::uint64_t id) const;

    /// False if another object has the id.
    [[nodiscard]] bool define(id_number id, void* object, const link_operations& can) const;
    void refer(id_number id, void* pointer, const link_operations& can) const;
    /// A shared pointer has been read with its object since `start`. False if that had no id.
    [[nodiscard]] bool own(graph_mark start, void* pointer, const link_operations& can) const;
    void put_off(std::unique_ptr<pending_part> part, graph_mark start) const;
    /// The pointers in the `size` bytes at `from`, which were read since `start`, have been moved to `to`.
    void follow(graph_mark start, std::uintptr_t from, std::size_t size, void* to) const;

    [[nodiscard]] bool stays_in(const type_facts& type) const {
        return type.kind != shape::adapted && (type.is_pointer || stays);
    }

    /// Calls `read()` inside a pointer, whose object stays, or inside an adapter.
    template <class Read> KEEPSAKE_INLINE auto inside(bool object_stays, Read read) {
        const bool outer = std::exchange(stays, object_stays);
        const auto outcome = read();
        stays = outer;
        return outcome;
    }
};

// In these, `read` returns the next position, or null if it gives up.

template <class T> KEEPSAKE_INLINE bool define_object(const fast_links& links, id_number id, T& object) {
    return links.define(id, std::addressof(object), link_operations_of<model<shape::record, T>>);
}

/// `read()` fills a shared pointer with its object.
template <class Model, class Read>
KEEPSAKE_INLINE const char* read_owner(const fast_links& links, typename Model::type& pointer, Read read) {
    const graph_mark start = links.now();
    const char* const next = read();
    return next != nullptr && links.own(start, std::addressof(pointer), link_operations_of<Model>) ? next : nullptr;
}

/// `read(part)` fills a part that gets its place in `holder` once the pointers are set.
template <class Part, class Holder, class Read>
const char* read_pending(const fast_links& links, Holder& holder, const context& with, Read read) {
    const graph_mark start = links.now();
    auto part = std::make_unique<Part>(holder, with);
    const char* const next = read(*part);
    if (next != nullptr) links.put_off(std::move(part), start);
    return next;
}

/// `read(stored)` fills what an adapter stores.
template <class Model, class Read>
const char* read_linked_adapted(fast_links& links, typename Model::type& out, const context& with, Read read) {
    return read_pending<pending_adapted<Model>>(
        links, out, with, [&](auto& part) { return links.inside(false, [&] { return read(part.stored); }); });
}

/// `read(key, mapped)` fills an entry, of a map with or without links.
template <class Model, class Read>
KEEPSAKE_INLINE const char* read_entry([[maybe_unused]] const fast_links& links, typename Model::type& map,
                                       const context& with, Read read) {
    if constexpr (linked<Model>) {
        return read_pending<pending_element<Model, typename Model::key, typename Model::mapped>>(
            links, map, with, [&](auto& part) {
                part.key_in_value = Model::layout::form == map_form::keyed;
                return read(part.key(), part.mapped());
            });
    } else {
        element_holder<typename Model::key::type> key(with);
        element_holder<typename Model::mapped::type> mapped(with);
        const char* const next = read(*key, *mapped);
        return next != nullptr && add_entry(map, std::move(*key), std::move(*mapped)) ? next : nullptr;
    }
}

/// `read(element)` fills an element of a set, or of a list that has room for it.
template <class Model, class Read>
KEEPSAKE_INLINE const char* read_linked_element([[maybe_unused]] const fast_links& links, typename Model::type& items,
                                                const context& with, Read read) {
    if constexpr (filled_late<typename Model::type>) {
        return read_pending<pending_element<Model, typename Model::element>>(
            links, items, with, [&](auto& part) { return read(part.key()); });
    } else {
        emplace_blank<typename Model::element::type>(
            with, [&](auto&&... from) { detail::append(items, {}, std::move(from)...); });
        return read(items.back());
    }
}

/// A list of pointers can grow while it is read, as the graph can follow them. A move may break any other element, such
/// as one whose initialiser points into it.
template <class Model>
concept may_be_moved =
    grows_with_memory<typename Model::type> && std::contiguous_iterator<typename Model::type::iterator> &&
    (Model::element::kind == shape::reference ||
     (Model::element::kind == shape::optional && owning_pointer<typename Model::element::type>));

/// Calls `move()`, which may give the elements that were read since `start` new addresses.
template <class T, class Move> void follow_elements(const fast_links& links, graph_mark start, T& items, Move move) {
    const std::uintptr_t from = address_number(items.data());
    move();
    if (!items.empty() && from != address_number(items.data()))
        links.follow(start, from, items.size() * element_size<T>, static_cast<void*>(items.data()));
}

}  // namespace keepsake::detail
