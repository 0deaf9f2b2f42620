// The command `rescue`: what it may write, the file that it makes, and its report.

#include <algorithm>
#include <iostream>
#include <system_error>
#include <utility>

#include <keepsake/save/format.hpp>

#include "commands.hpp"
#include "salvage.hpp"
#include "worlds.hpp"

namespace savetool {
namespace {

/// By any link, and also if neither is there yet.
bool is_same_file(const std::string& first, const std::string& second) {
    std::error_code ignored;
    if (std::filesystem::equivalent(path_of(first), path_of(second), ignored)) return true;
    const auto place_of = [&](const std::string& name) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path_of(target_of_link(name)), ignored),
                                                 ignored);
    };
    return !place_of(first).empty() && place_of(first) == place_of(second);
}

ks::result<void> check_output(const request& asked) {
    const std::string& output = asked.second_file;
    if (output == "-") return {};
    const auto refusal = [&](const std::string& why) {
        return ks::error{.code = ks::errc::already_exists, .detail = why, .file = output};
    };
    if (asked.file != "-") {
        if (is_same_file(asked.file, output)) return refusal("this is the damaged file; give another name");
        if (is_same_file(asked.file + ".bak", output) || is_same_file(target_of_link(asked.file) + ".bak", output))
            return refusal("this is the damaged file's backup; give another name");
        for (const char* const suffix : {"-wal", "-shm", "-journal"}) {
            if (is_world(asked.file) && is_same_file(target_of_link(asked.file) + suffix, output))
                return refusal("this is the damaged world's log; give another name");
        }
        for (const std::string& name : {output, target_of_link(output)}) {
            for (const char* const suffix :
                 {".ks-tmp", ".old.ks-tmp", ".kept", ".ks-copy", "-wal", "-shm", "-journal"}) {
                if (is_same_file(asked.file, name + suffix))
                    return refusal("writing this would move the damaged file; give another name");
            }
        }
    }
    std::error_code ignored;
    if (asked.force || !std::filesystem::exists(std::filesystem::symlink_status(path_of(output), ignored))) return {};
    return refusal("the file exists; give --force to replace it");
}

bool is_utf16(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
    return bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[0] == 0) == (bytes[2] == 0) &&
           (bytes[1] == 0) == (bytes[3] == 0);
}

container container_for(const wreck& file, const request& asked) {
    if (file.kind) return *file.kind;
    if (!asked.target.empty()) return asked.target == "json" ? container::json : container::save;
    const bool plain = asked.file.ends_with(".json") || asked.second_file.ends_with(".json");
    return plain ? container::json : container::save;
}

ks::result<std::string> as_plain_file(const std::string& json, const wreck& file, const request& asked) {
    const bool indented = file.body.find("\n ") != std::string::npos || file.body.find("\n\t") != std::string::npos;
    std::string text = indented ? ks::reformat_json(json, {.pretty = true}).value_or(json) : json;
    if (!asked.data_version) return text;
    auto parts = ks::decode_save(std::move(text));
    if (!parts) return parts.error();
    parts->header.version = *asked.data_version;
    return ks::encode_save(std::move(*parts));
}

/// A game may keep its version under a key of its own, anywhere in a plain file.
bool may_lack_own_version(const ks::result<std::string>& json) {
    for (ks::json_items member(*json); member.next();) {
        if (member.key == "$version" || member.key == "version") return false;
    }
    return is_object(*json) && std::ranges::any_of(json.warnings(), [](const ks::warning& note) {
               return note.path.empty() && note.detail.starts_with("any members");
           });
}

ks::warning header_loss(const wreck& file) {
    std::string kept;
    for (const std::string& key : file.keys) kept += (kept.empty() ? "" : ", ") + key;
    return {
        ks::errc::damaged,
        (kept.empty() ? "the header is lost" : "the header keeps its " + kept + "; anything else in it is lost") +
            (std::ranges::count(file.keys, std::string_view("time")) == 0 ? ", and the time is now 1970-01-01" : "")};
}

/// What is kept, with a last warning that says how much more `--join` would keep.
ks::result<std::string> salvage_with_advice(wreck& file, const request& asked) {
    auto json = salvage(file, asked);
    const bool has_unplaced = std::ranges::count(json.warnings(), ks::errc::unclaimed_data, &ks::warning::code) != 0;
    if (asked.join || (json && !has_unplaced)) return json;
    request joining = asked;
    joining.join = true;
    const std::size_t kept = json ? json->size() : 0;
    const std::size_t joined = salvage(file, joining).value_or("").size();
    if (joined <= kept) return json;
    const std::string advice = "--join keeps " + std::to_string(joined) + " bytes of JSON in place of " +
                               std::to_string(kept) + ": it closes the gap, and lists what may have moved";
    if (!json) return ks::error{json.error().code, json.error().detail + "; " + advice};
    json.warn({ks::errc::unclaimed_data, advice});
    return json;
}

