#include "salvage.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <keepsake/binary/calls.hpp>
#include <keepsake/binary/rescue.hpp>
#if defined(KEEPSAKE_WITH_ZSTD)
#include <zstd.h>
#endif

#include "print.hpp"

namespace savetool {
namespace {

using ranges = std::vector<ks::byte_range>;

/// The least that a disk loses, and the least that is taken for damage where there is no such run.
constexpr std::size_t sector = 512, short_run = 16;

ranges runs_of_zeros(std::string_view bytes, std::size_t least) {
    ranges runs;
    for (std::size_t begin = bytes.find('\0'), end = 0; begin < bytes.size(); begin = bytes.find('\0', end)) {
        end = (std::min)(bytes.find_first_not_of('\0', begin), bytes.size());
        if (end - begin >= least) runs.push_back({begin, end});
    }
    return runs;
}

/// Adds the zeros that fill the file's last sector, however few they are.
ranges with_last_sector(ranges runs, const wreck& file) {
    const ks::byte_range last{file.body.find_last_not_of('\0') + 1, file.body.size()};
    const bool is_filled = last.end - last.begin > (file.offset + last.end - 1) % sector;
    if (is_filled && (runs.empty() || runs.back().end != last.end)) runs.push_back(last);
    return runs;
}

/// Zeros are data too, and the checksum does not say where it fails. These are the sets of bytes that may be the
/// damage, the likeliest first. One is given up only if the other bytes turn out to be wrong as well.
std::vector<ranges> suspects(const wreck& file, const request& asked, bool breaks_the_format) {
    if (asked.block)
        return {*asked.block == 0 ? ranges() : with_last_sector(runs_of_zeros(file.body, *asked.block), file)};
    const ranges all = with_last_sector(runs_of_zeros(file.body, short_run), file);
    // A file that was being written may have grown before its data arrived.
    const auto ends_a_cut = [&](ks::byte_range run) { return file.is_cut_short() && run.end == file.body.size(); };
    const auto is_long = [](ks::byte_range run) { return run.end - run.begin >= sector; };
    ranges long_runs = all;
    std::erase_if(long_runs, [&](ks::byte_range run) { return !is_long(run) && !ends_a_cut(run); });

    // Real zeros may lie beside a sector. Among many long runs, a wide margin would find edges by chance.
    const std::size_t margin = std::ranges::count_if(all, is_long) == 1 ? 4 * short_run : short_run;
    const auto sector_edges = [&](ks::byte_range run) {
        const bool starts = (file.offset + run.begin + margin) % sector <= margin;
        const bool ends = (file.offset + run.end) % sector <= margin || run.end == file.body.size();
        return (starts ? 1 : 0) + (ends ? 1 : 0);
    };

    const auto is_sector = [&](ks::byte_range run) {
        return sector_edges(run) == 2 && (is_long(run) || run.end == file.body.size());
    };

    std::vector<ranges> sets;
    if (!file.header_is_whole || file.size != file.body.size()) {
        // That is cause enough for the checksum to fail, so a run must also have the edges of a sector.
        ranges& blocks = sets.emplace_back(long_runs);
        std::erase_if(blocks, [&](ks::byte_range run) { return sector_edges(run) != 2 && !ends_a_cut(run); });
    } else if (breaks_the_format && std::ranges::any_of(all, is_sector)) {
        // A sector explains it, so the empty parts of a grid are spared. One edge may be hidden by real zeros.
        ranges& blocks = sets.emplace_back(all);
        std::erase_if(blocks,
                      [&](ks::byte_range run) { return !is_sector(run) && (!is_long(run) || sector_edges(run) == 0); });
    }
    if (!long_runs.empty()) sets.push_back(with_last_sector(long_runs, file));
    if (all.size() != long_runs.size()) sets.push_back(all);
    return sets;
}

std::string spans_of(const ranges& runs, std::size_t offset) {
    constexpr std::size_t most_shown = 4;
    std::string text;
    for (const ks::byte_range& run : std::span(runs).first((std::min)(runs.size(), most_shown))) {
        text += (text.empty() ? "" : ", ") + std::to_string(offset + run.begin) + " to " +
                std::to_string(offset + run.end - 1);
    }
    return runs.size() > most_shown ? text + " and " + std::to_string(runs.size() - most_shown) + " more runs" : text;
}

ks::warning assumption(const wreck& file, const ranges& lost) {
    std::string text = lost.empty() ? "the bytes that are there are believed"
                                    : "the zeros at bytes " + spans_of(lost, file.offset) +
                                          " are taken for the damage, and the other bytes are believed";
    ranges doubtful = runs_of_zeros(file.body, sector);
    std::erase_if(doubtful, [&](ks::byte_range run) {
        return std::ranges::binary_search(lost, run.begin, {}, &ks::byte_range::begin);
    });
    if (!doubtful.empty())
        text += ", also the zeros at " + spans_of(doubtful, file.offset) + ", which --block 512 would leave out";
    return {ks::errc::edited, std::move(text)};
}

ks::result<std::string> keep_of(std::string_view body, const ranges& lost, bool cut_short, wreck& file,
                                const request& asked) {
    // A header gives the version. If that is lost, the command asks for one.
    const ks::rescue_options options{.cut_short = cut_short,
                                     .join = asked.join,
                                     .limits = {.max_warnings = 1000},
                                     .knows_version = file.kind != container::json || asked.data_version};
    file.header.format = ks::is_binary(body) ? ks::save_header::binary_format : ks::save_header::current_format;
    return ks::is_binary(body) ? ks::rescue_binary(body, lost, options) : ks::rescue_json(body, options);
}

struct inflated {
    std::string bytes{};
    bool is_whole = false;
    /// As opposed to one that only ends early.
    bool is_wrong = false;
};

#if defined(KEEPSAKE_WITH_ZSTD)
ks::result<inflated> inflate(std::string_view frame) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) return ks::error{ks::errc::out_of_memory, "there is no memory to decompress it"};
    inflated made;
    std::string piece(ZSTD_DStreamOutSize(), '\0');
    ZSTD_inBuffer in{frame.data(), frame.size(), 0};
    for (bool goes_on = true; goes_on;) {
        ZSTD_outBuffer out{piece.data(), piece.size(), 0};
        const std::size_t before = in.pos;
        // In small steps, as a call that fails does not say what it has written.
        in.size = (std::min)(frame.size(), in.pos + 1024);
        const std::size_t left = ZSTD_decompressStream(context.get(), &out, &in);
        made.is_wrong = ZSTD_isError(left) != 0;
        made.is_whole = left == 0;
        made.bytes.append(piece, 0, out.pos);
        if (made.bytes.size() > ks::limits().max_size)
            return ks::error{ks::errc::too_large, "it decompresses to more than 512 MiB"};
        goes_on = !made.is_wrong && !made.is_whole && (out.pos != 0 || in.pos != before);
    }
    return made;
}
#else
ks::result<inflated> inflate(std::string_view /*frame*/) {
    return ks::error{ks::errc::missing_codec, "this savetool has no codec " + in_quotes(compression)};
}
#endif

