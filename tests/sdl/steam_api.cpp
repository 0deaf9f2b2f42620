#include "steam_api.hpp"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

steam_cloud& the_steam_cloud() {
    static steam_cloud cloud;
    return cloud;
}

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

bool REMOTE_STORAGE(GetQuota)(steam_cloud* /*cloud*/, std::uint64_t* total, std::uint64_t* left) {
    *total = *left = 1'000'000;
    return true;
}

std::int32_t REMOTE_STORAGE(GetFileCount)(steam_cloud* cloud) { return static_cast<std::int32_t>(cloud->files.size()); }
const char* REMOTE_STORAGE(GetFileNameAndSize)(steam_cloud* cloud, int index, std::int32_t* /*size*/) {
    return std::next(cloud->files.begin(), index)->first.c_str();
}

bool REMOTE_STORAGE(FileExists)(steam_cloud* cloud, const char* name) { return cloud->files.contains(name); }
std::int64_t REMOTE_STORAGE(GetFileTimestamp)(steam_cloud* /*cloud*/, const char* /*name*/) { return 0; }
std::int32_t REMOTE_STORAGE(GetFileSize)(steam_cloud* cloud, const char* name) {
    return static_cast<std::int32_t>(cloud->files[name].size());
}

std::int32_t REMOTE_STORAGE(FileRead)(steam_cloud* cloud, const char* name, char* out, std::int32_t size) {
    return static_cast<std::int32_t>(cloud->files[name].copy(out, static_cast<std::size_t>(size)));
}

bool REMOTE_STORAGE(FileWrite)(steam_cloud* cloud, const char* name, const char* bytes, std::int32_t size) {
    if (!cloud->in_batch) ++cloud->changes_outside_batch;
    cloud->files[name].assign(bytes, static_cast<std::size_t>(size));
    return true;
}

bool REMOTE_STORAGE(FileDelete)(steam_cloud* cloud, const char* name) {
    if (!cloud->in_batch) ++cloud->changes_outside_batch;
    return cloud->files.erase(name) != 0;
}
}
