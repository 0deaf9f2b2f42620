#pragma once

// Finds what is left of the header, and where the body starts, in a file that does not open.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "containers.hpp"

namespace savetool {

inline constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";

struct wreck {
    /// Unset if too much of the start is lost to tell.
    std::optional<container> kind{};
    std::string_view line{};
    std::string_view body{};
    /// Of the body in the file.
    std::size_t offset = 0;

    ks::save_header header{};
    bool header_is_whole = false;
    /// The keys of `header` that were found, and the size that it gives for the body.
    std::vector<std::string> keys{};
    std::optional<std::size_t> size{};
    /// The file had a version or may have had one, and its header does not give it.
    bool version_is_lost = false;

    [[nodiscard]] bool is_cut_short() const { return size && body.size() < *size; }
};

/// Its views are of `bytes`.
wreck survey(std::string_view bytes);

/// The file as it was saved, if its checksum shows that one digit of its header is all that has changed.
std::optional<std::string> with_digit_put_back(std::string_view bytes);

}  // namespace savetool
