#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include <keepsake/detail/binary/encoder.hpp>
#include <keepsake/detail/save/files/judge.hpp>
#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/detail/save/settings/carry_over.hpp>
#include <keepsake/detail/save/settings/lone_file.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <keepsake/save/storage/disk.hpp>
#endif

namespace keepsake::detail {

#if !defined(KEEPSAKE_NO_OS)
KEEPSAKE_ONCE lone_file::lone_file(const std::filesystem::path& path, const persistent_options& options)
    : lone_file(located_file(path), options) {}

KEEPSAKE_ONCE lone_file::lone_file(const located_file& at, const persistent_options& options)
    : lone_file(at.folder, at.name, options) {}
#endif

KEEPSAKE_ONCE lone_file::lone_file(std::shared_ptr<storage> files, std::string name, const persistent_options& options)
    : saves_(std::in_place, std::move(files),
             store_options{.plain = !options.checksum && options.codecs.empty() && options.body == body_format::json,
                           .pretty = options.codecs.empty() && options.body == body_format::json,
                           .dialect = options.dialect,
                           .codecs = options.codecs,
                           .context = options.context,
                           .body = options.body},
             file_role::settings),
      name_(std::move(name)) {
    remove_temporary_files(saves_->files());
}

KEEPSAKE_ONCE body_format lone_file::format() const noexcept { return saves_->options().body; }
KEEPSAKE_ONCE read_options lone_file::reading(const load_options& how) const {
    return read_options_of(saves_->options(), how);
}
KEEPSAKE_ONCE write_options lone_file::writing() const { return write_options_of(saves_->options()); }

KEEPSAKE_ONCE load_result<void> lone_file::load(const root_type& type, body_reader read, const load_options& how,
                                                std::optional<save_file>* found) const {
    const read_options options = reading(how);
    std::optional<save_file> copy;
    const auto use = [&](const save_file& file) {
        if (found != nullptr) copy = file;
        return read_save(file, type, read, options);
    };
    load_result<void> loaded =
        file_load(*saves_, name_, std::array{backup_of(name_)}, type.version(options.context), how).run("", {use});
    if (loaded && found != nullptr) *found = std::move(copy);
    const bool is_missing = failed_with(loaded, errc::not_found) && failed_with(saves_->read(name_), errc::not_found);
    return is_missing ? load_result<void>({}, loaded.info()) : loaded;
}

/// The store cannot tell what a file lacks a place for if it has to be migrated, so the load's warnings are counted.
inline bool migration_drops_keys(const load_result<void>& old, bool is_old_root, std::string_view old_json,
                                 std::string_view new_body, const type_probe& probe) {
    const auto unknown = std::ranges::count(old.warnings(), errc::unknown_key, &warning::code);
    if (unknown == 0 || (!is_old_root && probe.surplus_in(old_json).is_complete)) return false;
    return std::ssize(probe.surplus_in(new_body).values) < unknown;
}

/// Lets `edit` add keys to a binary body of `type`, which is null if it adds none. Text that no such body can hold
/// stays text.
inline result<void> edit_as_json(std::string& body, const facts_table* type, const context& with,
                                 callback<void(std::string&)> edit) {
    const limits any{.max_depth = std::string::npos, .max_size = std::string::npos};
    result<std::string> text = binary_to_json(body, {.limits = any});
    if (!text) return text.status();
    const std::size_t size = text->size();
    edit(*text);
    if (type == nullptr || text->size() == size) return {};
    auto bytes = check_syntax(*text, any.max_depth, false) ? bin::encode_text(*text, *type, with) : std::nullopt;
    body = std::move(bytes).value_or(std::move(*text));
    return {};
}

KEEPSAKE_ONCE result<void> lone_file::update(bool force, const root_type& type, body_reader read_old,
                                             body_maker make_body, std::optional<save_file>* found,
                                             const facts_table* fields) const {
    return saves_->files().exclusively([&]() -> result<void> {
        std::string migrated;
        const auto read = [&](const input& body, read_options options) {
            options.caller.skips_hooks = true;
            result<void> outcome = read_old(body, options);
            // Binary data has no comments, and a key that is to be carried over has had a warning.
            if (outcome && found != nullptr && (body.open == nullptr || !is_clean(outcome))) {
                if (result<void> written = write_as_json(migrated, body, options); !written) return written;
            }
            return outcome;
        };
        const load_result<void> old = load(type, read, {}, found);
        if (!old && (!force || lacks_memory(old))) return refusal(old.error());
        displaced_part displaced;
        auto json = make_body(displaced);
        if (!json || json->empty()) return json.status();

        const data_version version = type.version(saves_->options().context);
        result<void> done;
        if (found != nullptr && *found && !migrated.empty()) {
            const bool is_old_root = (*found)->header.version != version.number;
            const auto carry = [&](std::string& text) {
                if (fields != nullptr && !force) done = carry_unknown_keys(text, migrated, *fields, writing());
                if (!displaced && migration_drops_keys(old, is_old_root, migrated, text, version.probe))
                    displaced.emplace();
            };
            if (!is_binary(*json)) {
                carry(*json);
            } else if (const result<void> edited = edit_as_json(*json, fields, saves_->options().context, carry);
                       !edited) {
                return edited;
            }
        }
        // A file that does not load is set aside whole.
        if (done && old) done = add_comments(*json);
        if (done && displaced) done = set_copy_aside(*displaced);
        if (!done) return done;
        done.warn(json.warnings());
        return saves_->save(name_, *json, {.time = time_now()}, version, force, {.notes = std::move(done)});
    });
}

/// On success, the result has a warning that says where the copy is.
KEEPSAKE_ONCE result<void> lone_file::set_copy_aside(const std::string& displaced) const {
    return saves_->changes().with_copy_of(name_, [&](const std::string& copy) {
        result<std::string> kept = saves_->changes().set_aside(copy, name_, kept_suffix);
        if (!kept) return kept.status();
        kept.warn(
            {.code = errc::lossy_value,
             .detail = "the file held data here that could not be joined with this save's; it is kept as " + *kept,
             .path = displaced,
             .file = name_});
        return kept.status();
    });
}

KEEPSAKE_ONCE result<void> lone_file::read_aside(const save_file& file, const root_type& type, body_reader read,
                                                 const load_options& how) const {
    read_options options = reading(how);
    options.lenient = options.caller.skips_hooks = true;
    return read_save(file, type, read, options);
}

/// Reads the storage directly, as everywhere else a file of nothing but comments counts as missing.
KEEPSAKE_ONCE result<void> lone_file::add_comments(std::string& json) const {
    if (!saves_->options().plain) return {};
    const auto file = saves_->files().read(name_, 0, saves_->options().limits.max_size);
    if (!file) return failed_with(file, errc::not_found) ? result<void>() : file.error();
    const std::string_view text = before_padding(after_bom(file->bytes));
    if (!has_header(text) && text.find('/') != std::string_view::npos) json = comment_carrier::carry(text, json);
    return {};
}

KEEPSAKE_ONCE result<void> lone_file::restore(callback<result<void>()> reload) const {
    return or_out_of_memory([&] {
        const result<void> restored = saves_->files().exclusively([&] { return saves_->restore(name_); });
        result<void> loaded = restored ? reload() : restored;
        if (restored) loaded.warn(restored.warnings());
        return loaded;
    });
}

KEEPSAKE_ONCE result<void> lone_file::refusal(const error& why) const {
    return why.code == errc::out_of_memory ? why : saves_->refusal(why);
}

}  // namespace keepsake::detail
