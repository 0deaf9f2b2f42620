#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/detail/save/files/history.hpp>
#include <keepsake/detail/save/files/replace.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

/// A settings file differs from a slot in two ways: a blank one is missing, and one that does not load is damaged.
enum class file_role : std::uint8_t { slot, settings };

/// Whether this build can use a file, and if not, why.
struct file_verdict {
    result<void> fault{};
    std::uint64_t fingerprint = 0;
    /// It is as it was saved, and of a version and codecs that this build has. It may still not load.
    bool whole = false;
    /// The version of the file's data. It is set only if `whole` is.
    int version = 0;

    /// Whether the file is missing, or holds nothing that any build could load.
    [[nodiscard]] bool is_worthless() const {
        return !whole && (failed_with(fault, errc::not_found) || failed_with(fault, errc::damaged));
    }
};

/// Reads save files by name, and says what each is worth to this build. It changes none.
class file_judge {
public:
    file_judge(std::shared_ptr<storage> files, store_options options, file_role role = file_role::slot)
        : files_(std::move(files)), options_(std::move(options)), role_(role) {
        if (files_ == nullptr) abort_with("the storage is null");
    }

    [[nodiscard]] storage& files() const noexcept { return *files_; }
    [[nodiscard]] const store_options& options() const noexcept { return options_; }
    [[nodiscard]] file_role role() const noexcept { return role_; }
    [[nodiscard]] file_history& history() const noexcept { return history_; }

    [[nodiscard]] bool exists(const std::string& name) const { return may_exist(*files_, name); }

    [[nodiscard]] result<file_part> read(const std::string& name) const {
        const std::size_t body = max_encoded_size(options_.limits.max_size);
        const std::size_t most = (std::max)(body, body + save_header::max_size);
        auto file = files_->read(name, 0, 0);
        if (file && file->file_size <= most) file = files_->read(name, 0, most);
        if (file && file->file_size > most) return about(name, result<file_part>(size_error(options_.limits.max_size)));
        // No player edits a file with a checksum, so if that has a backup, it has lost its content.
        if (file && role_ == file_role::settings && is_blank_text(file->bytes) &&
            (options_.plain || !exists(backup_of(name)))) {
            return error{.code = errc::not_found, .detail = "the file is blank", .file = name};
        }
        return file;
    }

    enum class depth : std::uint8_t { header, checksum };

    /// Judges a file by its header and size, or by its checksum as well. Only one that is plain, or that does not pass,
    /// is held in memory whole.
    [[nodiscard]] examination inspect(const std::string& name, const data_version& known, depth how_deep) const {
        examination found;
        if (passes(name, how_deep, found.line)) {
            found.fingerprint = found.line.fingerprint();
        } else if (const auto file = read(name)) {
            const bool seen = !has_header(file->bytes) && opens(fingerprint_of(file->bytes));
            found = seen ? describe_plain(file->bytes, known.key)
                         : examine(file->bytes, known.key, options_.limits.max_depth);
            if (found.line.header.format == 0) found.line.header.time = file->modified;
        } else {
            found = unreadable(file.error());
        }
        require_authentication(found, options_.codecs);
        if (found.fault) found.fault = check_version(found.line.header, known);
        found.fault = about(name, as_slot_fault(std::move(found.fault)));
        return found;
    }

    /// Checks all that can be checked without the game's type. A file is decoded the first time that it is met.
    [[nodiscard]] file_verdict judge(const std::string& name, const data_version& known,
                                     depth how_deep = depth::checksum) const {
        examination found = inspect(name, known, how_deep);
        if (found.fault) found.fault = about(name, check_codecs(found.line.header, options_.codecs));
        if (found.fault && !opens(found.fingerprint)) {
            found.fault = about(name, check_revision(found.line.header, known));
        }
        if (!found.fault) return {std::move(found.fault), found.fingerprint};
        if (how_deep == depth::header && !opens(found.fingerprint)) return judge(name, known);

        result<void> fault = check_oldest(found.line.header, known.oldest);
        if (const auto past = history_.find(found.fingerprint); past->failed) {
            fault = past->why.value_or(error{.code = errc::invalid_value, .detail = "the game did not take this save"});
        }
        if (fault && !opens(found.fingerprint)) fault = try_body(name, found.line.header);
        if (fault) history_.add(file_history::fact::opens, found.fingerprint);
        return {about(name, std::move(fault)), found.fingerprint, true, found.line.header.version};
    }

