#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/identity/link_operations.hpp>
#include <keepsake/detail/live/assign.hpp>
#include <keepsake/detail/load/load_policy.hpp>

namespace keepsake::detail {

/// Gives each id of an input a small number, fit to index a list. Most programs count their ids, so one that spells a
/// number below `counted` needs no hashing. Those get the even numbers, and all others the odd ones.
class id_numbers {
public:
    explicit id_numbers(std::size_t counted) : counted_(counted) {}

    std::size_t number_of(std::string_view id) {
        std::size_t number = 0;
        const auto [last, fault] = std::from_chars(id.data(), id.data() + id.size(), number);
        if (fault == std::errc() && last == id.data() + id.size() && id.front() != '0' && number < counted_)
            return 2 * number;
        const auto [known, is_new] = others_.try_emplace(std::string(id), 2 * texts_.size() + 1);
        if (is_new) texts_.push_back(&known->first);
        return known->second;
    }

    [[nodiscard]] std::string text_of(std::size_t number) const {
        return number % 2 == 0 ? std::to_string(number / 2) : *texts_[number / 2];
    }

private:
    std::size_t counted_;
    std::unordered_map<std::string, std::size_t> others_;
    std::vector<const std::string*> texts_;
};

/// The objects with identity and the pointers of one attempt to read. No pointer is set until all are known to be
/// sound, so an attempt that fails leaves a tree, which frees itself. It knows no format.
class object_graph {
public:
    struct object {
        std::size_t id;
        place where;
        void* address;
        const link_operations* operations;
        /// False inside what an adapter stores, which will be converted and gone.
        bool stays;
        std::shared_ptr<void> owner{};
    };

    struct pointer {
        std::size_t id;
        place where;
        void* address;
        const link_operations* operations;
        /// The format's own, for reading the object here if it has been read nowhere else.
        const void* table;
        /// An element of a list or a set, or a key of a map.
        bool is_element;
        /// Its object is in the input, but was left out or is owned only by a mod's object.
        bool lacks_owner = false;
    };

    /// How much had been noted at some time.
    struct mark {
        std::size_t objects, pointers, parts;
    };

    id_numbers ids;
    std::vector<object> objects;
    std::vector<pointer> pointers;

    /// Unity counts its ids from 1000, and each takes some bytes of the input.
    explicit object_graph(std::size_t input_size) : ids(1024 + input_size / 8) {}
    object_graph(const object_graph&) = delete;
    object_graph& operator=(const object_graph&) = delete;

    /// Unless the load has succeeded, it takes the shared objects apart while it still holds them all. A cycle would
    /// leak, and a long chain would overflow the stack as each object destroyed the next.
    ~object_graph() {
        for (std::size_t i = 0; !is_kept_ && i < objects.size(); ++i) {
            if (!objects[i].owner) continue;
            ignoring_exceptions([&] { objects[i].operations->unlink(objects[i].address, connected_); });
        }
    }

    void keep() noexcept { is_kept_ = true; }

    [[nodiscard]] object* find(std::size_t id) {
        return id < counts_.size() && counts_[id] != 0 ? &objects[counts_[id] - 1] : nullptr;
    }

    void define(object defined) {
        if (defined.id >= counts_.size()) counts_.resize(defined.id + defined.id / 2 + 1);
        objects.push_back(std::move(defined));
        counts_[objects.back().id] = static_cast<std::uint32_t>(objects.size());
    }

    /// `start` is from before the part was read.
    void put_off(std::unique_ptr<pending_part> part, place where, mark start, bool is_entry) {
        parts_.push_back({std::move(part), where, start.parts, objects.size() != start.objects, is_entry});
    }

    [[nodiscard]] mark now() const { return {objects.size(), pointers.size(), parts_.size()}; }

    /// Forgets what lay in a value that has failed, and may be gone.
    void go_back(mark to) {
        for (; objects.size() > to.objects; objects.pop_back()) counts_[objects.back().id] = 0;
        pointers.erase(pointers.begin() + static_cast<std::ptrdiff_t>(to.pointers), pointers.end());
        parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(to.parts), parts_.end());
    }

    /// Why the elements with some id and type of pointer have no object. A game's loops and comparators expect no null
    /// there.
    using lost_elements = std::map<std::pair<std::string, const link_operations*>, diagnostic>;

