#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/format/known_versions.hpp>
#include <keepsake/detail/save/world/load_memory.hpp>
#include <keepsake/detail/save/world/part_coding.hpp>
#include <keepsake/detail/save/world/staged_parts.hpp>

namespace keepsake::detail::world {

/// Says whether a part's present state may simply become the backup, which the next commit drops.
struct state_judge {
    const world_options& options;
    const load_memory& memory;

    /// An error says why not. For `too_new`, `missing_codec` and a transient fault it must not be replaced at all.
    [[nodiscard]] result<void> operator()(part_table& table, const staged_part& next, const part_row& row) const {
        const data_version& known = *next.version;
        const shortfall load = memory.shortfall_of(row.checksum);
        if (load != shortfall::damaged && row.version <= known.number && memory.is_whole(row.checksum, known.probe))
            return {};

        auto stored = fetch(table, next.key, row, schema_of(next.document()));
        if (!stored) return stored.error();
        const save_header header = header_of(row);
        const bool was_loaded = load == shortfall::none || load == shortfall::in_part;
        result<void> found = check_version(header, known);
        if (found && !was_loaded) found = check_revision(header, known);
        if (!found) return found;
        const result<save_file> file = decode(next.key, std::move(*stored), options);
        if (!file) return file.error();
        if (load == shortfall::too_new)
            return make_diagnostic(errc::too_new, "the part holds an object from a later build");
        if (load > shortfall::none)
            return make_diagnostic(errc::dropped_value, "this build did not load all of the part");
        if (result<void> trusted = check_authenticated(header, options.codecs); !trusted) return trusted;

        const result<bool> is_judged = header.version == known.number ? check_fits(file->body, next) : false;
        if (!is_judged || *is_judged || was_loaded) return is_judged.status();
        return make_diagnostic(errc::dropped_value,
                               "the part is of an earlier version, and this run has not loaded it");
    }

private:
    /// Fails unless the type has a place for all of a state. False if only a migration could tell.
    [[nodiscard]] result<bool> check_fits(std::string_view document, const staged_part& next) const {
        const type_probe& probe = next.version->probe;
        const bool may_differ =
            probe.has_json_in_binary || probe.edition != 0 || !document.starts_with(schema_of(next.document()));
        if (probe.type == nullptr || !may_differ) return true;
        const result<surplus> extra = surplus_of(document, probe);
        if (!extra || extra->values.empty()) return {extra.status(), extra && extra->is_complete};
        const result<surplus> own = surplus_of(next.document(), probe);
        // A scene writes unknown data back. What any other type writes is no surplus, so there the form has misled it.
        if (own && (probe.edition != 0 ? std::ranges::includes(own->values, extra->values) : !own->values.empty()))
            return true;
        return make_diagnostic(errc::unknown_key, "the part holds data that this build has no place for");
    }

    [[nodiscard]] result<surplus> surplus_of(std::string_view document, const type_probe& probe) const {
        const auto json = binary_to_json(document, {.limits = options.limits});
        if (!json) return json.error();
        surplus found = probe.surplus_in(*json);
        std::ranges::sort(found.values);
        return found;
    }
};

}  // namespace keepsake::detail::world
