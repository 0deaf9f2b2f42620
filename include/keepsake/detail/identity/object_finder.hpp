#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/identity/link_writing.hpp>

namespace keepsake::detail {

/// Finds, among the objects of one write that no `shared_ptr` owns, the one that a kept reference was loaded with. In
/// doubt it finds none.
class object_finder {
public:
    explicit object_finder(root_object root) : root_(root) {}

    /// An object that `may_vanish` before the write ends is looked at now, and the others only if one is searched for.
    void add(const written_object& object, std::uint64_t id, bool may_vanish) {
        if (!root_.may_keep_json) return;
        if (may_vanish) return index(object.address, object.look(object.address), id);
        waiting_.push_back({object.address, object.look, id});
    }

    /// The object's id, or 0. It is called once all have been added.
    std::uint64_t find(const kept_target::trace& was) {
        for (const waiting& one : std::exchange(waiting_, {})) index(one.address, one.look(one.address), one.id);
        const bool is_in_root = was.root != 0;
        const std::uintptr_t address = was.address + (is_in_root ? address_number(root_.address) : 0);
        if (!is_in_root || was.root == root_mark(root_.size, root_.names)) {
            const std::uint64_t namesakes = namesakes_[was.looks.name];
            // What must not have changed. Twins take each other's places unseen, but not while none is gone.
            const bool has_own_name = was.looks.has_name && was.namesakes == 1 && namesakes == 1;
            const std::uint64_t hash = was.is_fixed ? was.looks.type : has_own_name ? was.looks.name : was.looks.whole;
            const std::uint64_t id = placed_[address ^ hash];
            if (id != 0 && (was.is_fixed || namesakes >= was.namesakes)) return id;
        }
        return was.twins == 1 && twins_[was.looks.whole] == 1 ? last_twin_[was.looks.whole] : 0;
    }

private:
    struct waiting {
        const void* address;
        likeness_function look;
        std::uint64_t id;
    };

    void index(const void* address, const likeness& looks, std::uint64_t id) {
        placed_[address_number(address) ^ looks.type] = placed_[address_number(address) ^ looks.name] = id;
        placed_[address_number(address) ^ looks.whole] = last_twin_[looks.whole] = id;
        ++namesakes_[looks.name], ++twins_[looks.whole];
    }

    root_object root_;
    std::vector<waiting> waiting_;
    /// Ids, by an address mixed with each of its object's hashes, and by the whole hash alone.
    std::unordered_map<std::uint64_t, std::uint64_t> placed_, last_twin_;
    /// How many objects have each hash.
    std::unordered_map<std::uint64_t, std::uint64_t> namesakes_, twins_;
};

}  // namespace keepsake::detail
