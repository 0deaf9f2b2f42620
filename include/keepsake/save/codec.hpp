#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>

namespace keepsake {

/// A reversible change to a save's body, such as compression. Both functions may be called from any thread.
/// `header` is the part of the file's header that does not depend on the body, for a cipher to authenticate.
struct codec {
    /// What the header calls it.
    std::string name{};
    std::function<result<std::string>(std::string_view bytes, std::string_view header)> encode{};
    /// Fails with `errc::too_large`, before it allocates that much, rather than return more than `max_size` bytes.
    /// 64 bytes of spare capacity in what it returns save a load a copy.
    std::function<result<std::string>(std::string_view bytes, std::string_view header, std::size_t max_size)> decode{};
    /// Whether it proves who wrote a file. If so, a file without it counts as edited.
    bool authenticates = false;
    /// Whether two threads may be in its functions at once. If so, a load does not wait for background saves to other
    /// slots.
    bool concurrent = false;
};

}  // namespace keepsake
