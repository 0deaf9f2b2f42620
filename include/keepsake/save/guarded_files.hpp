#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/save/format.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/replace.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

inline std::string backup_of(const std::string& name) { return name + std::string(backup_suffix); }

/// Says which file the error and the warnings are about, unless the storage did.
template <class Result> Result about(const std::string& name, Result outcome) {
    outcome.annotate([&](diagnostic& note) {
        if (note.file.empty()) note.file = name;
    });
    return outcome;
}

/// Save files by name, with the rules that keep a change from losing one.
class guarded_files {
public:
    guarded_files(std::shared_ptr<storage> files, store_options options)
        : files_(std::move(files)), options_(std::move(options)) {
        if (files_ == nullptr) abort_with("the storage is null");
    }

    [[nodiscard]] storage& files() const noexcept { return *files_; }
    [[nodiscard]] const store_options& options() const noexcept { return options_; }
    [[nodiscard]] replacer changes() const { return {*files_, options_.retry_time}; }

    /// True also if the storage cannot tell.
    [[nodiscard]] bool exists(const std::string& name) const {
        const auto nothing = files_->read(name, 0, 0);
        return nothing || nothing.error().code != errc::not_found;
    }

    [[nodiscard]] result<file_part> read(const std::string& name) const {
        const std::size_t body = max_encoded_size(options_.limits.max_size);
        const std::size_t most = (std::max)(body, body + save_header::max_size);
        auto file = files_->read(name, 0, 0);
        if (file && file->file_size <= most) file = files_->read(name, 0, most);
        if (file && file->file_size > most) return about(name, result<file_part>(size_error(options_.limits.max_size)));
        return file;
    }

    enum class depth : std::uint8_t { header, checksum };

    /// Judges a file by its header and size, or by its checksum as well. Only one that is plain, or that does not pass,
    /// is held in memory whole.
    [[nodiscard]] examination inspect(const std::string& name, const data_version& known, depth how_deep) const {
        examination found;
        if (!passes(name, how_deep, found.line)) {
            const auto file = read(name);
            found = file ? examine(file->bytes, known.key) : unreadable(file.error());
            if (file && found.line.header.format == 0) found.line.header.time = file->modified;
        }
        require_authentication(found, options_.codecs);
        if (found.fault) found.fault = check_version(found.line.header, known);
        found.fault = about(name, as_slot_fault(std::move(found.fault)));
        return found;
    }

    /// The first of `names` that is a whole, unedited file of a known version, or null.
    [[nodiscard]] const std::string* first_good(std::span<const std::string> names, const data_version& known) const {
        for (const std::string& name : names) {
            if (inspect(name, known, depth::checksum).fault) return &name;
        }
        return nullptr;
    }

    /// `fallbacks` are the files that can stand in for `name`, best first.
    [[nodiscard]] load_result<save_file> load(std::string slot, const std::string& name,
                                              std::span<const std::string> fallbacks, const data_version& known,
                                              const load_options& how) const {
        load_info info{.slot = std::move(slot), .file = name};
        result<save_file> loaded = decode(name, known, how);
        const std::string* const good = loaded ? nullptr : first_good(fallbacks, known);
        info.backup_available =
            loaded ? std::any_of(fallbacks.begin(), fallbacks.end(), [&](const std::string& at) { return exists(at); })
                   : good != nullptr;
        if (good != nullptr && how.recover && is_recoverable(loaded.error().code)) {
            const std::string why = loaded.error().message();
            info.file = *good;
            loaded = decode(*good, known, how);
            info.recovered = static_cast<bool>(loaded);
            if (loaded) loaded.warn({.code = errc::recovered, .detail = "loaded in place of " + why, .file = *good});
        }
        if (loaded) info.header = loaded->header;
        return {std::move(loaded), std::move(info)};
    }

    /// What a caller has against a file that is whole and of a known version.
    using objection = std::function<result<void>(const save_header&)>;

    /// Puts `parts` in place of `name`, inside `storage::exclusively`. A good file becomes the backup, and any other is
    /// kept under a suffix of its own, where it cannot displace a good one.
    [[nodiscard]] result<void> replace(const std::string& name, std::span<const std::string_view> parts,
                                       const data_version& known, bool force, const objection& object = {}) const {
        examination old = inspect(name, known, depth::checksum);
        if (old.fault && object) old.fault = about(name, object(old.line.header));
        if (old.fault) return changes().replace(name, parts, backup_suffix);

        const bool replaceable = old.is(errc::not_found) || old.is(errc::damaged) || old.is(errc::edited);
        if (!force && !replaceable) return refusal(old.fault.error());
        if (!force) {
            // The backup is now the only good copy, and the save after this one would displace it.
            const examination backup = inspect(backup_of(name), known, depth::header);
            if (backup.is(errc::too_new)) return refusal(backup.fault.error());
        }
        if (old.is(errc::not_found)) return changes().replace(name, parts, "");

        std::string_view suffix = old.is(errc::edited) ? edited_suffix : damaged_suffix;
        if (old.is(errc::too_new) || old.is(errc::missing_codec)) suffix = newer_suffix;
        result<void> saved = changes().replace(name, parts, suffix);
        warning note = old.fault.error();
        note.detail += concat({"; it was replaced, and is kept as ", name, suffix});
        if (saved) saved.warn(std::move(note));
        return saved;
    }

