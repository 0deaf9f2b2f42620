// `rescue` for a world.

#if defined(KEEPSAKE_WITH_SQLITE)

#include <iostream>
#include <system_error>

#include "print.hpp"
#include "world_view.hpp"

namespace savetool {
namespace {

/// To the first free name of `NAME.kept`, `NAME.kept.1` and so on.
ks::result<void> set_aside(const std::string& name) {
    std::error_code failure;
    if (!std::filesystem::exists(path_of(name), failure)) return {};
    std::string kept = name + ".kept";
    for (int i = 1; std::filesystem::exists(path_of(kept), failure); ++i) kept = name + ".kept." + std::to_string(i);
    std::filesystem::rename(path_of(name), path_of(kept), failure);
    if (failure) return ks::error{.code = ks::errc::io, .detail = failure.message(), .file = name};
    warn({.detail = "the old file is kept as " + kept});
    return {};
}

ks::result<void> check_world_output(const std::string& output, const std::string& real_name) {
    std::error_code ignored;
    const std::filesystem::file_status found = std::filesystem::status(path_of(output), ignored);
    if (output == "-" || (std::filesystem::exists(found) && !std::filesystem::is_regular_file(found)))
        return ks::error{ks::errc::io, "a world can only be written to a file"};
    if (std::filesystem::exists(path_of(real_name + "-wal"), ignored))
        return ks::error{ks::errc::io, "a world of this name is in use, or has left its log; give another name"};
    return {};
}

}  // namespace

int rescue_world(const request& asked) {
    const ks::world_options options;
    const world::world_file output(path_of(asked.second_file), options);
    if (const auto allowed = check_world_output(asked.second_file, output.name()); !allowed)
        return fail({allowed.error()}, asked.second_file);

    const std::string draft = output.name() + ".ks-tmp";
    const ks::result<void> rescued =
        ks::world_store(path_of(asked.file)).rescue_to(path_of(draft), {.overwrite = true});
    if (!rescued) {
        fail({rescued.error()});
        return rescued.error().code == ks::errc::damaged ? exit_no : exit_failed;
    }
    const auto keys = ks::world_store(path_of(draft)).keys();
    ks::disk_storage folder(path_of(draft).parent_path());
    const auto name_of = [](const std::string& name) { return ks::detail::path_to_utf8(path_of(name).filename()); };
    ks::result<void> done = keys ? set_aside(output.name()) : keys.status();
    if (done) done = folder.rename(name_of(draft), name_of(output.name()));
    if (done) done = folder.sync();
    if (!done) return fail({done.error()}, asked.second_file);

    std::cout << ks::printable(asked.second_file) << ": written, with " << counted(keys->size(), "part") << '\n';
    const std::string source = world::world_file(path_of(asked.file), options).name() + ", ";
    for (ks::warning loss : rescued.warnings()) {
        loss.file.erase(0, source.size());
        std::cout << "  " << loss.message() << '\n';
    }
    if (rescued.warnings().empty()) std::cout << "  nothing is lost\n";
    return exit_ok;
}

}  // namespace savetool

#endif