    /// The first of `names` that this build can use and whose fingerprint is not `except`, or null.
    /// With `retry`, a load that failed before does not count against a file.
    [[nodiscard]] result<const std::string*> first_usable(std::span<const std::string> names, const data_version& known,
                                                          std::uint64_t except = 0, bool retry = false) const {
        for (const std::string& name : names) {
            const file_verdict found = judge(name, known);
            if (lacks_memory(found.fault)) return found.fault.error();
            const bool usable = found.fault || (retry && found.whole && history_.find(found.fingerprint)->failed);
            if (usable && found.fingerprint != except) return &name;
        }
        return nullptr;
    }

    /// Whether restoring a good save would lead to a file that has not been tried. No file is verified.
    [[nodiscard]] bool has_untried(std::span<const std::string> fallbacks) const {
        return std::ranges::any_of(fallbacks, [&](const std::string& name) {
            if (!exists(name)) return false;
            if (!history_.rules_out_any()) return true;
            const auto past = history_.find(inspect(name, {}, depth::header).fingerprint);
            return !past->failed && !past->restored;
        });
    }

    /// `fingerprint` is set if the file could be read.
    [[nodiscard]] result<save_file> decode(const std::string& name, const data_version& known, const load_options& how,
                                           std::uint64_t& fingerprint) const {
        auto file = read(name);
        if (!file) return file.error();
        const decode_options decoding{.codecs = options_.codecs,
                                      .version = known,
                                      .accept_edited = how.accept_edited,
                                      .force = how.force,
                                      .limits = options_.limits,
                                      .style = style_of(options_)};
        auto decoded = as_slot_fault(decode_file(std::move(file->bytes), decoding, fingerprint));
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

private:
    [[nodiscard]] bool opens(std::uint64_t file) const { return history_.knows(file_history::fact::opens, file); }

    /// A foreign file under a slot's name is reported as damaged.
    template <class Result> static Result as_slot_fault(Result outcome) {
        outcome.annotate([](diagnostic& note) {
            if (note.code == errc::foreign_file) note.code = errc::damaged;
        });
        return outcome;
    }

    /// Whether the body is under this build's key, and within its limits. A codec that cannot decode is taken on trust.
    [[nodiscard]] result<void> try_body(const std::string& name, const save_header& header) const {
        const auto cannot_decode = [&](const std::string& used) { return !find_codec(options_.codecs, used)->decode; };
        if (std::ranges::any_of(header.codecs, cannot_decode)) return {};
        std::uint64_t fingerprint = 0;
        const auto file = decode(name, {}, {}, fingerprint);
        if (!file) return file.error();
        const std::size_t max_depth = options_.limits.max_depth;
        if (has_binary_body(*file)) return check_binary_body(file->body, max_depth);
        // A cipher that does not authenticate makes noise of a body under another key.
        if (!header.codecs.empty() || may_nest_deeper(file->body, max_depth)) {
            return check_syntax(file->body, max_depth);
        }
        return {};
    }

    /// Checks a file without holding it in memory. It passes only if it is just as it was written.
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

    /// Reads the body in pieces that are small enough to stay in the cache.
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
    file_role role_;
    mutable file_history history_;
};

/// What the game does with a file's text.
struct file_use {
    std::function<result<void>(save_file&)> read;
    /// Whether a success of `read` means that the game can use the file.
    bool is_final = true;
    /// This is set if the load goes on after `read` has succeeded.
    load_receipt receipt{};
};

/// One load of the file `name`, which leaves in the history how much of it the game got. `fallbacks` are the files that
/// can stand in for it, best first.
class file_load {
public:
    file_load(const file_judge& saves, const std::string& name, std::span<const std::string> fallbacks,
              const data_version& known, const load_options& how)
        : saves_(saves), name_(name), fallbacks_(fallbacks), known_(known), how_(how) {}

    [[nodiscard]] load_result<void> run(const std::string& slot, const file_use& use) {
        unless_finished thrown([&] { note_unreadable(); });
        load_result<void> loaded = read(slot, use);
        thrown.finished();
        return loaded;
    }

    /// Records that the load could not read the file.
    void note_unreadable() const noexcept {
        ignoring_exceptions([&] { note(load_state::unreadable); });
    }

private:
    using fact = file_history::fact;

    [[nodiscard]] load_result<void> read(const std::string& slot, const file_use& use) {
        saves_.history().note_usage(name_, known_);
        load_info info{.slot = slot, .file = name_};
        result<save_file> file = saves_.decode(name_, known_, how_, fingerprint_);
        if (!file && how_.recover && is_recoverable(file.error().code)) recover(file, info);
        result<void> outcome = file.status();
        if (file) {
            info.header = file->header;
            outcome = about(info.file, hand_over(*file, use));
            outcome.warn(file.warnings());
        } else if (is_transient(file)) {
            note_unreadable();
        }
        if (outcome) {
            info.backup_available = info.recovered || saves_.has_untried(fallbacks_);
        } else if (!lacks_memory(outcome)) {
            const auto good = saves_.first_usable(fallbacks_, known_);
            if (!good) return {good.error(), std::move(info)};
            info.backup_available = *good != nullptr;
            if (!file && !is_transient(file)) note_broken(info.backup_available);
        }
        return {std::move(outcome), std::move(info)};
    }

