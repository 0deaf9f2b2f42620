#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/table/assign_operations.hpp>

namespace keepsake::detail {

/// Calls `visit(field, to, from)` for each field of two records, until it returns false. The member that keeps unknown
/// keys comes last.
template <class Visit> bool each_field_pair(const assign_table& type, void* to, void* from, Visit visit) {
    const per_field<void*> targets(type.part_count);
    const per_field<void*> sources(type.part_count);
    type.operations.bind(to, targets.data());
    type.operations.bind(from, sources.data());
    for (std::size_t i = 0; i < type.part_count + (type.keeps_unknown_keys ? 1 : 0); ++i) {
        if (!visit(i, targets[i], sources[i])) return false;
    }
    return true;
}

inline const assign_table& behind_holders(const assign_table& type) {
    return type.kind == shape::optional || type.kind == shape::adapted ? behind_holders(type.part(0)) : type;
}

/// Whether moving the `given` fields may destroy an object with identity. One that is a plain member stays in its
/// place.
inline bool replaces_objects(const assign_table& type, const given_fields& given) {
    if (type.kind != shape::record || given.fields.empty()) return type.operations.has_objects;
    for (std::size_t i = 0; i < type.part_count; ++i) {
        if (given.fields[i].given && replaces_objects(type.part(i), given.fields[i])) return true;
    }
    return false;
}

inline void give_raw_pointers(const assign_table& holder, given_fields& given) {
    const assign_table& type = behind_holders(holder);
    if (!type.operations.has_raw_pointers) return;
    if (!given.given && holder.kind == shape::record) given.fields.resize(type.part_count);
    given.given = true;
    for (std::size_t i = 0; type.kind == shape::record && i < given.fields.size(); ++i)
        give_raw_pointers(type.part(i), given.fields[i]);
}

/// A field that the input lacks cannot stay if it may point to an object that the input replaces.
inline void give_stale_pointers(const assign_table& type, given_fields& given) {
    given.given = true;
    if (replaces_objects(type, given)) give_raw_pointers(type, given);
}

/// Moves the `given` fields of what was read, or with null all, to a live object. What an optional holds on both sides
/// stays in its place. Unless `keep` is called, the moves are undone.
class assignment {
public:
    assignment(const assign_table& type, void* to, void* from, const given_fields* given)
        : type_(type), to_(to), from_(from), given_(given) {}
    assignment(const assignment&) = delete;
    assignment& operator=(const assignment&) = delete;

    ~assignment() {
        while (made_ != 0) {
            const pending_move& step = undoing_[--made_];
            if (step.move != nullptr) ignoring_exceptions([&] { step.move(step.to, step.from); });
        }
    }

    /// Where the parts of what was read will be.
    [[nodiscard]] std::vector<relocation> relocations() const {
        std::vector<relocation> moves{{from_, to_, type_.size}};
        walk(type_, to_, from_, given_, [](auto&&...) { return true; }, &moves);
        return moves;
    }

    /// A pointer that the input lacks has its initialiser, which may lead to another part of what was read.
    void relocate_initialisers(std::span<const relocation> moves) const {
        const auto relocate = [moves](const assign_operations& can, void* /*to*/, void* from, const given_fields*) {
            if (can.relocate != nullptr) can.relocate(from, moves);
            return true;
        };
        walk(type_, to_, from_, given_, relocate, nullptr);
    }

    /// False if some part cannot be moved. Nothing has changed then, nor if it throws. With `may_fail_later` it keeps
    /// what it takes to undo the moves, as it does by itself if one of them runs the game's code.
    bool make(const read_options& options, bool may_fail_later) {
        std::vector<pending_move> steps;
        std::vector<const assign_operations*> kinds;
        const auto plan = [&](const assign_operations& can, void* to, void* from, const given_fields* given) {
            pending_move& step = steps.emplace_back(pending_move{can.move, to, from});
            kinds.push_back(&can);
            if (can.prepare != nullptr && !can.prepare(step, given, options)) return false;
            may_fail_later = may_fail_later || step.may_throw;
            return step.move != nullptr;
        };
        if (!walk(type_, to_, from_, given_, plan, nullptr)) return false;
        for (std::size_t i = 0; may_fail_later && i < steps.size(); ++i) {
            pending_move& undo = undoing_.emplace_back(pending_move{nullptr, steps[i].to, steps[i].to});
            if (steps[i].owner == nullptr && kinds[i]->swap != nullptr) {
                undo = steps[i] = {kinds[i]->swap, steps[i].to, steps[i].from};
            } else if (kinds[i]->prepares_a_copy) {
                kinds[i]->prepare(undo, nullptr, options);
            }
        }
        for (const pending_move& step : steps) {
            step.move(step.to, step.from);
            if (may_fail_later) ++made_;
        }
        return true;
    }

