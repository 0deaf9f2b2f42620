#pragma once

#include <algorithm>
#include <utility>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/save/storage/memory.hpp>

namespace keepsake {

namespace detail {

KEEPSAKE_COLD inline error no_such_file(std::string_view name) {
    return {.code = errc::not_found, .detail = "no such file", .file = std::string(name)};
}

}  // namespace detail

KEEPSAKE_ONCE result<file_part> memory_storage::read(std::string_view name, std::uint64_t offset, std::size_t size) {
    const detail::mutex_lock lock(mutex_);
    const auto at = files_.find(name);
    if (at == files_.end()) return detail::no_such_file(name);
    const file_part& file = at->second;
    const auto start = static_cast<std::size_t>((std::min)(offset, file.file_size));
    return file_part{file.bytes.substr(start, size), file.file_size, file.modified};
}

KEEPSAKE_ONCE result<void> memory_storage::write(std::string_view name, std::span<const std::string_view> parts) {
    file_part file{.modified = detail::time_now()};
    for (const std::string_view part : parts) file.bytes += part;
    file.file_size = file.bytes.size();
    const detail::mutex_lock lock(mutex_);
    files_.insert_or_assign(std::string(name), std::move(file));
    return {};
}

KEEPSAKE_ONCE result<void> memory_storage::rename(std::string_view from, std::string_view to) {
    const detail::mutex_lock lock(mutex_);
    const auto source = files_.find(from);
    if (source == files_.end()) return detail::no_such_file(from);
    if (from == to) return {};
    // The place is made first, as only that can throw.
    file_part& target = files_[std::string(to)];
    target = std::move(source->second);
    files_.erase(source);
    return {};
}

KEEPSAKE_ONCE result<void> memory_storage::remove(std::string_view name) {
    const detail::mutex_lock lock(mutex_);
    if (const auto at = files_.find(name); at != files_.end()) files_.erase(at);
    return {};
}

KEEPSAKE_ONCE result<std::vector<std::string>> memory_storage::list() {
    const detail::mutex_lock lock(mutex_);
    std::vector<std::string> names;
    names.reserve(files_.size());
    for (const auto& file : files_) names.push_back(file.first);
    return names;
}

}  // namespace keepsake
