#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/live/assign_operations.hpp>
#include <keepsake/detail/table/alternatives.hpp>

namespace keepsake::detail {

/// Calls `visit(index, table, to, from)` for each field of two records, of which the member that keeps unknown keys
/// is the last, or for each part that two holders both have.
template <class Visit> void each_pair(const assign_table& type, void* to, void* from, Visit visit) {
    const assign_operations& can = type.operations;
    if (type.kind == shape::record) {
        const per_field<void*> targets(type.part_count);
        const per_field<void*> sources(type.part_count);
        can.bind(to, targets.data());
        can.bind(from, sources.data());
        for (std::size_t i = 0; i < type.part_count + (type.keeps_unknown_keys ? 1 : 0); ++i)
            visit(i, i < type.part_count ? type.part(i) : *can.unknown_keys, targets[i], sources[i]);
    }
    const bool is_array = type.kind == shape::sequence;
    for (std::size_t i = 0; can.part != nullptr && i < (is_array ? type.length : type.part_count); ++i) {
        void* const target = can.part(to, i);
        void* const source = can.part(from, i);
        if (target != nullptr && source != nullptr) visit(i, type.part(is_array ? 0 : i), target, source);
    }
}

/// Orders relocations for `qsort` and `bsearch`, which unlike their templates cost no time to compile.
inline int compare_relocations(const void* left, const void* right) {
    const auto& a = *static_cast<const relocation*>(left);
    const auto& b = *static_cast<const relocation*>(right);
    const auto order = [](const void* x, const void* y) { return x == y ? 0 : std::less<>()(x, y) ? -1 : 1; };
    return a.from != b.from ? order(a.from, b.from) : order(a.to, b.to);
}

KEEPSAKE_ONCE void* relocated(void* address, std::span<const relocation> moves) {
    while (moves.size() > 1) {
        const std::size_t half = moves.size() / 2;
        moves = std::less<>()(address, moves[half].from) ? moves.first(half) : moves.subspan(half);
    }
    const std::uintptr_t offset = offset_in(moves[0].from, address);
    return offset < moves[0].size ? static_cast<char*>(moves[0].to) + offset : address;
}

inline const assign_table& behind_holders(const assign_table& type) {
    return type.kind == shape::optional || type.kind == shape::adapted ? behind_holders(type.part(0)) : type;
}

/// Whether moving the `given` fields may destroy an object with identity. One that is a plain member stays in its
/// place.
inline bool replaces_objects(const assign_table& type, const given_fields& given, const context& with) {
    if (given.fields.empty() || !(type.kind == shape::record || type.is_tie))
        return type.operations.has_objects || (type.operations.is_open && reached_subclasses(type, with).has_objects);
    for (std::size_t i = 0; i < type.part_count; ++i) {
        // A selector alone may end what its union holds.
        const std::size_t selector = type.part(i).operations.selector_field;
        const bool may_change = given.fields[i].given || (selector != no_index && given.fields[selector].given);
        if (may_change && replaces_objects(type.part(i), given.fields[i], with)) return true;
    }
    return false;
}

inline void give_raw_pointers(const assign_table& holder, given_fields& given, const context& with) {
    const assign_table& type = behind_holders(holder);
    if (!type.operations.has_raw_pointers &&
        !(type.operations.is_open && reached_subclasses(type, with).has_raw_pointers))
        return;
    if (!given.given && holder.kind == shape::record) given.fields.resize(type.part_count);
    given.given = true;
    for (std::size_t i = 0; (type.kind == shape::record || type.is_tie) && i < given.fields.size(); ++i)
        give_raw_pointers(type.part(i), given.fields[i], with);
}

/// Whether a `type` can hold something with this `mark`, at any depth.
inline bool can_hold(const assign_table& type, const void* mark, std::unordered_set<const void*>& seen) {
    bool found = type.operations.mark == mark;
    const bool is_new = seen.insert(&type).second;
    for (std::size_t i = 0; is_new && !found && i < type.part_count; ++i) found = can_hold(type.part(i), mark, seen);
    return found;
}

/// Moves what was read to a live object, all or nothing: unless `finish` succeeds, the destructor puts the object back
/// as it was. Both objects must outlive it. What an optional holds on both sides stays in its place.
class assignment {
public:
    /// Plans the moves of the `given` fields, or with null of all. The live object does not change yet.
    assignment(const assign_table& type, void* to, void* from, given_fields* given, const read_options& options)
        : options_(options), relocations_{{from, to, type.size}} {
        if (given != nullptr) given->given = true;
        // A field that the input lacks cannot stay if it may point to an object that the input replaces.
        if (given != nullptr && replaces_objects(type, *given, options.context))
            give_raw_pointers(type, *given, options.context);
        steps_.reserve(type.part_count + 1);
        plan({&type, to, from, given, no_index, 0}, true);
        std::qsort(relocations_.data(), relocations_.size(), sizeof(relocation), &compare_relocations);
        // A pointer that the input lacks has its initialiser, which may lead to another part of what was read.
        for (const step& one : steps_) {
            if (one.moves && one.can().relocate != nullptr) one.can().relocate(one.from, relocations_);
        }
    }
    assignment(const assignment&) = delete;
    assignment& operator=(const assignment&) = delete;

