#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/core/block_list.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/detail/identity/object_finder.hpp>

namespace keepsake::detail {

/// What one write knows of each object with identity that it has met.
class met_objects {
public:
    struct entry {
        const void* address;
        /// Counted from 1 at the write's first id. 0 until it has one.
        std::uint32_t number;
        /// Counted from 0, as the classes that declare an identity are met.
        std::uint16_t root;
        bool is_written : 1;
        bool is_shared : 1;
        bool was_in_adapter : 1;
        /// Whether a reference to it waits to be checked, and whether one does that needs it to be shared.
        bool is_used : 1;
        bool is_used_as_shared : 1;
        /// Whether references to it have been written with another number than it has now.
        bool is_renumbered : 1;
    };

    /// Adds the object if it is new. An entry never moves.
    KEEPSAKE_INLINE entry& operator[](identity object) {
        const std::uint16_t root = number_of(object.root);
        // A shared pointer asks for its object just before that is written.
        if (last_ != nullptr && last_->address == object.address && last_->root == root) return *last_;
        if (2 * entries_.size() >= slots_.size()) grow();
        std::uint32_t& slot = slot_of(object.address, root);
        if (slot != 0) return entry_in(slot);
        last_ = &entries_.push_back({object.address, 0, root, false, false, false, false, false, false});
        slot = mark_of(object.address) + static_cast<std::uint32_t>(entries_.size());
        return *last_;
    }

    const entry* find(identity object) {
        const std::uint32_t slot = slots_.empty() ? 0 : slot_of(object.address, number_of(object.root));
        return slot != 0 ? &entry_in(slot) : nullptr;
    }

private:
    KEEPSAKE_INLINE std::uint16_t number_of(type_id root) {
        std::size_t number = 0;
        while (number != roots_.size() && roots_[number] != root) ++number;
        if (number == roots_.size()) roots_.push_back(root);
        return static_cast<std::uint16_t>(number);
    }

    static std::uint32_t scattered(std::uint64_t bits) {
        return static_cast<std::uint32_t>(bits * 0x9E3779B97F4A7C15U >> 32U);
    }

    [[nodiscard]] std::uint32_t mark_of(const void* address) const {
        return scattered(address_number(address)) & ~mask_;
    }
    entry& entry_in(std::uint32_t slot) { return entries_[(slot & mask_) - 1]; }

    /// The slot that names the object, or the empty one that would. Objects that are close in memory first try slots
    /// that are close, so that a large table is walked much as the heap is. After that they scatter.
    KEEPSAKE_INLINE std::uint32_t& slot_of(const void* address, std::uint16_t root) {
        const std::uintptr_t bits = address_number(address);
        const std::uint32_t mark = mark_of(address);
        for (std::size_t at = bits / 32 + scattered(bits >> 12U);; at += scattered(bits) | 1U) {
            std::uint32_t& slot = slots_[at & mask_];
            if (slot == 0 ||
                ((slot ^ mark) <= mask_ && entry_in(slot).address == address && entry_in(slot).root == root))
                return slot;
        }
    }

    KEEPSAKE_NOINLINE void grow() {
        // A small table grows faster, as its memory is of no account.
        const std::size_t size = slots_.empty() ? 64 : slots_.size() * (slots_.size() < 16384 ? 4 : 2);
        slots_ = {};
        slots_.shrink_to_fit();
        slots_.resize(size);
        mask_ = static_cast<std::uint32_t>(size - 1);
        for (std::uint32_t i = 0; i != entries_.size(); ++i)
            slot_of(entries_[i].address, entries_[i].root) = mark_of(entries_[i].address) + i + 1;
    }

