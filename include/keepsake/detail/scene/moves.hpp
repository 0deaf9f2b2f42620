#pragma once

// A scene holds the addresses of components, and learns that one has moved only from a handle that moved with it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <keepsake/detail/scene/live_object.hpp>

namespace keepsake::detail {

/// One move of a handle.
struct handle_move {
    scene_object* object = nullptr;
    std::uintptr_t from = 0;
    std::uintptr_t to = 0;
    bool is_assignment = false;
};

/// For objects that have no `owner` to say whether the handle and the components are members of one thing. A handle may
/// as well be kept apart and move alone, so only two layouts count, neither of which leaves room for that.
class move_evidence {
public:
    /// Sets `home` in the objects whose handles prove to lie with their components. Returns the object of the move
    /// before this one if it is among them.
    scene_object* add(const handle_move& move) noexcept {
        scene_object& object = *move.object;
        const handle_move before = std::exchange(last_, object.is_settled ? move : handle_move());
        if (!object.is_settled) {
            if (object.made_at != 0) find_first_place(move);
            return nullptr;
        }
        if (!are_one_array(before, move)) return nullptr;
        if (object.home == 0) object.home = move.from;
        if (before.object->home == 0) before.object->home = before.from;
        return before.object;
    }

    /// For an object that leaves the scene.
    void forget(const scene_object& object) noexcept {
        if (last_.object == &object) last_ = {};
    }

private:
    static constexpr std::size_t handle_size = sizeof(std::shared_ptr<scene_object>);
    /// What is this close to the result of `add` is taken to be on the stack with it.
    static constexpr std::size_t stack_reach = std::size_t{256} << 10U;

    static std::uintptr_t distance(std::uintptr_t a, std::uintptr_t b) { return a < b ? b - a : a - b; }

    /// The first layout: the new handle is put right beside a component, with at most padding between them. Temporaries
    /// on the stack and the elements of a `vector<saveable>` can land there by chance. Neither is assigned to, and an
    /// element comes from a temporary, not straight from the result of `add`.
    static void find_first_place(const handle_move& move) {
        scene_object& object = *move.object;
        if (!move.is_assignment && distance(move.to, object.made_at) < stack_reach) return;
        const auto touches = [&](const live_component& part) {
            const std::size_t size = part.target.functions || part.target.access->exclusive ? 0 : part.kind->type->size;
            const std::uintptr_t start = part.place();
            return move.to - (start + size) < alignof(void*) || start - (move.to + handle_size) < alignof(void*);
        };
        const bool is_member = move.is_assignment || move.from == object.made_at;
        if (is_member && std::ranges::any_of(object.components, touches)) object.home = move.to;
        object.is_settled = true;
    }

    /// The second layout: two settled handles move in turn by the same distance, and a component lay between them.
    static bool are_one_array(const handle_move& a, const handle_move& b) {
        if (a.object == nullptr || a.object == b.object || a.to - a.from != b.to - b.from) return false;
        const auto is_between = [&](const live_component& part) {
            return (std::min)(a.from, b.from) < part.place() && part.place() < (std::max)(a.from, b.from);
        };
        return std::ranges::any_of(a.object->components, is_between) ||
               std::ranges::any_of(b.object->components, is_between);
    }

    handle_move last_;
};

}  // namespace keepsake::detail
