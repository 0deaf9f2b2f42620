#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/core/block_list.hpp>
#include <keepsake/detail/identity/fast_links.hpp>

namespace keepsake::detail {

/// Gives each id of an input a number. Most programs count their ids, and those are their own numbers.
class id_numbers {
public:
    KEEPSAKE_INLINE id_number number_of(std::uint64_t id) {
        return id < first_other ? static_cast<id_number>(id) : number_of_other(std::to_string(id));
    }

    id_number number_of(std::string_view id) {
        id_number number = 0;
        const auto [last, fault] = std::from_chars(id.data(), id.data() + id.size(), number);
        const bool is_counted = fault == std::errc() && last == id.data() + id.size() &&
                                (id.front() != '0' || id.size() == 1) && number < first_other;
        return is_counted ? number : number_of_other(id);
    }

    [[nodiscard]] std::string text_of(id_number number) const {
        return number < first_other ? std::to_string(number) : *texts_[number - first_other];
    }

private:
    static constexpr id_number first_other = id_number{1} << 31U;

    KEEPSAKE_NOINLINE id_number number_of_other(std::string_view id) {
        const auto [known, is_new] =
            others_.try_emplace(std::string(id), first_other + static_cast<id_number>(texts_.size()));
        if (is_new) texts_.push_back(&known->first);
        return known->second;
    }

    std::unordered_map<std::string, id_number> others_;
    std::vector<const std::string*> texts_;
};

/// The objects with identity and the pointers of one attempt to read. No pointer is set until all are known to be
/// sound (connection.hpp), so an attempt that fails leaves a tree, which frees itself. It knows no format.
///
/// There are as many records as the save has objects, so they are small: only those of the reader have a `mention`.
class object_graph {
public:
    struct object {
        /// It has the address in any case, and a share only if the object `is_owned`.
        std::shared_ptr<void> held;
        const link_operations* operations;
        id_number id;
        std::uint32_t mention : 30;
        /// False inside what an adapter stores, which will be converted and gone.
        std::uint32_t stays : 1;
        std::uint32_t is_owned : 1;

        [[nodiscard]] void* address() const { return held.get(); }
        [[nodiscard]] void* as(type_id type) const { return operations->find_base(address(), type); }
    };

    struct pointer {
        void* address;
        const link_operations* operations;
        id_number id;
        std::uint32_t mention;
    };

    struct waiting_part {
        std::unique_ptr<pending_part> part;
        /// It has no source if a fast path has read the part.
        place where;
        /// The parts inside it stand just before it, from this index on.
        std::size_t first_inner;
        bool holds_objects;
        bool is_late = false;
    };

    /// Where the reader met an object or a pointer. The other members are a pointer's.
    struct mention {
        place where;
        /// The format's own, for reading the object here if it has been read nowhere else.
        const void* table = nullptr;
        /// An element of a list or a set, or a key of a map.
        bool is_element = false;
        /// Its object is in the input, but was left out or is owned only by a mod's object.
        bool lacks_owner = false;
    };

    id_numbers ids;
    block_list<object> objects;
    block_list<pointer> pointers;
    std::vector<waiting_part> parts;
    /// Whether the attempt has come to nothing, as it needed the place of what a fast path has read.
    bool lacked_place = false;
    bool is_connected = false;

    explicit object_graph(const context& with) : context_(with) {}
    object_graph(const object_graph&) = delete;
    object_graph& operator=(const object_graph&) = delete;

    ~object_graph() { take_apart(); }

    /// Unless the load has succeeded, it takes the shared objects apart while it still holds them all. A cycle would
    /// leak, and a long chain would overflow the stack as each object destroyed the next. False if there was no need.
    bool take_apart() noexcept {
        if (std::exchange(is_kept_, true)) return false;
        for (std::size_t i = 0; i < objects.size(); ++i) {
            if (!objects[i].is_owned) continue;
            delete_owned_by(objects[i]);
            ignoring_exceptions([&] { objects[i].operations->unlink(objects[i].address(), is_connected); });
        }
        return true;
    }

    void keep() noexcept { is_kept_ = true; }

    [[nodiscard]] KEEPSAKE_INLINE object* find(id_number id) {
        const std::uint32_t count = id < counts_.size() && counts_[id] != 0 ? counts_[id] : far_count(id);
        return count != 0 ? &objects[count - 1] : nullptr;
    }

    /// Gives the number for a record to hold.
    std::uint32_t add(mention met) { return mentions_.push_back(met), static_cast<std::uint32_t>(mentions_.size()); }

