#pragma once

// Opt-in: link keepsake::zstd.

#include <zstd.h>
#include <zstd_errors.h>

#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>
#include <keepsake/save/codec.hpp>

namespace keepsake {
namespace detail {

inline result<std::string> zstd_compress(std::string_view bytes, int level) {
    std::string out(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size = ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), level);
    if (ZSTD_isError(size) != 0) {
        return error{.code = errc::out_of_memory, .detail = concat({"cannot compress: ", ZSTD_getErrorName(size)})};
    }
    out.resize(size);
    return out;
}

inline result<std::string> zstd_decompress(std::string_view bytes, std::string_view /*header*/, std::size_t max_size) {
    const auto damaged = [](std::string_view why) {
        return error{.code = errc::damaged, .detail = concat({"cannot decompress: ", why})};
    };
    const unsigned long long stated = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
    if (stated == ZSTD_CONTENTSIZE_ERROR || stated == ZSTD_CONTENTSIZE_UNKNOWN) {
        return damaged("the body is not a zstd frame that states its size");
    }
    if (stated > max_size) {
        return error{.code = errc::too_large,
                     .detail = concat({"the body would decompress to ", std::to_string(stated),
                                       " bytes, which is more than limits.max_size"})};
    }
    // A block takes at least four bytes, so a small file cannot earn a large allocation by lying.
    if (stated / ZSTD_BLOCKSIZE_MAX > bytes.size() / 4) return damaged("the frame is shorter than it states");

    std::string out(static_cast<std::size_t>(stated), '\0');
    const std::size_t size = ZSTD_decompress(out.data(), out.size(), bytes.data(), bytes.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) return result<std::string>(no_memory_t{});
    if (ZSTD_isError(size) != 0) return damaged(ZSTD_getErrorName(size));
    return out;
}

}  // namespace detail

/// Compression with Zstandard. `level` runs from 1, the fastest, to 19, and matters only when saving.
inline codec zstd_codec(int level = 3) {
    return {.name = "zstd",
            .encode = [level](std::string_view bytes,
                              std::string_view /*header*/) { return detail::zstd_compress(bytes, level); },
            .decode = detail::zstd_decompress,
            .concurrent = true};
}

}  // namespace keepsake
