// The commands that change nothing.

#include <algorithm>
#include <array>
#include <iostream>
#include <system_error>
#include <utility>

#include <keepsake/adapters/chrono.hpp>
#include <keepsake/json/write.hpp>
#include <keepsake/save/storage/disk.hpp>

#include "commands.hpp"
#include "diff.hpp"
#include "identifiers.hpp"
#include "print.hpp"
#include "structs.hpp"
#include "worlds.hpp"

namespace savetool {
namespace {

std::string metadata_of(const ks::save_header& header) { return ks::to_json(header.metadata).value_or("{}"); }

void print_header(const ks::save_header& header) {
    std::cout << "time: " << time_of(header) << '\n';
    for (const auto& [key, text] : header.metadata) {
        std::cout << "metadata: " << ks::printable(key) << " = " << ks::printable(text) << '\n';
    }
    if (!header.thumbnail.empty()) std::cout << "thumbnail: " << header.thumbnail.size() << " bytes\n";
}

int show_world(const std::string& name) {
    const opened file = open_world_info(name);
    if (!file.header) return fail(*file.fault);
    if (file.fault) warn(file.fault->error);
    std::cout << "container: world\n";
    print_header(*file.header);
    return exit_ok;
}

/// The row of a file in a folder, but for its name. A world's parts are left to `verify`.
std::vector<std::string> summary_of(const std::string& name, const secret& key) {
    if (is_world_log(name)) return {"world's log"};
    const opened file = is_world(name) ? open_world_info(name) : open_file(name, key);
    const bool has_parts = file.kind == container::world;
    const ks::save_header header = file.header.value_or(ks::save_header());
    std::vector row{file.kind ? kind_of(*file.kind, header) : "-", has_parts && !file.fault ? "opens" : state_of(file)};
    if (file.header) row.insert(row.end(), {has_parts ? "-" : std::to_string(header.version), time_of(header)});
    if (!header.metadata.empty()) row.push_back(one_line(metadata_of(header)));
    return row;
}

}  // namespace

std::string kind_of(container kind, const ks::save_header& header) {
    std::string text = std::array{"json", "save", "pc", "world"}[static_cast<std::size_t>(kind)];
    if (header.is_binary()) text += "+binary";
    for (const std::string& codec : header.codecs) text += "+" + ks::printable(codec);
    return text;
}

std::string time_of(const ks::save_header& header) {
    const auto quoted = ks::to_json(std::chrono::floor<std::chrono::seconds>(header.time));
    return ks::unquote_json(quoted.value_or("")).value_or("-");
}

std::string state_of(const opened& file) {
    if (!file.fault) return "ok";
    switch (file.fault->error.code) {
        case ks::errc::missing_codec: return "locked";
        case ks::errc::wrong_key: return "wrong key";
        case ks::errc::edited: return "edited";
        case ks::errc::too_new: return "too new";
        case ks::errc::foreign_file: return "foreign";
        case ks::errc::not_found:
        case ks::errc::too_large:
        case ks::errc::io: return "unreadable";
        default: return "damaged";
    }
}

int fail(const fault& what, const std::string& file) {
    ks::error error = what.error;
    if (error.file.empty()) error.file = file;
    std::cerr << "savetool: " << error.message() << '\n' << what.line;
    return exit_failed;
}

void warn(const ks::warning& note) { std::cerr << "savetool: warning: " << note.message() << '\n'; }

bool is_whole(const opened& file) { return !file.fault || file.fault->error.code == ks::errc::missing_codec; }

std::optional<save> open_or_explain(const std::string& name, const request& asked) {
    const bool has_parts = is_world(name);
    opened file = !has_parts ? open_file(name, asked.key) : asked.part ? open_part(name, asked) : open_world_info(name);
    if (has_parts && !asked.part && file.header) file = open_file(name, asked.key);
    if (file.fault && file.save) warn(file.fault->error);
    if (file.save) return std::move(file.save);
    fail(*file.fault);
    // One in another encoding is whole, and newer than its backup.
    const bool damaged = state_of(file) == "damaged" && !file.fault->error.found.starts_with("UTF-16");
    if (damaged && has_parts) {
        std::cerr << "savetool: `savetool verify` says what else is damaged, and what can be done\n";
    } else if (name != "-" && damaged && is_whole(open_file(backup_of(name), asked.key))) {
        std::cerr << "savetool: its backup is good, and `savetool restore` would put it back\n";
    } else if (damaged && file.kind != container::pc) {
        std::cerr << "savetool: `savetool rescue` keeps what is left of a damaged file\n";
    }
    return std::nullopt;
}

int show(const request& asked) {
    if (!asked.part && is_world(asked.file)) return show_world(asked.file);
    const auto file = open_or_explain(asked.file, asked);
    if (!file) return exit_failed;
    const ks::save_header& header = file->header;
    std::cout << "container: " << kind_of(asked.part ? container::world : file->kind, header) << '\n';
    if (asked.part) std::cout << "part: " << key_text(*asked.part) << '\n';
    if (file->kind == container::save) {
        std::cout << "version: " << header.version << '\n';
        print_header(header);
    }
    print_json(std::cout, file->json.root(), asked.depth);
    return exit_ok;
}

int list(const request& asked) {
    if (is_world(asked.file)) return list_world(asked);
    std::error_code ignored;
    if (!std::filesystem::is_directory(path_of(asked.file), ignored)) {
        return fail({{ks::errc::not_found, "no such folder or world"}}, asked.file);
    }
    if (!asked.prefix.empty()) return fail({{.detail = "a prefix is for the keys of a world"}}, asked.file);
    auto names = ks::disk_storage(path_of(asked.file)).list();
    if (!names) return fail({names.error()});
    std::ranges::sort(*names);
    std::vector<std::vector<std::string>> rows{{"FILE", "CONTAINER", "STATE", "VERSION", "TIME", "METADATA"}};
    for (const std::string& name : *names) {
        if (name.starts_with('.') || is_stream(asked.file + "/" + name)) continue;
        auto& row = rows.emplace_back(summary_of(asked.file + "/" + name, asked.key));
        row.insert(row.begin(), ks::printable(name));
    }
    print_table(rows);
    return exit_ok;
}

int verify(const request& asked) {
    int code = exit_ok;
    for (const std::string& name : asked.files) {
        if (is_world_log(name)) {
            std::cout << ks::printable(name) << ": a world's log, which is read with its world\n";
            continue;
        }
        if (is_world(name)) {
            code = (std::max)(code, verify_world(name, asked.key));
            continue;
        }
        const opened file = open_file(name, asked.key);
        std::cout << ks::printable(name) << ": " << (is_whole(file) ? "ok" : state_of(file));
        if (file.fault && is_whole(file))
            std::cout << ", by its checksum alone: " << ks::printable(file.fault->error.detail);
        if (!file.fault && file.save->json.leniency()) {
            std::cout << ", for a lenient read: it has " << ks::printable(*file.save->json.leniency());
        }
        std::cout << '\n';
        if (is_whole(file)) continue;
        fail(*file.fault);
        code = (std::max)(code, state_of(file) == "unreadable" ? exit_failed : exit_no);
    }
    return code;
}

int get(const request& asked) {
    const auto file = open_or_explain(asked.file, asked);
    if (!file) return exit_failed;
    const auto found = file->json.find(asked.pointer);
    if (!found) {
        fail({found.error()}, asked.file);
        return found.error().code == ks::errc::not_found ? exit_no : exit_failed;
    }
    const std::optional<std::string> text = asked.raw ? ks::unquote_json(*found) : std::nullopt;
    std::cout << (text ? std::string_view(*text) : *found) << '\n';
    return exit_ok;
}

int diff(const request& asked) {
    const auto a = open_or_explain(asked.file, asked);
    const auto b = open_or_explain(asked.second_file, {.key = asked.key, .part = asked.part});
    if (!a || !b) return exit_failed;
    bool differ = false;
    if (a->kind == container::save && b->kind == container::save) {
        differ |= print_differences(std::cout, "(version)", std::to_string(a->header.version),
                                    std::to_string(b->header.version));
        differ |= print_differences(std::cout, "(metadata)", metadata_of(a->header), metadata_of(b->header));
    }
    differ |= print_differences(std::cout, "", a->json.root(), b->json.root());
    return differ ? exit_no : exit_ok;
}

int structs(const request& asked) {
    for (const std::string& name : {asked.space, asked.name}) {
        if (!is_usable_name(name)) {
            return fail({{.expected = "a C++ identifier", .found = in_quotes(name)}});
        }
    }
    std::vector<save> files;
    for (const std::string& name : asked.files) {
        auto file = open_or_explain(name, asked);
        if (!file) return exit_failed;
        if (file->json.leniency()) {
            warn({.detail = "load it with read_options.lenient, as it has " + *file->json.leniency(), .file = name});
        }
        files.push_back(std::move(*file));
    }
    std::vector<std::string_view> samples;
    samples.reserve(files.size());
    for (const save& file : files) samples.push_back(file.json.root());
    inferred root = infer(samples);
    // The store's own key, which it takes out on a load.
    std::erase_if(root.parts, [](const inferred& part) { return part.key == "$version"; });
    std::cout << header_for(root, asked.space, asked.name);
    return exit_ok;
}

}  // namespace savetool
