#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/identity/object_graph.hpp>
#include <keepsake/detail/live/assign.hpp>
#include <keepsake/detail/load/load_policy.hpp>

namespace keepsake::detail {

/// Why the elements with some id and type of pointer have no object. A game's loops and comparators expect no null
/// there.
using lost_elements = std::map<std::pair<std::string, const link_operations*>, diagnostic>;

/// The end of an attempt to read: it sets the pointers of a graph, and gives the parts that waited their places.
class connection {
public:
    /// `moves` is null unless the root is read for a live object, and `policy` if only fast paths have read it.
    connection(object_graph& graph, const read_options& options, assignment* moves, hook_run* hooks,
               load_policy* policy = nullptr)
        : graph_(graph), options_(options), moves_(moves), hooks_(hooks), policy_(policy) {}

    /// Comparators and setters look through the pointers, so the moves to a live object are started in between. If
    /// `lost` was empty and is no longer, nothing has been set, and another attempt is to leave those out.
    bool run(lost_elements& lost) {
        const bool may_start_over = lost.empty();
        for (std::size_t i = 0; i != graph_.pointers.size(); ++i) {
            if (!check_target(graph_.pointers[i], may_start_over ? &lost : nullptr)) return false;
        }
        if (may_start_over && !lost.empty()) return true;
        graph_.is_connected = true;
        for (std::size_t i = 0; i != graph_.pointers.size(); ++i) set(graph_.pointers[i]);
        auto& parts = graph_.parts;
        // The assignment keeps its own failure, for its `finish`.
        if (moves_ != nullptr && !parts.empty() && !moves_->start(true)) return true;
        // A comparator may ask for what another part sets, so keys with pointers wait, unless an outer part needs them.
        for (std::size_t end = parts.size(); end != 0; end = parts[end - 1].first_inner)
            parts[end - 1].is_late = parts[end - 1].part->has_linked_key;
        for (const bool late : {false, true}) {
            for (object_graph::waiting_part& one : parts) {
                if (one.is_late == late && !finish(one)) return false;
            }
        }
        return true;
    }

private:
    KEEPSAKE_INLINE std::string_view fault_of(const object_graph::pointer& one) {
        const object_graph::object* const named = graph_.find(one.id);
        if (named == nullptr) return ", and nothing in the save owns an object with that id";
        if (named->as(one.operations->target) == nullptr) return ", which is of another type";
        if (one.operations->needs_owner && !named->is_owned) return ", which no shared_ptr owns";
        return named->stays ? "" : ", which is inside an adapter or a property; hold it by a pointer there";
    }

    /// A pointer that is to stay null loses its id.
    KEEPSAKE_INLINE bool check_target(object_graph::pointer& one, lost_elements* lost) {
        const std::string_view fault = fault_of(one);
        return fault.empty() || (excuse(one, fault, lost) && (one.id = no_id, true));
    }

    KEEPSAKE_COLD bool excuse(const object_graph::pointer& one, std::string_view fault, lost_elements* lost) {
        const object_graph::mention* const met = graph_.mention_of(one);
        if (met == nullptr) return false;
        const std::string id = graph_.ids.text_of(one.id);
        diagnostic why = make_diagnostic(errc::broken_reference, concat({"it refers to ", in_quotes(id), fault}));
        if (!options_.salvage && !met->lacks_owner) return policy_->fail(met->where, std::move(why));
        if (met->is_element && lost != nullptr) lost->emplace(std::pair(id, one.operations), why);
        why.detail += "; it was left null";
        policy_->notes.warn(met->where, std::move(why));
        return true;
    }

    KEEPSAKE_INLINE void set(const object_graph::pointer& one) {
        if (one.id == no_id) return;
        const object_graph::object& named = *graph_.find(one.id);
        void* const target = named.as(one.operations->target);
        one.operations->point(one.address, moves_ != nullptr ? moves_->relocated(target) : target, named.held);
    }

    /// An element that holds objects cannot be left out any more, as pointers may name them.
    bool finish(object_graph::waiting_part& one) {
        pending_part& part = *one.part;
        const bool is_entry = part.adapter == nullptr;
        const void* const read_at = part.out;
        if (moves_ != nullptr) part.out = moves_->relocated(part.out);
        const result<void> said = part.finish(options_, hooks_);
        if (said && moves_ != nullptr && part.out != read_at && !is_entry)
            moves_->note_assigned(part.out, part.adapter);
        if (is_clean(said)) return true;
        if (one.where.in == nullptr) return graph_.lacked_place = true, false;
        if (!said && said.error().code == errc::duplicate_key && is_entry && !one.holds_objects) {
            if (options_.duplicate_keys == key_policy::reject) return policy_->repeated_key(one.where);
            policy_->warn(one.where, errc::duplicate_key, "the key is given twice; the first one wins");
            return true;
        }
        if (policy_->absorb(one.where, said)) return true;
        if (one.holds_objects || !policy_->may_drop(false)) return false;
        policy_->dropped(one.where, policy_->take_failure());
        return true;
    }

    object_graph& graph_;
    const read_options& options_;
    assignment* moves_;
    hook_run* hooks_;
    load_policy* policy_;
};

}  // namespace keepsake::detail