    block_list<entry> entries_;
    /// There are a power of two, and at most half are in use. One that is has an entry's index plus 1 under `mask_`,
    /// and above it a mark of the address, so that a search need not look at the entries that it passes.
    std::vector<std::uint32_t> slots_;
    std::uint32_t mask_ = 0;
    std::vector<type_id> roots_;
    entry* last_ = nullptr;
};

/// The ids of one write, given as objects are first met. Whether every pointer's object is in the save shows at the
/// end. It knows no format.
class id_table : public link_writer {
public:
    std::uint64_t define(const written_object& object) final {
        // What an adapter stores is gone once it has been converted, on a load as now, so nothing may point to it.
        if (in_adapter) {
            for (const identity one : identities_of(object)) objects_[one].was_in_adapter = true;
            return next_id_++;
        }
        const std::uint64_t id = object.self.address == nullptr ? next_id_++
                                 : object.further == nullptr    ? own_id(object)
                                                                : joint_id(object);
        if (object.link != nullptr && kept_id(use_target(*object.link)) == 0) kept_id(object.link->target) = id;
        return id;
    }

    named_object refer(identity object, pointer_kind kind, std::size_t offset, std::size_t depth) final {
        entry& known = entry_of(object);
        if (kind == pointer_kind::shared && !known.is_written) return known.is_shared = true, named_object{};
        const bool needs_owner = kind != pointer_kind::raw;
        // One reference is enough for the check, but `joint_id` may change the id in each, unless the root is the
        // first.
        if (!is_sound(known, needs_owner) &&
            (known.root != 0 || !(needs_owner ? known.is_used_as_shared : known.is_used))) {
            uses_.push_back({&known, offset, static_cast<std::uint32_t>(depth), needs_owner});
            known.is_used = true;
            known.is_used_as_shared = known.is_used_as_shared || needs_owner;
        }
        return {id_of(known), known.is_written};
    }

    /// The first pointer whose object is not in the save as it must be. Its place is an offset and, as its `view`, the
    /// depth.
    [[nodiscard]] std::optional<finding> first_broken_pointer() const {
        for (std::size_t i = 0; i != uses_.size(); ++i) {
            const use& one = uses_[i];
            if (is_sound(*one.target, one.needs_owner)) continue;
            std::string_view why = "the pointer's object is not in the save; save it too, or make the pointer null";
            if (one.target->was_in_adapter)
                why = "the pointer's object is inside an adapter or a property; hold it by a pointer there";
            if (one.target->is_written) why = "the pointer's object is in the save, but no shared_ptr there owns it";
            return finding{{nullptr, one.offset, one.depth}, make_diagnostic(errc::broken_reference, why)};
        }
        return std::nullopt;
    }

    /// Pointers to two bases of one object get an id each if both come before the object, which keeps only one. This
    /// gives `edit(offset, id)` for each reference that is to have that id in place of its own, in their order.
    template <class Edit> [[nodiscard]] std::vector<writer::edit> renumbering(Edit edit) const {
        std::vector<writer::edit> edits;
        for (std::size_t i = 0; has_renumbered_ && i != uses_.size(); ++i) {
            if (uses_[i].target->is_renumbered) edits.push_back(edit(uses_[i].offset, id_of(*uses_[i].target)));
        }
        return edits;
    }

protected:
    id_table(root_object root, bool rows, std::uint64_t first_id, sharing_check* sharing)
        : link_writer(rows, sharing), next_id_(first_id), first_id_(first_id), unshared_(root) {}
    ~id_table() = default;

    /// 0 if the object has none yet.
    std::uint64_t id_so_far(identity object) {
        const entry* const known = objects_.find(object);
        return known != nullptr && known->number != 0 ? id_of(*known) : 0;
    }

    /// The value that has the link may be an adapter's, and the last owner of its graph.
    const kept_target* use_target(const kept_link& link) {
        if (held_.empty() || held_.back().get() != link.graph) held_.push_back(link.graph->shared_from_this());
        return link.target;
    }

    /// 0 until the target's kept JSON has been written.
    std::uint64_t& kept_id(const kept_target* target) { return kept_ids_[address_number(target)]; }

