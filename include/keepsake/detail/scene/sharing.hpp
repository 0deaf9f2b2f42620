#pragma once

// Each component is read with ids of its own, so an object that two of them hold would load as two.

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include <keepsake/detail/identity/link_writing.hpp>
#include <keepsake/detail/scene/live_object.hpp>

namespace keepsake::detail {

/// A shared object that a component held when it was unloaded.
struct unloaded_share {
    std::weak_ptr<const void> owner;
    /// The id of the component's object. It expires with the kept data.
    std::weak_ptr<const std::string> holder;

    [[nodiscard]] bool still_counts() const { return !owner.expired() && !holder.expired(); }
};
using unloaded_shares = std::unordered_map<const void*, unloaded_share>;

/// Fails a write that meets an object with identity in a second component.
class sharing_table final : public sharing_check {
public:
    explicit sharing_table(const unloaded_shares& unloaded) : unloaded_(unloaded) {}

    void begin_component(const scene_object& object, const live_component& part) {
        current_ = {&object, part.kind, part.ordinal};
        is_captured_ = part.target.functions != nullptr;
    }

    void note(writer& w, const char* p, const void* address, const std::shared_ptr<const void>& owner) override {
        // What a capture function returns is a temporary, whose address says nothing.
        if (!owner && is_captured_) return;
        const entry met{current_, owner, owner != nullptr};
        entry& known = met_.try_emplace(address, met).first->second;
        if (known.is_shared && known.owner.expired()) known = met;
        if (known.holder != current_ && (known.is_shared || met.is_shared))
            return refuse(w, p, "a component of ", known.holder.object->id,
                          "save it in one component, and refer to it from the others with an object_ref");

        const auto kept = unloaded_.find(address);
        if (kept == unloaded_.end() || !kept->second.still_counts()) return;
        if (const auto id = kept->second.holder.lock(); *id != current_.object->id) {
            refuse(w, p, "the kept data of ", *id,
                   "take it from that object before unload(), or give this component a copy, or forget() that id");
        }
    }

    /// Adds the shared objects that were met to `out`, for as long as what this returns lives.
    [[nodiscard]] std::shared_ptr<const std::string> remember(unloaded_shares& out, const std::string& id) const {
        std::shared_ptr<const std::string> holder;
        for (const auto& [address, known] : met_) {
            if (known.owner.expired()) continue;
            if (!holder) holder = std::make_shared<const std::string>(id);
            out.insert_or_assign(address, unloaded_share{known.owner, holder});
        }
        return holder;
    }

    [[nodiscard]] bool has_refused() const { return has_refused_; }

private:
    struct component_id {
        const scene_object* object;
        const component_kind* kind;
        std::size_t ordinal;
        bool operator==(const component_id&) const = default;
    };
    struct entry {
        component_id holder;
        std::weak_ptr<const void> owner;
        bool is_shared;
    };

    KEEPSAKE_COLD void refuse(writer& w, const char* p, std::string_view part, std::string_view other,
                              std::string_view fix) {
        has_refused_ = true;
        w.fail(p, errc::lossy_value,
               concat({part, in_quotes(other), " holds this object too, and each would load its own; ", fix}));
    }

    const unloaded_shares& unloaded_;
    std::unordered_map<const void*, entry> met_;
    component_id current_{};
    bool is_captured_ = false;
    bool has_refused_ = false;
};

}  // namespace keepsake::detail
