#pragma once

#include <keepsake/save/storage.hpp>

namespace keepsake {

KEEPSAKE_ONCE result<void> storage::copy(std::string_view from, std::string_view to) {
    const auto file = read(from, 0, std::string::npos);
    if (!file) return file.error();
    const std::string_view bytes = file->bytes;
    return write(to, {&bytes, 1});
}

KEEPSAKE_ONCE result<void> storage::exclusively(const std::function<result<void>()>& work) {
    const detail::mutex_lock lock(turn_);
    return work();
}

}  // namespace keepsake
