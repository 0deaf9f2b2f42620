#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <keepsake/detail/migration/run.hpp>
#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/detail/schema/struct_part.hpp>
#include <keepsake/detail/table/alternatives.hpp>

// A step through structs has to be given a real object. So a made-up save is read into it by a copy of its table that
// passes over each value which the game's code would see, and leaves that part as it is in a new object.

namespace keepsake::detail::schema {

class made_up_tables {
public:
    explicit made_up_tables(const context& with) : with_(with) {}

    /// What was wrong with the first value that did not fit.
    result<void> outcome;

    const read_table& copy_of(const read_table& real, struct_part<outline_table> part) {
        const auto [known, is_new] = copies_.try_emplace({&real, part.is_kept}, copy{real, &real, this, {}});
        copy& made = known->second;
        if (!is_new) return made;
        if (part.is_passed_over()) {
            made.operations.read = [](reader& r, const read_table&, void*) { return r.skip_value(); };
            return made;
        }
        if (part.is_kept) made.operations.read = &read_and_go_on;
        if (const auto reserve = part.type->operations.code.reserve) made.operations.reserve = reserve;
        const alternatives reads(real, with_);
        const alternatives outlines(*part.type, with_);
        reads.list_in(made);
        for (std::size_t i = 0; i != made.part_count; ++i)
            made.tables.push_back(&copy_of(reads[i], part.inner(outlines[i])));
        made.parts = made.tables.data();
        return made;
    }

private:
    struct copy : read_table {
        const read_table* real;
        made_up_tables* owner;
        std::vector<const read_table*> tables;
    };

    /// A failure waits until the end, as whatever holds the value would destroy it.
    static bool read_and_go_on(reader& r, const read_table& table, void* out) {
        const auto& type = static_cast<const copy&>(table);
        const place start = r.at;
        if (type.real->operations.read(r, type, out)) return true;
        if (!r.notes.failure) return false;
        const bool may_drop = r.may_drop(false);
        diagnostic cause = r.take_failure();
        if (!may_drop && type.owner->outcome) type.owner->outcome = std::move(cause);
        r.at = start;
        return r.skip_value();
    }

    const context& with_;
    std::map<std::pair<const read_table*, bool>, copy> copies_;
};

KEEPSAKE_ONCE bool read_made_up_struct(migration& run, std::size_t step, const root_reader& old,
                                       const outline_table& outline, bool is_kept, void* holder) {
    const struct_part<outline_table> whole{&outline, is_kept};
    if (whole.is_passed_over()) return absorb(run, refuse_game_code());
    made_up_tables tables(context_of(run));
    const root_reader inert{.renew = old.renew,
                            .discard = old.discard,
                            .predict = nullptr,
                            .table = &tables.copy_of(*old.table, whole),
                            .has_pointers = old.has_pointers};
    return read_linked_struct(run, step, inert, holder) && absorb(run, tables.outcome);
}

}  // namespace keepsake::detail::schema
