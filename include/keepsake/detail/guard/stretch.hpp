#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/guard/guarded_type.hpp>
#include <keepsake/detail/guard/marks.hpp>
#include <keepsake/detail/guard/pointers.hpp>
#include <keepsake/detail/guard/rows.hpp>

namespace keepsake::detail::guard {

/// What a check of one edition or one step has found.
struct verdict {
    std::vector<error> problems{};
    /// What only the author of a change can judge. They are warnings until the change is accepted.
    std::vector<warning> doubts{};
    /// The fields for which some old saves have no key.
    std::set<const outline_part*> added{};
    /// What is yet to be checked.
    std::vector<old_objects> migrated{};
    pointer_check links{};

    void fail(const std::string& path, std::string detail) {
        problems.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }
    void doubt(const std::string& path, std::string detail) {
        doubts.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }
    /// A loss that the author may yet have meant: a problem if it is `unlikely` that they did.
    void lose(bool unlikely, const std::string& path, std::string detail) {
        (unlikely ? problems : doubts)
            .push_back({.code = errc::lossy_value, .detail = std::move(detail), .path = path});
    }
};

/// A step may throw at a made-up save that it would never meet in a game, which is a refusal like any other.
inline result<void> try_step(erased_step step, std::string& text, const read_options& reading, json_style style) {
#if defined(KEEPSAKE_EXCEPTIONS)
    try {
        return run_step(step, text, reading, style);
    } catch (...) {
        return error{.code = errc::migration_failed, .detail = "it threw an exception"};
    }
#else
    return run_step(step, text, reading, style);
#endif
}

/// Migrations that run one after another, with no struct between them.
struct stretch {
    const type_outline* from{};
    std::vector<erased_step> steps{};
    const type_outline* to{};
    /// Reads text as `to`. Null if the last step returns that struct, which leaves nothing to go wrong in reading it.
    type_check read{};
    /// The first step takes the struct `from`, so it sees nothing but whole values.
    bool takes_struct{};
    /// The steps are a `.versioned()` type's, which leave its marks to the reader.
    bool of_object{};

    [[nodiscard]] result<value> migrate(const value& save, const read_options& reading, json_style style) const {
        result<std::string> text = to_json(with_table(save), {.limits = reading.limits});
        for (const erased_step step : steps) {
            const result<void> done = text ? try_step(step, *text, reading, style) : text.status();
            if (!done) return done.error();
        }
        result<value> migrated = from_json<value>(*text, {.lenient = true, .limits = reading.limits});
        if (!migrated) return migrated;
        if (of_object && migrated->as_object() != nullptr) *migrated = with_marks(std::move(*migrated), (*to)[0]);
        return without_table(*std::move(migrated));
    }
};

}  // namespace keepsake::detail::guard