    /// Null for a record of a fast path, and the attempt then ends.
    template <class Record> mention* mention_of(const Record& record) {
        lacked_place = lacked_place || record.mention == 0;
        return record.mention != 0 ? &mentions_[record.mention - 1] : nullptr;
    }

    /// No other object has the id.
    KEEPSAKE_INLINE void define(id_number id, void* address, const link_operations& can, bool stays,
                                std::uint32_t met = 0) {
        std::uint32_t& count = id < counts_.size() ? counts_[id] : new_count(id);
        objects.push_back({{std::shared_ptr<void>(), address}, &can, id, met & 0x3FFFFFFFU, stays, false});
        count = static_cast<std::uint32_t>(objects.size());
    }

    /// A shared pointer has been read with its object, after the first `before` others. False if that had no id, when
    /// the first that has is one of its parts.
    bool own(std::size_t before, void* shared, const link_operations& can) {
        if (before == objects.size()) return false;
        object& first = objects[before];
        std::shared_ptr<void> owner = can.share(shared);
        if (first.as(can.target) != owner.get()) return false;
        first.held = {std::move(owner), first.address()};
        return first.is_owned = true, true;
    }

    /// `start` is from before the part was read.
    void put_off(std::unique_ptr<pending_part> part, place where, graph_mark start) {
        parts.push_back({std::move(part), where, start.parts, objects.size() != start.objects});
    }

    [[nodiscard]] graph_mark now() const { return {objects.size(), pointers.size(), parts.size()}; }

    /// Forgets what lay in a value that has failed, and may be gone.
    void go_back(graph_mark to) {
        for (; objects.size() > to.objects; objects.pop_back()) {
            const object& last = objects[objects.size() - 1];
            if (last.held.use_count() == 1) delete_owned_by(last);
            if (far_counts_.erase(last.id) == 0) counts_[last.id] = 0;
        }
        while (pointers.size() > to.pointers) pointers.pop_back();
        parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(to.parts), parts.end());
    }

private:
    /// Whatever held a shared object has left this to the graph, which has the last share.
    void delete_owned_by(const object& shared) const {
        if (const owned_deleter erased = shared.operations->delete_owned) erased(shared.address(), context_);
    }

    [[nodiscard]] KEEPSAKE_INLINE std::uint32_t far_count(id_number id) const {
        if (far_counts_.empty()) return 0;
        const auto found = far_counts_.find(id);
        return found != far_counts_.end() ? found->second : 0;
    }

    /// Ids are given as objects are first met, and Unity's start at 1000. A larger one must not cost memory.
    KEEPSAKE_NOINLINE std::uint32_t& new_count(id_number id) {
        if (id > 1024 + 2 * (objects.size() + pointers.size())) return far_counts_[id];
        // A resize alone may double the capacity.
        counts_.reserve(id + id / 4 + 16);
        counts_.resize(id + id / 4 + 16);
        return counts_[id];
    }

    const context& context_;
    /// For each id, how many objects there were once it had one, or 0.
    std::vector<std::uint32_t> counts_;
    std::unordered_map<id_number, std::uint32_t> far_counts_;
    block_list<mention> mentions_;
    bool is_kept_ = false;
};

KEEPSAKE_ONCE graph_mark fast_links::now() const { return graph->now(); }
KEEPSAKE_ONCE void fast_links::go_back(graph_mark to) const { graph->go_back(to); }
KEEPSAKE_ONCE id_number fast_links::number_of(std::string_view id) const { return graph->ids.number_of(id); }
KEEPSAKE_ONCE id_number fast_links::number_of(std::uint64_t id) const { return graph->ids.number_of(id); }

KEEPSAKE_ONCE bool fast_links::define(id_number id, void* object, const link_operations& can) const {
    return graph->find(id) == nullptr && (graph->define(id, object, can, stays), true);
}

KEEPSAKE_ONCE void fast_links::refer(id_number id, void* pointer, const link_operations& can) const {
    graph->pointers.push_back({pointer, &can, id, 0});
}

KEEPSAKE_ONCE bool fast_links::own(graph_mark start, void* pointer, const link_operations& can) const {
    return graph->own(start.objects, pointer, can);
}

KEEPSAKE_ONCE void fast_links::put_off(std::unique_ptr<pending_part> part, graph_mark start) const {
    graph->put_off(std::move(part), {}, start);
}

KEEPSAKE_ONCE void fast_links::follow(graph_mark start, std::uintptr_t from, std::size_t size, void* to) const {
    for (std::size_t i = start.pointers; i != graph->pointers.size(); ++i) {
        void*& address = graph->pointers[i].address;
        if (const std::uintptr_t offset = address_number(address) - from; offset < size)
            address = static_cast<char*>(to) + offset;
    }
}

}  // namespace keepsake::detail
