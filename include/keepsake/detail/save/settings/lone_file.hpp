#pragma once

#include <memory>
#include <optional>
#include <string>

#include <keepsake/detail/save/settings/opaque.hpp>
#include <keepsake/detail/save/settings/three_way.hpp>
#include <keepsake/detail/save/typed/root_type.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>
#include <keepsake/save/storage.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>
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
    [[nodiscard]] load_result<void> load(const root_type& type, body_reader read, const load_options& how = {},
                                         std::optional<save_file>* found = nullptr) const;

    /// Gives the new body, or an empty one to leave the file alone.
    using body_maker = callback<result<std::string>(displaced_part&)>;

    /// Under the lock, loads the file with `read_old`, and writes what `make_body` then returns, with the file's
    /// comments and the keys that `fields` has no place for. That load runs no `after_load`.
    [[nodiscard]] result<void> update(bool force, const root_type& type, body_reader read_old, body_maker make_body,
                                      std::optional<save_file>* found = nullptr,
                                      const facts_table* fields = nullptr) const;

    /// Reads a file that is in memory as `update` does.
    [[nodiscard]] result<void> read_aside(const save_file& file, const root_type& type, body_reader read,
                                          const load_options& how) const;

    /// Puts the backup in place of the file, and then calls `reload`.
    [[nodiscard]] result<void> restore(callback<result<void>()> reload) const;
    [[nodiscard]] result<void> refusal(const error& why) const;

private:
    lone_file(const located_file& at, const persistent_options& options);

    [[nodiscard]] result<void> set_copy_aside(const std::string& displaced) const;
    [[nodiscard]] result<void> add_comments(std::string& json) const;

    opaque<file_keeper> saves_;
    std::string name_;
};

}  // namespace keepsake::detail

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/settings/lone_file-inl.hpp>
#endif
