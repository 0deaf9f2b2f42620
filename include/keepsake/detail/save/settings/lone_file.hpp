#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <keepsake/detail/save/settings/opaque.hpp>
#include <keepsake/detail/save/typed/root_type.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>
#include <keepsake/save/storage.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/detail/save/files/loader.hpp>
#include <keepsake/detail/save/settings/comments.hpp>
#endif

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>
#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/files/by_path.hpp>
#endif
#endif

namespace keepsake::detail {

class file_keeper;
struct located_file;

/// One file outside the slots, with a slot's safety.
class lone_file {
public:
#if !defined(KEEPSAKE_NO_OS)
    lone_file(const std::filesystem::path& path, const persistent_options& options);
#endif
    lone_file(std::shared_ptr<storage> files, std::string name, const persistent_options& options);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] body_format format() const noexcept;
    [[nodiscard]] read_options reading(const load_options& how = {}) const;
    [[nodiscard]] write_options writing() const;

    /// No file is a fresh install, or a player's way to start again: that is a success that does not call `read`.
    /// After any other success, `found` holds what was read.
    [[nodiscard]] load_result<void> load(const root_type& type, text_reader read, const load_options& how = {},
                                         std::optional<save_file>* found = nullptr) const;

    /// Under the lock, loads the file with `read_old`, and writes what `make_body` then returns, with the file's
    /// comments. That load runs no `after_load`.
    [[nodiscard]] result<void> update(bool force, const root_type& type, text_reader read_old,
                                      callback<result<std::string>()> make_body,
                                      std::optional<save_file>* found = nullptr) const;

    /// Reads a file that is in memory as `update` does.
    [[nodiscard]] result<void> read_aside(const save_file& file, const root_type& type, text_reader read,
                                          bool salvage) const;

    [[nodiscard]] result<void> restore() const;
    [[nodiscard]] result<void> refusal(const error& why) const;

private:
    lone_file(const located_file& at, const persistent_options& options);

    [[nodiscard]] load_options unseen_by_game(bool salvage = false) const;
    [[nodiscard]] result<void> add_comments(std::string& json) const;

    opaque<file_keeper> saves_;
    std::string name_;
};

#if defined(KEEPSAKE_BODIES)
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

KEEPSAKE_ONCE load_result<void> lone_file::load(const root_type& type, text_reader read, const load_options& how,
                                                std::optional<save_file>* found) const {
    const read_options options = reading(how);
    std::optional<save_file> copy;
    const auto use = [&](const save_file& file) {
        if (found != nullptr) copy = file;
        return read_save(file, type, read, options);
    };
    load_result<void> loaded =
        file_load(*saves_, name_, std::array{backup_of(name_)}, type.version(), how).run("", {use});
    if (loaded && found != nullptr) *found = std::move(copy);
    const bool is_missing = failed_with(loaded, errc::not_found) && failed_with(saves_->read(name_), errc::not_found);
    return is_missing ? load_result<void>({}, loaded.info()) : loaded;
}

KEEPSAKE_ONCE result<void> lone_file::update(bool force, const root_type& type, text_reader read_old,
                                             callback<result<std::string>()> make_body,
                                             std::optional<save_file>* found) const {
    return saves_->files().exclusively([&]() -> result<void> {
        const load_result<void> old = load(type, read_old, unseen_by_game(), found);
        if (!old && (!force || lacks_memory(old))) return refusal(old.error());
        auto json = make_body();
        if (!json) return json.error();
        // A file that does not load is set aside whole.
        if (result<void> added = old ? add_comments(*json) : result<void>(); !added) return added;
        return saves_->save(name_, *json, {.time = time_now()}, type.version(), force, {.notes = json.status()});
    });
}

KEEPSAKE_ONCE result<void> lone_file::read_aside(const save_file& file, const root_type& type, text_reader read,
                                                 bool salvage) const {
    read_options options = reading(unseen_by_game(salvage));
    options.lenient = true;
    return read_save(file, type, read, options);
}

KEEPSAKE_ONCE load_options lone_file::unseen_by_game(bool salvage) const {
    static constexpr without_hooks no_calls;
    load_options how{.salvage = salvage, .context = saves_->options().context};
    how.context->add(no_calls);
    return how;
}

/// The storage is asked, as a file of nothing but comments counts as missing everywhere else.
KEEPSAKE_ONCE result<void> lone_file::add_comments(std::string& json) const {
    if (!saves_->options().plain) return {};
    const auto file = saves_->files().read(name_, 0, saves_->options().limits.max_size);
    if (!file) return failed_with(file, errc::not_found) ? result<void>() : file.error();
    const std::string_view text = before_padding(after_bom(file->bytes));
    if (!has_header(text) && text.find('/') != std::string_view::npos) json = comment_carrier::carry(text, json);
    return {};
}

KEEPSAKE_ONCE result<void> lone_file::restore() const {
    return or_out_of_memory([&] { return saves_->files().exclusively([&] { return saves_->restore(name_); }); });
}

KEEPSAKE_ONCE result<void> lone_file::refusal(const error& why) const {
    return why.code == errc::out_of_memory ? why : saves_->refusal(why);
}
#endif

}  // namespace keepsake::detail
