#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <keepsake/detail/table/assign_operations.hpp>

namespace keepsake::detail {

/// Calls `visit(field, to, from)` for each field of two records, until it returns false.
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

inline bool plan_moves(std::vector<pending_move>& steps, const assign_table& type, void* to, void* from,
                       const given_fields* given, const read_options& options) {
    const assign_operations& can = type.operations;
    if (type.kind == shape::record) {
        return each_field_pair(type, to, from, [&](std::size_t field, void* target, void* source) {
            if (field == type.part_count) return steps.push_back({can.move_unknown_keys, target, source}), true;
            const given_fields* const inner = given != nullptr ? &given->fields[field] : nullptr;
            return (inner != nullptr && !inner->given) ||
                   plan_moves(steps, type.part(field), target, source, inner, options);
        });
    }
    if (type.kind == shape::optional && can.part != nullptr && can.part(to, 0) != nullptr &&
        can.part(from, 0) != nullptr) {
        return plan_moves(steps, type.part(0), can.part(to, 0), can.part(from, 0), given, options);
    }
    pending_move& step = steps.emplace_back(pending_move{can.move, to, from});
    return (can.prepare == nullptr || can.prepare(step, given, options)) && step.move != nullptr;
}

KEEPSAKE_ONCE bool assign_given(const assign_table& type, void* to, void* from, const given_fields* given,
                                const read_options& options) {
    std::vector<pending_move> steps;
    if (!plan_moves(steps, type, to, from, given, options)) return false;
    for (const pending_move& step : steps) step.move(step.to, step.from);
    return true;
}

KEEPSAKE_ONCE bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options) {
    const assign_operations& can = type.operations;
    if (can.whole && can.move != nullptr) return can.move(to, from), true;
    if (type.kind == shape::record) {
        return each_field_pair(type, to, from, [&](std::size_t field, void* target, void* source) {
            if (field == type.part_count) return can.move_unknown_keys(target, source), true;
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