    /// Encodes `body` and replaces `name` with it, inside `storage::exclusively`. `usable` is what the caller knows
    /// against the old file. One that needs a codec that this build lacks is a newer one in all but its version.
    [[nodiscard]] result<void> save(const std::string& name, std::string body, save_header header,
                                    const data_version& version, bool force, const result<void>& usable = {}) const {
        header.format = options_.plain ? 0 : save_header::current_format;
        header.version = version.number;
        const auto line = about(name, encode_parts(std::move(header), body, options_.codecs, version.key));
        if (!line) return line.error();
        const auto object = [&](const save_header& old) {
            return usable ? check_codecs(old, options_.codecs) : usable;
        };
        result<void> saved = replace(name, std::array<std::string_view, 2>{*line, body}, version, force, object);
        saved.warn(line.warnings());
        return saved;
    }

    /// Puts the first good one of `fallbacks` in place of `name`, inside `storage::exclusively`.
    [[nodiscard]] result<void> restore(const std::string& name, std::span<const std::string> fallbacks) const {
        const std::string* const good = first_good(fallbacks, {});
        if (good == nullptr) return error{.code = errc::not_found, .detail = "there is no good backup", .file = name};
        return copy_over(*good, name);
    }

    /// Puts a copy of `source` in place of `target`, inside `storage::exclusively`. A save of a later version does not
    /// become the backup, as the next save would displace it.
    [[nodiscard]] result<void> copy_over(const std::string& source, const std::string& target) const {
        const auto file = read(source);
        if (!file) return file.error();
        if (const auto old = read(target); old && old->bytes == file->bytes) return {};
        const data_version any{.key = "version"};
        const int incoming = examine(file->bytes, any.key).line.header.version;
        const auto object = [&](const save_header& old) -> result<void> {
            if (old.version <= incoming) return {};
            return error{.code = errc::too_new,
                         .detail = "the save is of a later version than the one put in its place"};
        };
        return replace(target, std::array<std::string_view, 1>{file->bytes}, any, true, object);
    }

    KEEPSAKE_COLD static error refusal(error why) {
        why.detail += "; it is not replaced unless the save is forced";
        return why;
    }

private:
    static bool is_recoverable(errc code) {
        return code == errc::damaged || code == errc::edited || code == errc::not_found;
    }

    /// Under a slot's name, a file of another kind is one more way to be damaged.
    template <class Result> static Result as_slot_fault(Result outcome) {
        outcome.annotate([](diagnostic& note) {
            if (note.code == errc::foreign_file) note.code = errc::damaged;
        });
        return outcome;
    }

    [[nodiscard]] result<save_file> decode(const std::string& name, const data_version& known,
                                           const load_options& how) const {
        auto file = read(name);
        if (!file) return file.error();
        auto decoded = decode_save(std::move(file->bytes), {.codecs = options_.codecs,
                                                            .version = known,
                                                            .accept_edited = how.accept_edited,
                                                            .force = how.force,
                                                            .limits = options_.limits,
                                                            .style = style_of(options_)});
        decoded = as_slot_fault(std::move(decoded));
        if (decoded && decoded->header.format == 0) {
            decoded->header.time = file->modified;
            if (!options_.plain) {
                decoded.warn({.code = errc::foreign_file,
                              .detail = "the file has no header and no checksum; it was read as version " +
                                        std::to_string(decoded->header.version)});
            }
        }
        return about(name, std::move(decoded));
    }

    /// The quick way for a file that is just as it was written.
    bool passes(const std::string& name, depth how_deep, header_line& line) const {
        // Each read is from the start, so that header and size are of one file even if another process replaces it.
        for (std::size_t size = 512;; size *= 4) {
            const auto start = files_->read(name, 0, size);
            if (!start || !has_header(start->bytes)) return false;
            auto parsed = header_line::parse(start->bytes);
            const bool more = start->bytes.size() == size;
            if (more && (parsed ? parsed->body_offset == size : parsed.error().code == errc::unexpected_end)) continue;
            if (!parsed || start->file_size - parsed->body_offset != parsed->body_size) return false;
            line = *std::move(parsed);
            return how_deep == depth::header || body_matches(name, line);
        }
    }

    /// In pieces that stay in the cache.
    [[nodiscard]] bool body_matches(const std::string& name, const header_line& line) const {
        constexpr std::size_t piece_size = std::size_t{256} << 10U;
        checksum sum = line.start_checksum();
        for (std::uint64_t done = 0; done < line.body_size; done += piece_size) {
            const auto piece = files_->read(name, line.body_offset + done, piece_size);
            if (!piece) return false;
            sum.add(piece->bytes);
        }
        return sum.hex() == line.stated_checksum;
    }

    std::shared_ptr<storage> files_;
    store_options options_;
};

}  // namespace keepsake::detail
