// The commands that write. Each replaces a file in one step, and keeps the old one beside it.

#include <algorithm>
#include <iostream>
#include <system_error>
#include <utility>

#include <keepsake/json/write.hpp>
#include <keepsake/save/files.hpp>
#include <keepsake/save/format.hpp>

#include "commands.hpp"
#include "identifiers.hpp"
#include "print.hpp"
#include "worlds.hpp"

namespace savetool {
namespace {

int finish(const ks::result<void>& done, const std::string& name) {
    for (const ks::warning& note : done.warnings()) warn(note);
    return done ? exit_ok : fail({done.error()}, name);
}

/// The store would take a good .pc file for a damaged save.
ks::keep_backup backup_rule_for(const std::string& name) {
    const auto old = name == "-" || is_stream(name) ? std::string() : read_bytes(name);
    return old && looks_masked(*old) && ks::pc::decode(*old) ? ks::keep_backup::always : ks::keep_backup::if_good;
}

/// A backup that is there may be the player's last good save, so only a file that has none becomes one.
int write_sparing_backup(const std::string& name, const ks::result<std::string>& bytes, const secret& key) {
    std::error_code ignored;
    const bool has_backup = std::filesystem::exists(path_of(backup_of(name)), ignored);
    return write_to(name, bytes, has_backup ? ks::keep_backup::aside : backup_rule_for(name), key);
}

/// The JSON to put in, or nothing once it has said why not.
std::optional<std::string> new_value(const request& asked) {
    ks::result<std::string> text = asked.value == "-" && !asked.raw ? read_bytes("-") : asked.value;
    if (text && asked.raw) text = ks::to_json(asked.value);
    if (!text) {
        fail({text.error()}, "the value");
        return std::nullopt;
    }
    const auto json = json_text::parse(std::string(*text));
    if (json && !json->leniency()) return std::string(json->root());
    fault why{json ? ks::error{.found = *json->leniency()} : json.error()};
    why.error.detail = "it must be JSON; give --string for plain text";
    why.line = marked_line(*text, why.error);
    fail(why, "the value");
    return std::nullopt;
}

bool is_signed(const save& file) {
    return file.kind == container::pc &&
           !ks::unquote_json(file.json.find("/header/sign").value_or("")).value_or("").empty();
}

ks::result<std::string> with_value(const json_text& text, const request& asked, const std::string& json) {
    const auto found = text.find(asked.pointer);
    if (found) return text.replaced(*found, json);
    if (found.error().code != ks::errc::not_found) return found.error();
    if (asked.add) return text.added(asked.pointer, json);
    ks::error why = found.error();
    if (why.path == asked.pointer) why.detail += "; give --add to add a value";
    return why;
}

/// Writes `text` in place of the data of `file`.
int write_edited(const save& file, ks::result<std::string> text, const request& asked) {
    if (is_signed(file) && !asked.force) {
        text = ks::error{ks::errc::read_only, "the .pc file is signed, and so read-only; give --force to change it"};
    }
    if (!text) {
        fail({text.error()}, asked.file);
        return text.error().code == ks::errc::not_found ? exit_no : exit_failed;
    }
    // A new value may have made the whole too deep to load.
    const auto json = json_text::parse(std::move(*text));
    if (!json) return fail({json.error()}, asked.file);
    if (asked.part) return write_part(asked, file.header, json->bytes());
    return write_sparing_backup(asked.file,
                                file.kind == container::pc     ? encode_pc(*json, file.parts)
                                : file.kind == container::save ? encode_store(file.header, json->bytes(), asked.key)
                                                               : json->bytes(),
                                asked.key);
}

ks::result<container> target_of(const request& asked) {
    std::string name = asked.second_file;
    std::ranges::transform(name, name.begin(), ascii_lower);
    if (asked.target.empty() ? name.ends_with(".json") : asked.target == "json") return container::json;
    if (asked.target.empty() ? name.ends_with(".sav") : asked.target == "save") return container::save;
    if (asked.target.empty() ? name.ends_with(".pc") : asked.target == "pc") return container::pc;
    return ks::error{ks::errc::invalid_name, "the name does not end in .json, .sav or .pc; give --to"};
}

/// A top-level key, such as `saveVersion`, that may hold the version.
ks::result<void> check_for_own_version(const save& file, const request& asked) {
    if (!is_object(file.json.root())) return {};
    for (ks::json_items member(file.json.root()); member.next();) {
        const std::string key(member.key);
        const bool likely = key.find("ersion") != std::string::npos || key.find("ERSION") != std::string::npos;
        if (!likely || integer_of<int>(member.value).value_or(1) <= 1) continue;
        return ks::error{.code = ks::errc::invalid_value,
                         .detail = "if this is the version that the game's migrations go by, give --version-key " +
                                   key + ", and otherwise --data-version 1",
                         .found = std::string(member.value),
                         .path = ks::child_pointer("", key),
                         .file = asked.file};
    }
    return {};
}

/// A wrong version would have the game run migrations on data that has been through them.
ks::result<ks::save_file> with_header(const save& file, const request& asked) {
    if (file.kind == container::save) return ks::save_file{file.header, file.json.bytes()};
    auto plain = ks::decode_save(file.json.bytes(), {.version = {.key = asked.version_key}});
    if (!plain) return plain;
    if (!asked.data_version && asked.version_key.empty() && !file.json.find("/$version")) {
        if (const auto clear = check_for_own_version(file, asked); !clear) return clear.error();
    }
    plain->header.time = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return plain;
}

ks::result<std::string> converted(const save& file, container target, const request& asked) {
    if (target == container::pc) {
        auto bytes = encode_pc(file.json, file.parts);
        if (file.kind == container::save) bytes.warn({.detail = "a .pc file has no place for the save's own header"});
        return bytes;
    }
    if (target == container::json && file.kind != container::save) return file.json.bytes();
    auto parts = with_header(file, asked);
    if (!parts) return parts.error();
    ks::save_header& header = parts->header;
    header.format = target == container::json ? 0 : ks::save_header::current_format;
    header.version = asked.data_version.value_or(header.version);
    header.codecs.clear();
    if (asked.compress) header.codecs.emplace_back(compression);
    if (asked.encrypt) header.codecs.emplace_back(encryption);
    auto bytes = encode_store(header, std::move(parts->body), asked.key, asked.version_key);
    if (target == container::save && !asked.encrypt && std::ranges::count(file.header.codecs, encryption) != 0) {
        bytes.warn({.detail = "the copy is not encrypted; give --encrypt if the game is to load it"});
    }
    return bytes;
}

}  // namespace

int write_to(const std::string& name, const ks::result<std::string>& bytes, ks::keep_backup backup, const secret& key) {
    if (finish(bytes.status(), name) != exit_ok) return exit_failed;
    if (name == "-") {
        std::cout << *bytes;
        return exit_ok;
    }
    if (is_world(name) || is_world_log(name))
        return fail({{ks::errc::already_exists, "this belongs to a world, which a save cannot replace"}}, name);
    if (is_stream(name)) return fail({{ks::errc::io, "this is not a regular file; give - for standard output"}}, name);
    return finish(ks::replace_file(path_of(name), *bytes, backup, codecs_at_hand(key)), name);
}

int set(const request& asked) {
    if (asked.file == "-" && asked.value == "-" && !asked.raw) {
        return fail({{.detail = "the file and the value cannot both be standard input"}});
    }
    const auto value = new_value(asked);
    const auto file = value ? open_or_explain(asked.file, asked) : std::nullopt;
    return file ? write_edited(*file, with_value(file->json, asked, *value), asked) : exit_failed;
}

int remove_value(const request& asked) {
    if (!asked.has_pointer && asked.part) return erase_part(asked);
    if (!asked.has_pointer) return fail({{.detail = "POINTER is required, or --part to erase a part of a world"}});
    const auto file = open_or_explain(asked.file, asked);
    return file ? write_edited(*file, file->json.removed(asked.pointer), asked) : exit_failed;
}

int convert(const request& asked) {
    const std::string& name = asked.second_file;
    const auto target = target_of(asked);
    if (!target) return fail({target.error()}, name);
    if (*target != container::save && (asked.compress || asked.encrypt || asked.data_version)) {
        return fail(
            {{.detail = "--compress, --encrypt and --data-version are for a save, not for JSON or a .pc file"}});
    }
    std::error_code ignored;
    if (name != "-" && !asked.force && std::filesystem::exists(path_of(name), ignored)) {
        return fail({{ks::errc::already_exists, "the file exists; give --force to replace it"}}, name);
    }
    const auto file = open_or_explain(asked.file, asked);
    return file ? write_sparing_backup(name, converted(*file, *target, asked), asked.key) : exit_failed;
}

int restore(const request& asked) {
    if (is_world(asked.file)) return restore_part(asked);
    const std::string backup_name = backup_of(asked.file);
    const auto bytes = read_bytes(backup_name);
    if (!bytes && bytes.error().code == ks::errc::not_found)
        return fail({{.detail = "there is no backup"}}, asked.file);
    if (!bytes) return fail({bytes.error()}, backup_name);
    const opened backup = open_bytes(backup_name, *bytes, asked.key);
    if (!is_whole(backup)) return fail(*backup.fault);
    // The store knows nothing of .pc files.
    const ks::keep_backup rule = backup_rule_for(asked.file);
    const bool by_store = backup.kind != container::pc && rule == ks::keep_backup::if_good && !is_stream(asked.file);
    const int code = by_store ? finish(ks::restore_backup(path_of(asked.file), codecs_at_hand(asked.key)), asked.file)
                              : write_to(asked.file, bytes, rule, asked.key);
    if (code != exit_ok) return exit_failed;
    std::cout << ks::printable(asked.file) << ": restored from its backup\n";
    return exit_ok;
}

}  // namespace savetool
