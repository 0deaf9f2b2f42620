#include "steam_api.hpp"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

steam_cloud& the_steam_cloud() {
    static steam_cloud cloud;
    return cloud;
}

namespace {

constexpr std::size_t most_per_write = std::size_t{100} << 20U;

std::string lowered(std::string name) {
    for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return name;
}

/// Empty if there is no such file.
const std::string& bytes_of(const steam_cloud& cloud, const char* name) {
    static const std::string none;
    const auto file = cloud.files.find(lowered(name));
    return file != cloud.files.end() ? file->second : none;
}

std::size_t room_in(const steam_cloud& cloud) {
    std::size_t used = 0;
    for (const auto& file : cloud.files) used += file.second.size();
    return used < cloud.quota ? cloud.quota - used : 0;
}

}  // namespace

#define REMOTE_STORAGE(call) SteamAPI_ISteamRemoteStorage_##call

extern "C" {

steam_cloud* SteamAPI_SteamRemoteStorage_v016() { return &the_steam_cloud(); }
bool REMOTE_STORAGE(IsCloudEnabledForAccount)(steam_cloud* cloud) { return cloud->enabled; }
bool REMOTE_STORAGE(IsCloudEnabledForApp)(steam_cloud* /*cloud*/) { return true; }

bool REMOTE_STORAGE(BeginFileWriteBatch)(steam_cloud* cloud) {
    ++cloud->batches;
    return !std::exchange(cloud->in_batch, true);
}
bool REMOTE_STORAGE(EndFileWriteBatch)(steam_cloud* cloud) { return std::exchange(cloud->in_batch, false); }

bool REMOTE_STORAGE(GetQuota)(steam_cloud* cloud, std::uint64_t* total, std::uint64_t* left) {
    *total = cloud->quota;
    *left = room_in(*cloud);
    return true;
}

std::int32_t REMOTE_STORAGE(GetFileCount)(steam_cloud* cloud) { return static_cast<std::int32_t>(cloud->files.size()); }
const char* REMOTE_STORAGE(GetFileNameAndSize)(steam_cloud* cloud, int index, std::int32_t* /*size*/) {
    return std::next(cloud->files.begin(), index)->first.c_str();
}

bool REMOTE_STORAGE(FileExists)(steam_cloud* cloud, const char* name) {
    return cloud->files.contains(lowered(name)) && lowered(name) != cloud->out_of_reach;
}
std::int64_t REMOTE_STORAGE(GetFileTimestamp)(steam_cloud* /*cloud*/, const char* /*name*/) { return 0; }
std::int32_t REMOTE_STORAGE(GetFileSize)(steam_cloud* cloud, const char* name) {
    return static_cast<std::int32_t>(bytes_of(*cloud, name).size());
}

std::int32_t REMOTE_STORAGE(FileRead)(steam_cloud* cloud, const char* name, char* out, std::int32_t size) {
    return static_cast<std::int32_t>(bytes_of(*cloud, name).copy(out, static_cast<std::size_t>(size)));
}

// Steam returns a `bool`, which SDL reads as 32 bits. What the other bits hold is up to the compiler.
std::int32_t REMOTE_STORAGE(FileWrite)(steam_cloud* cloud, const char* name, const char* bytes, std::int32_t size) {
    if (!cloud->in_batch) ++cloud->changes_outside_batch;
    const auto count = static_cast<std::size_t>(size);
    if (bytes == nullptr || count > most_per_write || count > room_in(*cloud) + bytes_of(*cloud, name).size())
        return cloud->refusal;
    if (!cloud->files.contains(lowered(name)) && cloud->files.size() >= cloud->most_files) return cloud->refusal;
    cloud->files[lowered(name)].assign(bytes, count);
    return 1;
}

bool REMOTE_STORAGE(FileDelete)(steam_cloud* cloud, const char* name) {
    if (!cloud->in_batch) ++cloud->changes_outside_batch;
    return cloud->files.erase(lowered(name)) != 0;
}
}