    void keep() noexcept { made_ = 0; }

private:
    /// Calls `visit` for each part that is replaced whole.
    template <class Visit>
    static bool walk(const assign_table& type, void* to, void* from, const given_fields* given, const Visit& visit,
                     std::vector<relocation>* moves) {
        const assign_operations& can = type.operations;
        if (type.kind == shape::record) {
            return each_field_pair(type, to, from, [&](std::size_t field, void* target, void* source) {
                if (field == type.part_count) return visit(*can.unknown_keys, target, source, nullptr);
                const given_fields* const inner =
                    given != nullptr && !given->fields.empty() ? &given->fields[field] : nullptr;
                return (inner != nullptr && !inner->given) ||
                       walk(type.part(field), target, source, inner, visit, moves);
            });
        }
        void* const old = type.kind == shape::optional && can.part != nullptr ? can.part(to, 0) : nullptr;
        void* const fresh = old != nullptr ? can.part(from, 0) : nullptr;
        if (fresh == nullptr) return visit(can, to, from, given);
        if (moves != nullptr) moves->push_back({fresh, old, type.part(0).size});
        return walk(type.part(0), old, fresh, given, visit, moves);
    }

    const assign_table& type_;
    void* to_;
    void* from_;
    const given_fields* given_;
    std::vector<pending_move> undoing_;
    std::size_t made_ = 0;
};

KEEPSAKE_ONCE bool assign_given(const assign_table& type, void* to, void* from, const given_fields* given,
                                const read_options& options) {
    assignment moves(type, to, from, given);
    return moves.make(options, false) && (moves.keep(), true);
}

/// Moves every field, and goes inside whatever cannot be moved whole. It is not undone if it throws.
inline void assign_piecemeal(const assign_table& type, void* to, void* from, const read_options& options) {
    const assign_operations& can = type.operations;
    if (type.kind == shape::record) {
        each_field_pair(type, to, from, [&](std::size_t field, void* target, void* source) {
            if (field == type.part_count) return can.unknown_keys->move(target, source), true;
            return assign_piecemeal(type.part(field), target, source, options), true;
        });
    } else if (can.engage != nullptr) {
        void* const fresh = can.part(from, 0);
        can.engage(to, fresh != nullptr);
        if (fresh != nullptr) assign_piecemeal(type.part(0), can.part(to, 0), fresh, options);
    } else if (!assign_given(type, to, from, nullptr, options) && type.kind == shape::optional && can.part != nullptr) {
        // Both sides hold an object, or the holder itself would have moved.
        assign_piecemeal(type.part(0), can.part(to, 0), can.part(from, 0), options);
    }
}

KEEPSAKE_ONCE bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options) {
    const assign_operations& can = type.operations;
    if (can.whole && can.move != nullptr) return can.move(to, from), true;
    if (type.kind == shape::record) {
        return each_field_pair(type, to, from, [&](std::size_t field, void* target, void* source) {
            if (field == type.part_count) return can.unknown_keys->move(target, source), true;
            return assign_fields(type.part(field), target, source, options);
        });
    }
    if (type.kind != shape::sequence || type.length == no_index) return assign_given(type, to, from, nullptr, options);
    for (std::size_t i = 0; i < type.length; ++i) {
        if (!assign_fields(type.part(0), can.part(to, i), can.part(from, i), options)) return false;
    }
    return true;
}

}  // namespace keepsake::detail