    /// Sets the pointers, and gives the parts that waited their places. Comparators and setters look through the
    /// pointers, so the `moves` to a live object, if there is one, are started in between. If `lost` was empty and is
    /// no longer, nothing has been set, and another attempt is to leave those out.
    bool connect(load_policy& policy, assignment* moves, hook_run* hooks, lost_elements& lost) {
        const bool may_start_over = lost.empty();
        std::vector<std::pair<void*, const object*>> targets;
        targets.reserve(pointers.size());
        for (const pointer& one : pointers) {
            const object* const named = find(one.id);
            void* const target =
                named != nullptr ? named->operations->find_base(named->address, one.operations->target) : nullptr;
            const std::string_view fault = fault_of(one, named, target);
            if (fault.empty()) {
                targets.emplace_back(moves != nullptr ? moves->relocated(target) : target, named);
                continue;
            }
            diagnostic why = make_diagnostic(errc::broken_reference,
                                             concat({"it refers to ", in_quotes(ids.text_of(one.id)), fault}));
            if (!policy.options.salvage && !one.lacks_owner) return policy.fail(one.where, std::move(why));
            if (one.is_element && may_start_over) lost.emplace(std::pair(ids.text_of(one.id), one.operations), why);
            why.detail += "; it was left null";
            policy.notes.warn(one.where, std::move(why));
            targets.emplace_back(nullptr, nullptr);
        }
        if (may_start_over && !lost.empty()) return true;
        connected_ = true;
        const std::shared_ptr<void> nobody;
        for (std::size_t i = 0; i < pointers.size(); ++i) {
            const auto [target, named] = targets[i];
            pointers[i].operations->point(pointers[i].address, target, named != nullptr ? named->owner : nobody);
        }
        // The assignment keeps its own failure, for its `finish`.
        if (moves != nullptr && !parts_.empty() && !moves->start(true)) return true;
        // A comparator may ask for what another part sets, so keys with pointers wait, unless an outer part needs them.
        for (std::size_t end = parts_.size(); end != 0; end = parts_[end - 1].first_inner)
            parts_[end - 1].is_late = parts_[end - 1].part->has_linked_key;
        for (const bool late : {false, true}) {
            for (waiting_part& one : parts_) {
                if (one.is_late == late && !finish(policy, one, moves, hooks)) return false;
            }
        }
        return true;
    }

private:
    struct waiting_part {
        std::unique_ptr<pending_part> part;
        place where;
        /// The parts inside it stand just before it, from this index on.
        std::size_t first_inner;
        bool holds_objects;
        bool is_entry;
        bool is_late = false;
    };

    static std::string_view fault_of(const pointer& one, const object* named, const void* target) {
        if (named == nullptr) return ", and nothing in the save owns an object with that id";
        if (target == nullptr) return ", which is of another type";
        if (one.operations->needs_owner && !named->owner) return ", which no shared_ptr owns";
        return named->stays ? "" : ", which is inside an adapter or a property; hold it by a pointer there";
    }

    /// An element that holds objects cannot be left out any more, as pointers may name them.
    static bool finish(load_policy& policy, waiting_part& one, assignment* moves, hook_run* hooks) {
        pending_part& part = *one.part;
        const void* const read_at = part.out;
        if (moves != nullptr) part.out = moves->relocated(part.out);
        const result<void> said = part.finish(policy.options, hooks);
        if (said && moves != nullptr && part.out != read_at && !one.is_entry)
            moves->note_assigned(part.out, part.adapter);
        if (!said && said.error().code == errc::duplicate_key && one.is_entry && !one.holds_objects) {
            if (policy.options.duplicate_keys == key_policy::reject) return policy.repeated_key(one.where);
            policy.warn(one.where, errc::duplicate_key, "the key is given twice; the first one wins");
            return true;
        }
        if (is_clean(said) || policy.absorb(one.where, said)) return true;
        if (one.holds_objects || !policy.may_drop(false)) return false;
        policy.dropped(one.where, policy.take_failure());
        return true;
    }

    /// For each id, how many objects there were once it had one, or 0.
    std::vector<std::uint32_t> counts_;
    std::vector<waiting_part> parts_;
    bool connected_ = false;
    bool is_kept_ = false;
};

}  // namespace keepsake::detail
