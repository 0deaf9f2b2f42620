#pragma once

#include <map>
#include <string>

#include <keepsake/save/storage.hpp>

namespace keepsake {

/// Files that last as long as this object: for tests, and for a platform that stores one blob. Thread-safe.
class memory_storage : public storage {
public:
    result<file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override;
    result<void> write(std::string_view name, std::span<const std::string_view> parts) override;
    result<void> rename(std::string_view from, std::string_view to) override;
    result<void> remove(std::string_view name) override;
    result<std::vector<std::string>> list() override;

private:
    detail::mutex mutex_;
    std::map<std::string, file_part, std::less<>> files_;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/storage/memory-inl.hpp>
#endif