    /// Records a broken file. The game's last good state is in a backup, which may be unreadable just now.
    void note_broken(bool has_good_backup) const {
        if (has_good_backup) return note(load_state::broken);
        const auto is_out_of_reach = [&](const std::string& name) {
            return is_transient(saves_.files().read(name, 0, 0));
        };
        if (std::ranges::any_of(fallbacks_, is_out_of_reach)) note(load_state::refused);
    }

    static bool is_recoverable(errc code) {
        return code == errc::damaged || code == errc::edited || code == errc::not_found;
    }

    void recover(result<save_file>& file, load_info& info) {
        const auto good = saves_.first_usable(fallbacks_, known_, 0, true);
        if (!good) file = good.error();
        if (!good || *good == nullptr) return;
        const std::string why = file.error().message();
        info.file = **good;
        fallback_used_ = *good;
        fingerprint_ = 0;
        file = saves_.decode(info.file, known_, how_, fingerprint_);
        info.recovered = static_cast<bool>(file);
        if (file) file.warn({.code = errc::recovered, .detail = "loaded in place of " + why, .file = info.file});
    }

    [[nodiscard]] result<void> hand_over(save_file& file, const file_use& use) const {
        file_history& history = saves_.history();
        // The type is asked about a file when that is to be dropped, but it cannot see past a migration.
        const bool type_can_tell =
            file.header.version == known_.probe.version && known_.revision == 0 && !known_.probe.is_open;
        unless_finished thrown([&] { ignoring_exceptions([&] { history.of(fingerprint_)->failed = true; }); });
        result<void> outcome = or_out_of_memory([&] { return use.read(file); });
        thrown.finished();

        load_state state = state_after(outcome, how_.salvage, [](const warning&) { return true; });
        if (state == load_state::refused) {
            const auto past = history.of(fingerprint_);
            past->failed = true;
            past->why = shortfall_of(outcome);
        } else if (state != load_state::unreadable) {
            history.add(use.is_final ? fact::opens : fact::handed_out, fingerprint_);
            if (use.is_final) history.clear(fingerprint_, &file_history::record::failed);
        }
        const bool is_silent = saves_.options().unknown_keys == key_policy::ignore;
        if (state == load_state::taken && is_silent && file.header.version < known_.probe.version)
            state = load_state::skipped_keys;
        if (state == load_state::taken && !is_silent && !use.receipt && known_.probe.type != nullptr) {
            history.note_usage(name_, known_, true);
            history.add(fact::whole, fingerprint_, known_.probe.type);
        }
        if (state != load_state::taken) history.forget(fact::whole, fingerprint_);
        if (state == load_state::skipped_keys && type_can_tell) return outcome;
        note(state, outcome ? use.receipt : nullptr);
        return outcome;
    }

    static error shortfall_of(const result<void>& refused) {
        if (!refused) return refused.error();
        const auto dropped = std::ranges::find(refused.warnings(), errc::dropped_value, &warning::code);
        return dropped != refused.warnings().end() ? *dropped : refused.warnings().back();
    }

    /// A settings file is read again before each save, and is not saved over unless that succeeds.
    void note(load_state state, const load_receipt& receipt = nullptr) const {
        if (saves_.role() == file_role::settings) return;
        short_load load{.name = fallback_used_ != nullptr ? *fallback_used_ : name_,
                        .group = (std::min)(name_, fallbacks_.empty() ? name_ : *std::ranges::min_element(fallbacks_)),
                        .fingerprint = fingerprint_,
                        .type = known_.probe.type};
        if (state == load_state::taken && !receipt) return saves_.history().add_taken(load);
        load.fallbacks.assign(fallbacks_.begin(), fallbacks_.end());
        load.report = receipt ? receipt : std::make_shared<load_report>();
        if (!receipt) load.report->state = state;
        saves_.history().add_short(std::move(load));
    }

    const file_judge& saves_;
    const std::string& name_;
    /// The fallback that was read in its place, if any.
    const std::string* fallback_used_ = nullptr;
    std::span<const std::string> fallbacks_;
    const data_version& known_;
    const load_options& how_;
    std::uint64_t fingerprint_ = 0;
};

}  // namespace keepsake::detail