    /// Setters come last and in their declared order, as what they accept may depend on the rest of the object.
    ~assignment() {
        if (!can_undo_) return;
        for (const step& one : steps_) {
            if (one.was_swapped) ignoring_exceptions([&] { one.can().swap(one.to, one.from); });
        }
        restore_copies(true);
        for (const step& one : steps_) {
            // A setter that has run must run again even for an equal value, as it may have looked at other members.
            if (one.old) ignoring_exceptions([&] { one.moves || one.old->is_due() ? one.old->put(true) : void(); });
        }
        settle(&step::old, [](auto put) { ignoring_exceptions(put); });
        restore_copies(false);
    }

    /// Where something in what was read will be.
    [[nodiscard]] void* relocated(void* address) const { return detail::relocated(address, relocations_); }

    /// Makes the moves, except those of the adapters and properties that wait for pointers. False if one is refused.
    bool start(bool may_fail_later) {
        if (std::exchange(has_started_, true)) return static_cast<bool>(outcome_);
        // A getter may need what another has to give up, so those come last.
        for (const bool empties : {false, true}) {
            for (step& one : steps_) {
                if (!one.moves || one.can().take_empties != empties) continue;
                may_fail_later = may_fail_later || one.can().may_fail;
                if (one.can().waits_as == nullptr && !prepare(one)) return false;
            }
        }
        if (may_fail_later) back_up();
        return make_prepared();
    }

    /// Notes that the adapter or property with this `model_mark`, which waited, has been given its value.
    void note_assigned(void* place, const void* model) { assigned_.push_back({model, place, 0}); }

    /// Makes the moves that are left, and calls the `hooks`, if there are any, on the live object.
    result<void> finish(hooks_function hooks, hook_run& run) {
        if (!start(hooks != nullptr)) return outcome_;
        if (!assigned_.empty())
            std::qsort(assigned_.data(), assigned_.size(), sizeof(relocation), &compare_relocations);
        for (step& one : steps_) {
            if (one.moves && one.can().waits_as != nullptr && !was_assigned(one) && !prepare(one)) return outcome_;
        }
        if (!make_prepared()) return outcome_;
        result<void> said = hooks != nullptr ? run.run(hooks, steps_[0].to) : result<void>();
        said.warn(outcome_.warnings());
        can_undo_ = can_undo_ && !said;
        return said;
    }

private:
    /// One part of the live object, which is part number `index` of the step `parent`.
    struct step {
        const assign_table* type;
        void* to;
        void* from;
        given_fields* given;
        std::size_t parent;
        std::size_t index;
        /// False if it stays as it is, or if its own parts move instead.
        bool moves = false;
        bool was_swapped = false;
        /// Of a record: whether one of its properties moves.
        bool calls_setters = false;
        /// Once it is prepared and until it is made, one of these is set.
        move_function move = nullptr;
        std::unique_ptr<held_value> fresh{};
        std::unique_ptr<held_value> old{};

        [[nodiscard]] const assign_operations& can() const { return type->operations; }
    };

    void plan(step whole, bool is_given) {
        const std::size_t at = steps_.size();
        const assign_table& type = *whole.type;
        given_fields* const given = whole.given;
        const bool is_record = type.kind == shape::record;
        steps_.push_back(std::move(whole));
        const auto plan_part = [&](std::size_t index, const assign_table& part, void* to, void* from) {
            given_fields* inner = type.kind == shape::optional ? given : nullptr;
            if ((is_record || type.is_tie) && given != nullptr && index < given->fields.size())
                inner = &given->fields[index];
            if (type.is_pointer || type.is_tie) relocations_.push_back({from, to, part.size});
            plan({&part, to, from, inner, at, index}, is_given && (inner == nullptr || inner->given));
        };
        if (is_record || (is_given && !type.operations.is_one_step))
            each_pair(type, steps_[at].to, steps_[at].from, plan_part);
        steps_[at].moves = is_given && !is_record && steps_.size() == at + 1;
        if (is_given && type.operations.is_property && at != 0) steps_[steps_[at].parent].calls_setters = true;
    }

    [[nodiscard]] bool was_assigned(const step& one) const {
        const relocation key{one.can().waits_as, one.to, 0};
        return !assigned_.empty() &&
               std::bsearch(&key, assigned_.data(), assigned_.size(), sizeof key, &compare_relocations) != nullptr;
    }

    /// Does ahead of a move whatever might fail. A set is sorted only in its turn, as its order may depend on the
    /// fields before it.
    bool prepare(step& one) {
        const assign_operations& can = one.can();
        if (can.take != nullptr) one.fresh = can.take(one.to, one.from, one.given, options_, false);
        if (!one.fresh)
            one.move = can.prepare != nullptr && !can.may_fail ? can.prepare(one.to, one.from, options_) : can.move;
        if (!one.fresh && one.move == nullptr) outcome_ = at_path(one, make_diagnostic(errc::invalid_value, refusal));
        return static_cast<bool>(outcome_);
    }

