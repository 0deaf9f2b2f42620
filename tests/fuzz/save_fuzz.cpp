// Any bytes as a save file, and as the output of each codec.
#include <memory>

#include <keepsake/save.hpp>
#include <keepsake/save/sodium.hpp>
#include <keepsake/save/zstd.hpp>

#include "fuzz/fuzz.hpp"

namespace save_fuzz {

using namespace fuzz;

const ks::decode_options& options() {
    static const ks::decode_options shared{.codecs = {ks::zstd_codec(), ks::sodium_codec("fixture key")},
                                           .version = {.number = 1000, .key = "version"},
                                           .accept_edited = true,
                                           .limits = {.max_size = 1U << 20U}};
    return shared;
}

void check_file(std::string_view bytes) {
    const auto header = ks::decode_save_header(bytes);
    check_messages(header);
    const auto file = ks::decode_save(std::string(bytes), options());
    check_messages(file);
    if (!file) return;
    if (file->header.format != 0) require(header && header->metadata == file->header.metadata, "one header is read");

    const auto encoded = ks::encode_save(*file, {}, "version");
    check_messages(encoded);
    if (!encoded) return;
    const auto again = ks::decode_save(*encoded, {.version = options().version});
    require(again && again.warnings().empty(), "an encoded file is good");
    const ks::save_header &first = file->header, &second = again->header;
    require(first.version == second.version && first.time == second.time && first.sequence == second.sequence &&
                first.metadata == second.metadata && first.thumbnail == second.thumbnail,
            "the header reads back equal");
    if (first.format != 0) require(again->body == file->body, "the body reads back equal");
}

/// Whatever a slot holds, saving over it either fails or keeps those bytes beside it.
void check_slot(std::string_view bytes) {
    const auto files = std::make_shared<ks::memory_storage>();
    require(static_cast<bool>(files->write("1.sav", std::array{bytes})), "memory takes a file");
    ks::text_store store(files, {.threads = false});
    check_messages(store.list());
    if (!store.save_text(1, "{}", {.number = 1000})) return;
    require(store.load_text(1)->body == "{}", "the new save loads");
    const auto names = files->list();
    const auto holds_the_old = [&](const std::string& name) {
        return files->read(name, 0, bytes.size() + 1)->bytes == bytes;
    };
    require(std::ranges::any_of(*names, holds_the_old), "the old file is kept");
}

}  // namespace save_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace save_fuzz;
    const std::string_view bytes = text_of(data, size);
    check_file(bytes);
    check_slot(bytes);
    // The checksum keeps a mutated body from the codecs.
    const std::string_view body = bytes.substr(bytes.find('\n') + 1);
    for (const ks::codec& step : options().codecs) check_messages(step.decode(body, "", options().limits.max_size));
    return 0;
}
