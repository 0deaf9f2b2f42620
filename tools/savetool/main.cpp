// savetool: looks inside, checks, edits, converts and rescues saves, with no struct. docs/savetool.md is its manual.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#endif

#include "commands.hpp"

namespace savetool {
namespace {

/// An editor puts a line break after the key, and may put a mark before it.
ks::result<secret> read_key(const std::string& key_file) {
    if (key_file.empty()) {
        const char* const variable = std::getenv("KEEPSAKE_KEY");
        return secret(variable != nullptr ? variable : "");
    }
    const auto bytes = read_bytes(key_file);
    if (!bytes) return bytes.error();
    std::string_view key = after_bom(*bytes);
    if (key.ends_with('\n')) key.remove_suffix(key.ends_with("\r\n") ? 2 : 1);
    if (key.empty()) return ks::error{ks::errc::wrong_key, "the key file is empty"};
    return secret(key);
}

/// CLI11 reads an argument in brackets as a list of its own, and would make `[12]` of `[[1122]]`. So such an argument
/// is given to it behind a NUL, which no real one has, and each option takes that off again.
void parse_verbatim(CLI::App& app, int argc, char** argv) {
    std::vector<std::string> reversed;
    for (int i = argc - 1; i > 0; --i) reversed.push_back(std::string(argv[i][0] == '[' ? 1 : 0, '\0') + argv[i]);
    std::vector<CLI::App*> commands = app.get_subcommands([](const CLI::App*) { return true; });
    commands.push_back(&app);
    for (CLI::App* const command : commands) {
        for (CLI::Option* const option : command->get_options()) {
            option->transform([](const std::string& text) { return text.substr(text.starts_with('\0') ? 1 : 0); });
        }
    }
    app.parse(reversed);
}

/// So that --part is never ignored, and a mistyped name never becomes a world.
ks::result<void> check_part(const request& asked, bool reads_second_file) {
    std::vector<std::string> names = asked.files.empty() ? std::vector{asked.file} : asked.files;
    if (reads_second_file) names.push_back(asked.second_file);
    if (asked.state && !asked.part) return ks::error{.detail = "--state needs --part"};
    if (asked.state) names.resize(1);
    if (!asked.part || std::ranges::any_of(names, is_world)) return {};
    std::error_code ignored;
    const bool is_there = names[0] == "-" || std::filesystem::exists(path_of(names[0]), ignored);
    return ks::error{.detail = is_there ? "this is not a world, so it has no parts" : "there is no such world",
                     .file = names[0]};
}

int run(int argc, char** argv) {
    CLI::App app(
        "Looks inside, checks, edits, converts and rescues saves: plain JSON, store files, worlds and .pc files.",
        "savetool");
    app.footer(
        "A FILE may be - for standard input.\n"
        "Exit codes: 0 done; 1 damaged, different or no such value; 2 any other failure.");
    app.require_subcommand(0, 1)->fallthrough();
    app.allow_windows_style_options(false);  // A JSON Pointer starts with a slash.
    app.failure_message([](const CLI::App*, const CLI::Error& error) {
        const std::string_view what = error.what();
        return (what.starts_with("savetool: ") ? "" : "savetool: ") + ks::printable(what) +
               "\nRun with --help for the commands and their options.\n";
    });

    request asked;
    std::string key_file;
    app.add_option("--key-file", key_file, "Holds the key of encrypted saves. The default is $KEEPSAKE_KEY");

    int (*chosen)(const request&) = nullptr;
    const auto command = [&](const char* name, int (*action)(const request&), const char* summary) {
        return app.add_subcommand(name, summary)->callback([&chosen, action] { chosen = action; });
    };
    const auto on_file = [&](const char* name, int (*action)(const request&), const char* summary) {
        CLI::App* const sub = command(name, action, summary);
        sub->add_option("FILE", asked.file)->required();
        return sub;
    };
    const char* const pointer_help = "A JSON Pointer, such as /units/3/level";

    CLI::App* sub = on_file("show", show, "Print a save's header and its data, indented");
    sub->add_option("--depth", asked.depth, "Fold lists and objects below this level")->check(CLI::NonNegativeNumber);

    sub = command("list", list, "Print the state of each file in a folder, or of each part of a world");
    sub->add_option("DIR", asked.file, "A folder or a world")->required();
    sub->add_option("PREFIX", asked.prefix, "Only the keys that start with it");
    command("verify", verify, "Check that files are whole")->add_option("FILE", asked.files)->required();

    sub = on_file("get", get, "Print one value, exactly as it is written");
    sub->add_option("POINTER", asked.pointer, pointer_help);
    sub->add_flag("-r,--raw", asked.raw, "Print a string's text, with no quotes or escapes");

    sub = on_file("set", set, "Change one value, and keep the old file beside it");
    sub->add_option("POINTER", asked.pointer, pointer_help)->required();
    sub->add_option("VALUE", asked.value, "JSON, or - for standard input. Put -- before text that starts with a dash")
        ->required();
    sub->add_flag("-s,--string", asked.raw, "VALUE is plain text, to be stored as a string");
    sub->add_flag("--add", asked.add, "Add the key if it is not there. A pointer that ends in /- adds to a list");
    sub->add_flag("--force", asked.force, "Change even a signed .pc file");

    sub = on_file("remove", remove_value, "Take out one key or element, and keep the old file beside it");
    const CLI::Option* const removed =
        sub->add_option("POINTER", asked.pointer, "A JSON Pointer. With none, --part is erased for good");
    sub->add_flag("--force", asked.force, "Change even a signed .pc file");

    sub = command("diff", diff, "Print the paths at which two saves differ");
    sub->add_option("A", asked.file)->required();
    sub->add_option("B", asked.second_file)->required();

    sub = on_file("convert", convert, "Put a save's data in another container");
    sub->add_option("OUTPUT", asked.second_file, "A file, or - for standard output")->required();
    sub->add_option("--to", asked.target, "The container, unless OUTPUT ends in .json, .sav or .pc")
        ->check(CLI::IsMember({"json", "save", "pc"}));
    sub->add_flag("--compress", asked.compress, "With zstd");
    sub->add_flag("--encrypt", asked.encrypt, "With the key");
    sub->add_option("--data-version", asked.data_version, "The version to put in the header")
        ->check(CLI::Range(1, (std::numeric_limits<int>::max)()));
    sub->add_option("--version-key", asked.version_key, "The key under which the game keeps its version in plain JSON");
    sub->add_flag("--force", asked.force, "Replace OUTPUT if it exists");

    on_file("restore", restore, "Put back FILE.bak, or a part's last good state, and keep what it replaces");

    sub = on_file("rescue", rescue, "Write a good save of what is left in a damaged one, and list what is lost");
    sub->add_option("OUTPUT", asked.second_file, "Another file, or - for standard output")->required();
    sub->add_option("--data-version", asked.data_version, "The version of the data, if that is lost")
        ->check(CLI::Range(1, (std::numeric_limits<int>::max)()));
    sub->add_option("--to", asked.target, "The container, if the file's start is lost")
        ->check(CLI::IsMember({"json", "save"}));
    sub->add_flag("--join", asked.join,
                  "Also keep what follows a gap where its place is a guess, or its index changes");
    sub->add_option("--block", asked.block,
                    "In binary or compressed data, take each run of this many zeros for damage, and believe the rest. "
                    "0 believes all")
        ->check(CLI::NonNegativeNumber);
    sub->add_flag("--force", asked.force, "Replace OUTPUT if it exists");

    sub = command("structs", structs, "Print a C++ header whose structs load these samples");
    sub->add_option("FILE", asked.files)->required();
    sub->add_option("--name", asked.name, "The root type")->capture_default_str();
    sub->add_option("--namespace", asked.space, "The structs' namespace")->capture_default_str();

    // As functions, because CLI11 takes an empty text for no value, and that is a key too.
    for (const char* const name : {"show", "list", "get", "set", "remove", "diff", "convert", "restore", "structs"}) {
        app.get_subcommand(name)->add_option_function<std::string>(
            "--part",
            [&](const std::string& key) {
                asked.part = key.starts_with('"') ? ks::unquote_json(key).value_or(key) : key;
            },
            "The key of a world's part, as `list` prints it");
    }
    for (const char* const name : {"show", "get", "diff", "convert", "restore"}) {
        app.get_subcommand(name)->add_option_function<std::string>(
            "--state", [&](const std::string& id) { asked.state = id; },
            "An earlier state of the part in the first file, by the id that `list --part` prints");
    }

    try {
        parse_verbatim(app, argc, app.ensure_utf8(argv));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? exit_ok : exit_failed;
    }
    if (chosen == nullptr) {
        std::cerr << app.help();
        return exit_failed;
    }
    asked.has_pointer = removed->count() != 0;
    if (const auto fits = check_part(asked, chosen == diff); !fits) return fail({fits.error()});
    const auto key = read_key(key_file);
    if (!key) return fail({key.error()}, key_file);
    asked.key = *key;
    const int code = chosen(asked);
    return std::cout.flush() ? code : fail({{ks::errc::io, "cannot write to standard output"}});
}

}  // namespace
}  // namespace savetool

int main(int argc, char** argv) {
#if defined(_WIN32)
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    return savetool::run(argc, argv);
}