    /// Once all has been written: 0 if the object is not in this save.
    std::uint64_t final_id(const kept_target& target) {
        const entry* const shared = target.owner.expired() ? nullptr : objects_.find(target.shared);
        if (shared != nullptr && shared->is_written) return id_of(*shared);
        if (kept_id(&target) != 0) return kept_id(&target);
        return target.live.twins != 0 ? unshared_.find(target.live) : 0;
    }

    std::uint64_t next_id_;

private:
    using entry = met_objects::entry;

    /// A reference that has yet to be checked, and whose id may still change.
    struct use {
        const entry* target;
        std::size_t offset;
        std::uint32_t depth;
        bool needs_owner;
    };

    static bool is_sound(const entry& target, bool needs_owner) {
        return target.is_written && (target.is_shared || !needs_owner);
    }

    [[nodiscard]] std::uint64_t id_of(const entry& known) const { return first_id_ + known.number - 1; }

    KEEPSAKE_INLINE entry& entry_of(identity object) {
        entry& known = objects_[object];
        if (known.number == 0) known.number = static_cast<std::uint32_t>(++next_id_ - first_id_);
        return known;
    }

    /// An object that an adapter has made is kept until the write ends, as another must not get its address.
    bool note_owner(const void* address, std::shared_ptr<const void> owner) final {
        if (sharing_ != nullptr) fault = sharing_->note(address, owner), last_owner_ = owner;
        if (adapters != 0) held_.push_back(std::move(owner));
        return !fault;
    }

    /// A pointer that an adapter made for this write may be freed, and its address used again.
    KEEPSAKE_INLINE std::uint64_t own_id(const written_object& object) {
        entry& known = entry_of(object.self);
        if (!known.is_shared) {
            if (known.is_written && adapters != 0) return next_id_++;
            if (sharing_ != nullptr && adapters == 0 && !note_owner(object.self.address, {})) return 0;
            unshared_.add(object, id_of(known), adapters != 0);
        }
        if (!known.is_written) return known.is_written = true, id_of(known);
        fault =
            make_diagnostic(errc::duplicate_id,
                            "the object is owned here and elsewhere too; make one of the two a weak or raw pointer");
        return 0;
    }

    static std::vector<identity> identities_of(const written_object& object) {
        std::vector<identity> all{object.self};
        while (object.further != nullptr && object.further(object.address, all.size() - 1).address != nullptr)
            all.push_back(object.further(object.address, all.size() - 1));
        return all;
    }

    void renumber(entry& known, std::uint32_t number) {
        if (known.number != 0 && known.number != number && !known.is_written)
            known.is_renumbered = has_renumbered_ = true;
        known.number = number;
    }

    /// For an object with several identities. What has been noted of each so far goes for all.
    KEEPSAKE_NOINLINE std::uint64_t joint_id(const written_object& object) {
        const std::vector<identity> all = identities_of(object);
        entry& first = objects_[all[0]];
        std::uint32_t number = 0;
        for (const identity one : all) {
            const entry& known = objects_[one];
            if (known.number != 0 && (number == 0 || known.root == 0)) number = known.number;
            first.is_written = first.is_written || known.is_written;
            first.is_shared = first.is_shared || known.is_shared;
        }
        renumber(first, number);
        const std::uint64_t id = own_id(object);
        for (const identity one : all) {
            entry& known = objects_[one];
            renumber(known, first.number);
            known.is_written = first.is_written;
            known.is_shared = first.is_shared;
            if (id != 0 && first.is_shared && sharing_ != nullptr && !note_owner(one.address, last_owner_.lock()))
                return 0;
        }
        return id;
    }

    std::uint64_t first_id_;
    bool has_renumbered_ = false;
    std::weak_ptr<const void> last_owner_;
    met_objects objects_;
    block_list<use> uses_;
    std::vector<std::shared_ptr<const void>> held_;
    /// The ids of the kept objects that have been written.
    std::unordered_map<std::uint64_t, std::uint64_t> kept_ids_;
    object_finder unshared_;
};

}  // namespace keepsake::detail
