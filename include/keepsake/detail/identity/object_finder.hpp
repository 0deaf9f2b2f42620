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
        objects_.push_back({object.address, may_vanish ? nullptr : object.look, id,
                            may_vanish ? object.look(object.address) : likeness{}});
    }

    /// The object's id, or 0. It is called once all have been added.
    std::uint64_t find(const kept_target::trace& was) {
        if (by_address_.empty()) index();
        const bool is_fixed = was.root_size != 0;
        const std::uintptr_t address = was.address + (is_fixed ? number(root_.address) : 0);
        const auto found = by_address_.find({address, was.looks.type});
        if (found != by_address_.end() && (!is_fixed || was.root_size == root_.size)) {
            const entry& there = *found->second;
            const std::size_t namesakes = namesakes_[was.looks.name];
            // Twins take each other's places unseen, but not while none is gone.
            const bool is_unchanged = there.looks.whole == was.looks.whole && namesakes >= was.namesakes;
            const bool has_own_name =
                there.looks.name == was.looks.name && was.looks.has_name && was.namesakes == 1 && namesakes == 1;
            if (is_fixed || is_unchanged || has_own_name) return there.id;
        }
        const auto [count, id] = twins_[was.looks.whole];
        return was.twins == 1 && count == 1 ? id : 0;
    }

private:
    struct entry {
        const void* address;
        likeness_function look;
        std::uint64_t id;
        likeness looks;
    };

    static std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

    void index() {
        for (entry& one : objects_) {
            if (one.look != nullptr) one.looks = one.look(one.address);
            by_address_.try_emplace({number(one.address), one.looks.type}, &one);
            ++namesakes_[one.looks.name];
            auto& [count, id] = twins_[one.looks.whole];
            ++count, id = one.id;
        }
    }

    root_object root_;
    std::vector<entry> objects_;
    std::map<std::pair<std::uintptr_t, std::uint64_t>, const entry*> by_address_;
    std::unordered_map<std::uint64_t, std::size_t> namesakes_;
    /// How many have a likeness, and the id of the last.
    std::unordered_map<std::uint64_t, std::pair<std::size_t, std::uint64_t>> twins_;
};

}  // namespace keepsake::detail