/// The parser would quote the zeros one by one.
std::string cause_of(ks::error why) {
    if (why.found.find(std::string(2, '\0')) != std::string::npos) why.found = "a run of zeros";
    return why.message();
}

/// A good file, with a warning for each line of the report.
ks::result<std::string> rescued(const std::string& bytes, const request& asked) {
    wreck file = survey(bytes);
    if (file.size && *file.size < file.body.size()) {
        ks::result<std::string> start = bytes.substr(0, file.offset + *file.size);
        start.warn({ks::errc::dropped_value,
                    "the " + std::to_string(file.body.size() - *file.size) + " bytes after its end are left out"});
        if (is_whole(open_bytes(asked.file, *start, asked.key))) return start;
    }
    const auto json = salvage_with_advice(file, asked);
    const bool lost_first_key = !json && json.error().code == ks::errc::missing_field && file.kind == container::json;
    if (!asked.data_version && (lost_first_key || (json && file.version_is_lost))) {
        return ks::error{ks::errc::missing_field,
                         "the version of its data is lost, and a wrong one would run the wrong migrations; give "
                         "--data-version, which is 1 for a game that has never declared one"};
    }
    if (!json) return json.error();
    const bool is_plain = container_for(file, asked) == container::json;
    file.header.version = asked.data_version.value_or(file.header.version);
    auto good = is_plain ? as_plain_file(*json, file, asked) : encode_store(file.header, *json, asked.key);
    if (!is_plain && !file.header_is_whole) good.warn(header_loss(file));
    if (!file.kind) {
        good.warn({ks::errc::damaged, std::string("nothing shows whether it had a header; it is written as ") +
                                          (is_plain ? "plain JSON" : "a save") + ", which --to can change"});
    }
    good.warn(json.warnings());
    if (!is_plain && good.warnings().empty() && file.header.codecs.empty())
        good.warn({ks::errc::edited, "no value is missing, but nothing shows whether one was changed"});
    if (is_plain && !asked.data_version && may_lack_own_version(json)) {
        good.warn({ks::errc::missing_field,
                   "if a lost member held the game's version, it now loads as version 1; if so, give --data-version"});
    }
    return good;
}

void report(std::ostream& out, const std::vector<ks::warning>& notes) {
    for (const ks::warning& note : notes) out << "  " << note.message() << '\n';
    if (notes.empty()) out << "  nothing is lost\n";
    if (std::ranges::count(notes, ks::errc::dropped_value, &ks::warning::code) != 0)
        out << "If the game refuses a value that is not whole, `savetool remove` takes it out.\n";
}

}  // namespace

int rescue(const request& asked) {
    if (const auto allowed = check_output(asked); !allowed) return fail({allowed.error()});
    if (is_world(asked.file)) return rescue_world(asked);
    const std::string name = asked.file == "-" ? "standard input" : asked.file;
    const auto bytes = read_bytes(asked.file);
    if (!bytes) return fail({bytes.error()}, name);

    opened file = open_bytes(name, *bytes, asked.key);
    file.save.reset();
    std::ostream& out = asked.second_file == "-" ? std::cerr : std::cout;
    ks::result<std::string> good = *bytes;
    if (auto mended = file.fault ? with_digit_put_back(*bytes) : std::nullopt) {
        good = *std::move(mended);
        good.warn({ks::errc::damaged, "one digit of the header had changed, and is put back; nothing is lost"});
    } else if (file.fault) {
        const ks::errc code = file.fault->error.code;
        const bool is_whole_but_unread = code == ks::errc::missing_codec || code == ks::errc::wrong_key ||
                                         code == ks::errc::too_new || code == ks::errc::too_large ||
                                         code == ks::errc::too_deep || is_utf16(*bytes);
        if (is_whole_but_unread) return fail(*file.fault);
        out << cause_of(file.fault->error) << std::endl;  // NOLINT(performance-avoid-endl): an error may follow
        good = file.kind == container::pc ? ks::error{ks::errc::foreign_file, "a .pc file cannot be rescued"}
                                          : rescued(*bytes, asked);
    }
    if (!good) {
        ks::error why = good.error();
        const bool is_hopeless = why.code == ks::errc::damaged || why.code == ks::errc::unexpected_end;
        if (is_hopeless) why.detail = "nothing is rescued: " + why.detail;
        fail({why}, name);
        return is_hopeless ? exit_no : exit_failed;
    }
    if (const opened check = open_bytes(asked.second_file, *good, asked.key); !is_whole(check))
        return fail(*check.fault);
    if (write_to(asked.second_file, *good, ks::keep_backup::aside) != exit_ok) return exit_failed;
    out << ks::printable(asked.second_file) << ": written\n";
    report(out, good.warnings());
    return exit_ok;
}

}  // namespace savetool
