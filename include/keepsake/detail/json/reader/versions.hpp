#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/migration/run.hpp>
#include <keepsake/detail/json/reader/reader.hpp>
#include <keepsake/detail/json/writer/links.hpp>

// Records that are `.versioned()`, or have a base that is.

namespace keepsake::detail {

/// Brings the text of one object to the present version of its class and of each base.
class object_migration {
public:
    /// `tag_key` is the key that chose the class, if any.
    object_migration(migrations& all, const read_table& type, std::string_view text, std::string_view tag_key)
        : json(text), all_(all), type_(type), tag_key_(tag_key) {}

    std::string json;
    bool changed = false;

    result<void> run() {
        // Newtonsoft gives ids to objects of any type.
        const bool has_id =
            type_.has_identity || (all_.options.lenient && type_.names->find("$id") == name_table::none);
        const std::string id = has_id ? take_member(json, "$id") : "";
        result<void> outcome;
        // A class lists its own version ahead of its bases', and they come first.
        for (std::size_t field = type_.part_count; outcome && field-- != 0;) {
            if (type_.flags[field].is_version) outcome = followed_by(outcome, migrate(field));
        }
        if (has_id) restore("$id", id);
        return outcome;
    }

private:
    result<void> migrate(std::size_t field) {
        const type_version& known = *type_.part(field).version;
        const std::string mark = take_member(json, known.key);
        auto number = static_cast<std::uint64_t>(known.unmarked);
        if (!mark.empty() && (!is_number(mark) || to_integer(mark, {1, 0x7FFFFFFF}, number) != integer_fit::fits)) {
            return about(known,
                         make_diagnostic(errc::type_mismatch, {}, "a version number", printable(mark.substr(0, 40))));
        }
        const int version = static_cast<int>(number);
        if (version < known.oldest || version > known.current) {
            const bool is_new = version > known.current;
            return about(known, make_diagnostic(is_new ? errc::too_new : errc::migration_failed,
                                                concat({"the object is of version ", std::to_string(version),
                                                        is_new ? ", and this build knows it up to "
                                                               : ", and this build's migrations start at ",
                                                        std::to_string(is_new ? known.current : known.oldest)})));
        }
        changed = changed || version != known.current;
        result<void> outcome;
        for (int from = version; outcome && from < known.current; ++from) {
            const erased_step step = type_.part(field).operations.steps[from - known.oldest];
            outcome = followed_by(
                outcome, of_step(field == 0 && type_.has_own_version ? run_own(step) : run_step(step), "in", from));
        }
        put_member(json, known.key, std::to_string(known.current));
        return outcome;
    }

    /// The step may go through structs, which know neither the tag nor the versions of the bases.
    result<void> run_own(erased_step step) {
        const std::string tag = tag_key_.empty() ? "" : take_member(json, tag_key_);
        result<void> outcome = run_step(step);
        for (std::size_t field = 1; field < type_.part_count; ++field) {
            if (const type_version* const base = type_.part(field).version)
                restore(base->key, std::to_string(base->current));
        }
        if (!tag.empty()) restore(tag_key_, tag);
        return outcome;
    }

    result<void> run_step(erased_step step) {
        const ids_of_part ids{++all_.steps_run << 32U};
        read_options options = all_.options;
        options.context.add(ids);
        const auto* const style = options.context.find<json_style>();
        result<void> outcome = step(json, options, style != nullptr ? *style : json_style{});
        if (outcome && !json.starts_with('{'))
            return make_diagnostic(errc::type_mismatch, "the step must leave an object");
        return outcome;
    }

    void restore(std::string_view key, std::string_view value) {
        take_member(json, key);
        if (!value.empty()) put_member(json, key, value);
    }

    static error about(const type_version& known, diagnostic what) {
        append_pointer_key(what.path, known.key);
        return what;
    }

    migrations& all_;
    const read_table& type_;
    std::string_view tag_key_;
};

inline bool has_present_marks(const reader& r, const read_table& type) {
    for (std::size_t field = 0; field < type.part_count; ++field) {
        const type_version* const known = type.part(field).version;
        if (known == nullptr) continue;
        const token mark = r.member_of(r.at, known->key);
        if (mark == nullptr || bare_token({r.text_at(mark), r.size() - *mark}) != std::to_string(known->current))
            return false;
    }
    return true;
}

KEEPSAKE_ONCE bool read_versioned(reader& r, const read_table& type, void* out, read_function read) {
    if (r.peek() != '{' || has_present_marks(r, type)) return read(r, type, out);
    migrations& all = *r.migrated;
    const token start = r.at;
    if (!r.skip_value()) return false;
    if (all.found.contains(*start)) return r.postpone();
    const std::size_t size = *(r.at - 1) + 1 - *start;
    object_migration object(all, type, {r.text_at(start), size}, r.tag.object == start ? r.tag.name : "");
    const result<void> outcome = object.run();
    if (!outcome) return r.fail(*start, outcome.error());
    if (!object.changed) return r.at = start, read(r, type, out);
    all.found.emplace(
        *start,
        migrations::object{size, std::move(object.json), {outcome.warnings().begin(), outcome.warnings().end()}});
    return r.postpone();
}

/// `json` with the objects replaced. One inside another waits for the next round.
KEEPSAKE_COLD inline std::string with_migrated(std::string_view json, const migrations& all, findings& notes) {
    std::string text;
    std::size_t done = 0;
    for (const auto& [offset, object] : all.found) {
        if (offset < done) continue;
        text.append(json.substr(done, offset - done)).append(object.text);
        done = offset + object.size;
        for (const warning& note : object.warnings) notes.warn(offset, note);
    }
    return text.append(json.substr(done));
}

}  // namespace keepsake::detail