/// Zeros may decompress without an error, to wrong bytes. So the frame is cut where the first of them are.
ks::result<std::string> keep_of_frame(std::string_view frame, const ranges& lost, wreck& file, const request& asked) {
    const auto body = inflate(lost.empty() ? frame : frame.substr(0, lost.front().begin));
    if (!body) return body.error();
    if (body->bytes.empty()) {
        return ks::error{ks::errc::damaged,
                         "it is compressed in blocks of up to 128 KiB, and the damage is in the first of them"};
    }
    auto json = keep_of(body->bytes, {}, !body->is_whole, file, asked);
    if (body->is_wrong) json.warn({ks::errc::damaged, "the compressed data is not valid"});
    return json;
}

ks::result<std::string> decrypted(const wreck& file, const request& asked) {
    const std::vector<ks::codec> codecs = codecs_at_hand(asked.key);
    const auto cipher = std::ranges::find(codecs, std::string(encryption), &ks::codec::name);
    const std::string_view vouched = file.line.substr(0, file.line.rfind(R"(,"size":)"));
    if (cipher != codecs.end()) {
        if (auto body = cipher->decode(file.body, vouched, ks::limits().max_size)) return body;
    }
    return ks::error{ks::errc::damaged,
                     std::string("it is encrypted, and decrypts as a whole or not at all") +
                         (cipher == codecs.end() ? "; with its key, savetool can mend only the size and the checksum"
                                                 : "; either the damage is in its data, or this is not its key")};
}

}  // namespace

ks::result<std::string> salvage(wreck& file, const request& asked) {
    std::vector<std::string>& codecs = file.header.codecs;
    if (codecs.empty() && file.body.starts_with(zstd_magic)) codecs.emplace_back(compression);
    const bool is_compressed = !codecs.empty() && codecs.front() == compression;
    const bool is_encrypted = !codecs.empty() && codecs.back() == encryption;
    if (codecs.size() != (is_compressed ? 1U : 0U) + (is_encrypted ? 1U : 0U)) {
        return ks::error{ks::errc::missing_codec,
                         "only zstd, and then the cipher, can be undone in a damaged save; it has " +
                             in_quotes(codecs[is_compressed ? 1 : 0])};
    }
    const auto keep = [&](std::string_view body, const ranges& lost, bool cut_short) {
        return is_compressed ? keep_of_frame(body, lost, file, asked) : keep_of(body, lost, cut_short, file, asked);
    };
    if (is_encrypted) {
        const auto body = decrypted(file, asked);
        return body ? keep(*body, {}, false) : body;
    }
    if (!is_compressed && !ks::is_binary(file.body)) {
        auto json = keep(file.body, {}, file.is_cut_short());
        if (json || json.error().code != ks::errc::damaged || !file.body.starts_with('\0')) return json;
        return ks::error{
            ks::errc::damaged,
            "the start of its data is lost, and neither binary nor compressed data can be read without it"};
    }

    const bool reads_whole = !is_compressed && ks::binary_to_json(file.body);
    for (const ranges& lost : suspects(file, asked, !is_compressed && !reads_whole)) {
        auto json = keep(file.body, lost, file.size != file.body.size());
        const bool is_wrong = std::ranges::count(json.warnings(), ks::errc::damaged, &ks::warning::code) != 0;
        if (is_wrong && !asked.block) continue;
        json.warn(assumption(file, lost));
        if (reads_whole && !lost.empty()) {
            json.warn(
                {ks::errc::edited,
                 "--block 0 keeps each value in its place, as a grid needs, and those that were lost are then 0"});
        }
        return json;
    }
    return ks::error{ks::errc::damaged,
                     "nothing shows where the damage is, so any value may be wrong; --block 4 takes shorter runs of "
                     "zeros for it, and --block 0 keeps all that can be read"};
}

}  // namespace savetool
