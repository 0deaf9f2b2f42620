#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/core/options.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/save/codec.hpp>
#include <keepsake/save/format.hpp>

namespace keepsake {

/// How a save's data is written. Either kind loads, whichever is chosen.
enum class body_format : std::uint8_t {
    json,
    /// It is fastest in a source file that includes <keepsake/binary.hpp>.
    binary,
};

#include <keepsake/detail/core/hide_macros.hpp>
struct store_options {
    /// How many numbered slots there are, from 0. `list` shows each, and other numbers are refused. 0: any number.
    /// Qt defines `slots` as a macro. There, write `store_options options{3};`, or build with `QT_NO_KEYWORDS`.
    int slots = 0;
    /// How many slots `autosave` takes turns among.
    int autosaves = 3;
    /// Writes bare JSON with no header or checksum, as a Unity game does.
    ///
    /// Any well-formed JSON then counts as good, even a game's own placeholder for an empty slot. A save with metadata
    /// or a thumbnail is `errc::invalid_state`.
    bool plain = false;
    /// A slot's file name, with `{}` for the slot. Empty: `{}.sav`, or `{}.json` when plain.
    std::string pattern{};
    bool pretty = false;
    /// Unset: unity when plain, otherwise native.
    std::optional<keepsake::dialect> dialect{};
    std::optional<enum_style> enums{};
    key_policy unknown_keys = key_policy::warn;
    /// Applied in order, so compress before you encrypt. A file that uses fewer of them still loads.
    std::vector<codec> codecs{};
    /// Its objects must outlive the store.
    keepsake::context context{};
    keepsake::limits limits{};
    /// False: no thread is started, and background saves are written by `poll`.
    bool threads = true;
    /// How long a rename that is refused is tried again.
    std::chrono::milliseconds retry_time = detail::default_patience;
    /// A plain store cannot be binary.
    ///
    /// A binary save ignores `pretty`, and a change to one is `damaged`, never `edited`. With another `dialect` or with
    /// enums as numbers, saving a struct is `errc::invalid_state`, and a scene is stored as its JSON. `limits.max_size`
    /// applies to the binary body, and also to the JSON that `load_text` makes of it.
    body_format body = body_format::json;
};

namespace detail {
/// Qt defines the member's name as a macro.
inline int slot_count(const store_options& store) { return store.slots; }
}  // namespace detail
#include <keepsake/detail/core/restore_macros.hpp>

struct save_options {
    save_metadata metadata{};
    std::vector<std::byte> thumbnail{};
    /// Unset: now.
    std::optional<save_time> time{};
    /// Also replaces a file that is too new, needs a missing codec or cannot be read. That file is kept beside the
    /// save.
    bool force = false;
    /// For `save_text`. Turn it off only for text that a JSON writer made.
    bool check_text = true;
    /// In place of the store's.
    std::optional<keepsake::context> context{};
};

struct load_options {
    /// If the save is damaged, edited or gone, loads the backup with an `errc::recovered` warning. No file changes.
    bool recover = false;
    /// Loads an edited save, with a warning.
    bool accept_edited = false;
    /// Loads a save whose version is too new, as far as it fits, with a warning.
    bool force = false;
    /// Leaves out each field or list element that no longer fits, with an `errc::dropped_value` warning.
    bool salvage = false;
    /// In place of the store's.
    std::optional<keepsake::context> context{};
};

struct copy_options {
    /// Replaces whatever save is there, of any version. It becomes the backup or, if this build cannot use it,
    /// is set aside.
    bool overwrite = false;
};

struct persistent_options {
    /// Writes a save file, with a header and a checksum, in place of JSON that players may edit. Codecs imply it.
    bool checksum = false;
    keepsake::dialect dialect = keepsake::dialect::native;
    std::vector<codec> codecs{};
    /// Its objects must outlive the file's object.
    keepsake::context context{};
    /// Binary implies `checksum`.
    body_format body = body_format::json;
};

namespace detail {

inline json_style style_of(const store_options& store) {
    return {store.dialect.value_or(store.plain ? dialect::unity : dialect::native), store.enums};
}

inline write_options write_options_of(const store_options& store, const std::optional<context>& instead = {}) {
    return {.pretty = store.pretty,
            .dialect = style_of(store).dialect,
            .enums = store.enums,
            .context = instead.value_or(store.context),
            .limits = store.limits};
}

inline read_options read_options_of(const store_options& store, const load_options& load) {
    return {.lenient = store.plain,
            .unknown_keys = store.unknown_keys,
            .salvage = load.salvage,
            .context = load.context.value_or(store.context),
            .limits = store.limits,
            .caller = {.fixes_options = true}};
}

}  // namespace detail
}  // namespace keepsake
