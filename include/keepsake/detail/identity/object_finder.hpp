#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/identity/kept_link.hpp>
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
        const bool is_in_root = was.root_size != 0;
        const std::uintptr_t address = was.address + (is_in_root ? number(root_.address) : 0);
        const auto found = by_address_.find({address, was.looks.type});
        if (found != by_address_.end() && (!is_in_root || was.root_size == root_.size)) {
            const entry& there = found->second;
            const std::size_t namesakes = namesakes_[was.looks.name];
            // Twins take each other's places unseen, but not while none is gone.
            const bool is_unchanged = there.looks.whole == was.looks.whole && namesakes >= was.namesakes;
            const bool has_own_name =
                there.looks.name == was.looks.name && was.looks.has_name && was.namesakes == 1 && namesakes == 1;
            if (was.is_fixed || is_unchanged || has_own_name) return there.id;
        }
        const auto [count, id] = twins_[was.looks.whole];
        return was.twins == 1 && count == 1 ? id : 0;
    }

private:
    struct waiting {
        const void* address;
        likeness_function look;
        std::uint64_t id;
    };
    struct entry {
        likeness looks;
        std::uint64_t id;
    };

    static std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

    void index(const void* address, const likeness& looks, std::uint64_t id) {
        by_address_.try_emplace({number(address), looks.type}, entry{looks, id});
        ++namesakes_[looks.name];
        auto& [count, last] = twins_[looks.whole];
        ++count, last = id;
    }

    root_object root_;
    std::vector<waiting> waiting_;
    std::map<std::pair<std::uintptr_t, std::uint64_t>, entry> by_address_;
    std::unordered_map<std::uint64_t, std::size_t> namesakes_;
    /// How many have a likeness, and the id of the last.
    std::unordered_map<std::uint64_t, std::pair<std::size_t, std::uint64_t>> twins_;
};

}  // namespace keepsake::detail
