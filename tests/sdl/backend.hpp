#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/save/storage/sdl.hpp>

#include "storage/helpers.hpp"

namespace saves {

/// The least that an SDL backend may have: no rename and no copy, and writes in place. Each step goes as `decide` says.
struct sdl_backend {
    std::map<std::string, std::string> files;
    std::function<fault(std::string_view step)> decide = [](std::string_view) { return fault::none; };
    /// A write past it is cut short, and succeeds, as in SDL's generic backend.
    std::size_t quota = std::string::npos;
    bool is_ready = true;
    int open_now = 0;
    int opens = 0;
    std::size_t bytes_read = 0;

    std::shared_ptr<ks::sdl_storage> storage(const ks::sdl_storage_options& options = {}) {
        return std::make_shared<ks::sdl_storage>([this] { return open(); }, options);
    }

    ks::text_store store(const ks::sdl_storage_options& options = {}) {
        return ks::text_store(storage(options), {.retry_time = {}});
    }

    [[nodiscard]] names file_names() const {
        names all;
        for (const auto& file : files) all.push_back(file.first);
        return all;
    }

    [[nodiscard]] std::size_t used() const {
        std::size_t sum = 0;
        for (const auto& file : files) sum += file.second.size();
        return sum;
    }

private:
    static sdl_backend& of(void* self) { return *static_cast<sdl_backend*>(self); }

    bool allows(std::string_view step) { return decide(step) == fault::none || SDL_SetError("the device failed"); }

    bool write(const std::string& name, std::string bytes) {
        const fault how = decide("write");
        if (how == fault::refused) return SDL_SetError("the device failed");
        if (how == fault::torn) bytes.resize(bytes.size() / 2);
        if (how == fault::zeroed || how == fault::silently_zeroed) bytes.assign(bytes.size(), '\0');
        files.erase(name);
        const std::size_t room = quota - used();
        files[name] = bytes.substr(0, room);
        return how == fault::none || how == fault::silently_zeroed || SDL_SetError("the device failed");
    }

    SDL_Storage* open() {
        if (!allows("open")) return nullptr;
        ++opens;
        ++open_now;
        SDL_StorageInterface calls;
        SDL_INIT_INTERFACE(&calls);
        calls.close = [](void* self) {
            --of(self).open_now;
            return of(self).allows("close");
        };
        calls.ready = [](void* self) { return of(self).is_ready; };
        calls.enumerate = [](void* self, const char*, SDL_EnumerateDirectoryCallback each, void* data) {
            if (!of(self).allows("list")) return false;
            for (const std::string& name : of(self).file_names()) each(data, "", name.c_str());
            return true;
        };
        calls.info = [](void* self, const char* name, SDL_PathInfo* info) {
            if (!of(self).allows("info") || !of(self).files.contains(name)) return SDL_SetError("Can't stat");
            *info = {.type = SDL_PATHTYPE_FILE, .size = of(self).files[name].size()};
            return true;
        };
        calls.read_file = [](void* self, const char* name, void* out, Uint64 size) {
            const std::string& bytes = of(self).files.at(name);
            if (!of(self).allows("read") || size != bytes.size()) return false;
            of(self).bytes_read += bytes.copy(static_cast<char*>(out), bytes.size());
            return true;
        };
        calls.write_file = [](void* self, const char* name, const void* bytes, Uint64 size) {
            return of(self).write(name, {static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
        };
        calls.remove = [](void* self, const char* name) {
            return of(self).allows("remove") && of(self).files.erase(name) != 0;
        };
        return SDL_OpenStorage(&calls, this);
    }
};

}  // namespace saves