    /// Copies what a failure must put back. Whatever is not copied here is swapped in place of being moved.
    void back_up() {
        can_undo_ = true;
        relocation copied{};
        for (step& one : steps_) {
            const assign_operations& can = one.can();
            const bool is_copied = offset_in(copied.from, one.to) < copied.size;
            if (can.is_plain && !is_copied) {
                copied = {one.to, one.to, one.type->size};
                copies_.push_back(std::make_unique<copied_bytes>(one.to, copied.size));
            } else if (can.copy_members != nullptr && !is_copied) {
                can.copy_members(one.to, copies_);
            }
            // The game's code may change a property that the input lacks, too.
            const bool is_at_risk =
                one.moves || can.is_compared || (can.is_property && steps_[one.parent].calls_setters);
            if (can.take != nullptr && !can.take_empties && is_at_risk)
                one.old = can.take(one.to, one.to, nullptr, options_, one.moves);
        }
        for (step& one : steps_) {
            if (one.moves && one.can().take_empties) one.old = one.can().take(one.to, one.to, nullptr, options_, true);
        }
    }

    bool make_prepared() {
        for (step& one : steps_) {
            const move_function move = std::exchange(one.move, nullptr);
            const bool swaps = move != nullptr && can_undo_ && one.can().swap != nullptr;
            if (one.fresh) one.fresh->put(false);
            if (swaps && one.can().prepare != nullptr && one.can().may_fail)
                one.can().prepare(one.to, one.from, options_);
            if (move != nullptr) (swaps ? one.can().swap : move)(one.to, one.from);
            one.was_swapped = one.was_swapped || swaps;
        }
        settle(&step::fresh, [](auto put) { put(); });
        for (step& one : steps_) {
            const std::unique_ptr<held_value> made = std::move(one.fresh);
            if (!made || made->said) continue;
            diagnostic why = at_path(one, made->said.error());
            if (!options_.salvage) return outcome_ = std::move(why), false;
            why.code = errc::dropped_value;
            outcome_.warn(std::move(why));
            if (one.old && one.can().take_empties) one.old->put(false);
        }
        return true;
    }

    static bool put_if_due(held_value& value, bool as_copy) { return value.is_due() && (value.put(as_copy), true); }

    /// A setter may have clamped or refused its value because of a property that was set after it, so this repeats
    /// those that have not taken effect.
    template <class Call> void settle(std::unique_ptr<held_value> step::* value, Call call) {
        constexpr int most_rounds = 8;
        bool has_put = true;
        for (int round = 0; round < most_rounds && std::exchange(has_put, false); ++round) {
            for (const step& one : steps_) {
                if (one.*value) call([&] { has_put = put_if_due(*(one.*value), false) || has_put; });
            }
        }
    }

    /// A pointer to what the save holds must not be left to lead into the refused load. Any other may own its object,
    /// and the old one may be gone. Once the setters have run again, the pointers are as they have left them.
    void restore_copies(bool with_pointers) noexcept {
        for (const std::unique_ptr<held_value>& copy : copies_) {
            ignoring_exceptions([&] {
                std::unordered_set<const void*> seen;
                if (copy->pointee == &model_mark<void> ||
                    (with_pointers && can_hold(*steps_[0].type, copy->pointee, seen)))
                    put_if_due(*copy, true);
            });
        }
    }

    [[nodiscard]] KEEPSAKE_COLD diagnostic at_path(const step& part, diagnostic why) const {
        for (const step* one = &part; one->parent != no_index; one = &steps_[one->parent]) {
            const assign_table& holder = *steps_[one->parent].type;
            std::string key;
            if (holder.kind == shape::record) append_pointer_key(key, holder.names->name(one->index));
            if (holder.length != no_index) append_pointer_key(key, std::to_string(one->index));
            why.path.insert(0, key);
        }
        return why;
    }

    const read_options& options_;
    std::vector<relocation> relocations_;
    std::vector<step> steps_;
    held_values copies_;
    /// From the `model_mark` of each adapter that has been given its value to its place.
    std::vector<relocation> assigned_;
    result<void> outcome_;
    bool has_started_ = false;
    bool can_undo_ = false;
};

KEEPSAKE_ONCE result<void> assign_given(const assign_table& type, void* to, void* from, given_fields* given,
                                        const read_options& options, hooks_function hooks) {
    hook_run run(options);
    return assignment(type, to, from, given, options).finish(hooks, run);
}

KEEPSAKE_ONCE bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options) {
    const assign_operations& can = type.operations;
    if (can.whole && can.move != nullptr) return can.move(to, from), true;
    if (type.kind == shape::adapted) return static_cast<bool>(assign_given(type, to, from, nullptr, options, nullptr));
    if (can.engage != nullptr) can.engage(to, from, options.context);
    bool done = can.bind != nullptr || can.part != nullptr;
    each_pair(type, to, from, [&](std::size_t /*index*/, const assign_table& part, void* target, void* source) {
        done = done && assign_fields(part, target, source, options);
    });
    return done;
}

}  // namespace keepsake::detail
