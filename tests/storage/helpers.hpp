// What the storage and save suites share.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/save/storage/memory.hpp>
#include <keepsake/save/text_store.hpp>

namespace saves {

namespace ks = keepsake;
using ks::errc;
using ks::slot_state;
using names = std::vector<std::string>;

/// A folder that does not exist yet, and is gone again afterwards.
struct scratch_folder {
    scratch_folder() = default;
    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    ~scratch_folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    std::filesystem::path path = std::filesystem::absolute("saves-" + std::to_string(std::random_device()()));
};

inline std::string get(ks::storage& files, std::string_view name) {
    const auto file = files.read(name, 0, std::string::npos);
    return file ? file->bytes : "(missing)";
}

inline void put(ks::storage& files, std::string_view name, std::string_view bytes) {
    REQUIRE(files.exclusively([&] { return files.write(name, {&bytes, 1}); }));
}

inline names files_in(ks::storage& files) {
    names found = *files.list();
    std::sort(found.begin(), found.end());
    return found;
}

/// The folder that the next run finds if this one ends now, with no destructor run.
inline std::shared_ptr<ks::memory_storage> after_crash(ks::storage& files) {
    auto left = std::make_shared<ks::memory_storage>();
    for (const std::string& name : files_in(files)) put(*left, name, get(files, name));
    return left;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    REQUIRE(text.find(from) != std::string::npos);
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

inline void edit(ks::storage& files, std::string_view name, std::string_view from, std::string_view to) {
    put(files, name, replaced(get(files, name), from, to));
}

inline void cut(ks::storage& files, std::string_view name, std::size_t bytes = 3) {
    const std::string whole = get(files, name);
    put(files, name, std::string_view(whole).substr(0, whole.size() - bytes));
}

inline std::string gold(int amount) { return R"({"gold":)" + std::to_string(amount) + "}"; }

inline std::string text_in(const ks::text_store& store, const ks::slot_id& slot, const ks::load_options& how = {}) {
    const auto loaded = store.load_text(slot, {}, how);
    return loaded ? loaded->body : loaded.error().message();
}

template <class Result> bool fails(const Result& outcome, errc code) {
    return !outcome && outcome.error().code == code;
}

template <class Result> bool warns(const Result& outcome, errc code) {
    const auto& notes = outcome.warnings();
    return std::any_of(notes.begin(), notes.end(), [&](const ks::warning& note) { return note.code == code; });
}

template <class Result> bool says(const Result& outcome, std::string_view words) {
    return !outcome && outcome.error().message().find(words) != std::string::npos;
}

/// How many files end with `text`.
inline std::ptrdiff_t holders(ks::storage& files, std::string_view text) {
    return std::ranges::count_if(files_in(files),
                                 [&](const std::string& name) { return get(files, name).ends_with(text); });
}

/// A toy cipher. If it `checks`, it knows another key from its own, and otherwise makes noise of it.
inline ks::codec cipher(char key, bool checks = true) {
    const auto masked = [key](std::string_view bytes) {
        std::string out(bytes);
        for (char& c : out) c = static_cast<char>(c ^ key);
        return out;
    };
    return {.name = "cipher",
            .encode = [=](std::string_view bytes, std::string_view) { return key + masked(bytes); },
            .decode = [=](std::string_view bytes, std::string_view, std::size_t) -> ks::result<std::string> {
                if (checks && !bytes.starts_with(key)) return ks::error{.code = errc::wrong_key};
                return masked(bytes.substr(1));
            }};
}

/// How a step of a storage goes.
enum class fault {
    none,
    refused,          ///< Fails, and does nothing.
    fails_late,       ///< Takes effect, and fails all the same, as at close.
    torn,             ///< A write stores half, and fails.
    zeroed,           ///< A write stores zeros, and fails, as at sync.
    silently_zeroed,  ///< A write stores zeros, and succeeds, as on a drive that lies about its cache.
};

/// Files in memory, each step on which goes as `decide` says.
class faulty_storage : public ks::storage {
public:
    static constexpr int os_code = 28;

    std::function<fault(std::string_view step)> decide = [](std::string_view) { return fault::none; };
    /// Whether another program has a file open, so that it cannot be read.
    std::function<bool(std::string_view name)> is_held;
    std::shared_ptr<ks::memory_storage> disk = std::make_shared<ks::memory_storage>();
    /// What a power cut would leave if every change since the last `sync` were lost.
    std::shared_ptr<ks::memory_storage> synced = std::make_shared<ks::memory_storage>();
    std::size_t bytes_read = 0;

    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        if (fails_as(decide("read")) || (is_held && is_held(name))) return failure();
        auto part = disk->read(name, offset, size);
        if (part) bytes_read += part->bytes.size();
        return part;
    }

    ks::result<void> write(std::string_view name, std::span<const std::string_view> parts) override {
        const fault how = decide("write");
        std::string bytes;
        for (const std::string_view part : parts) bytes += part;
        if (how == fault::torn) bytes.resize(bytes.size() / 2);
        if (how == fault::zeroed || how == fault::silently_zeroed) bytes.assign(bytes.size(), '\0');
        const std::string_view stored = bytes;
        return step(how, how != fault::refused, [&] { return disk->write(name, {&stored, 1}); });
    }

    ks::result<void> rename(std::string_view from, std::string_view to) override {
        return step(decide("rename"), false, [&] { return disk->rename(from, to); });
    }

    ks::result<void> remove(std::string_view name) override {
        return step(decide("remove"), false, [&] { return disk->remove(name); });
    }

    ks::result<names> list() override { return fails_as(decide("list")) ? failure() : disk->list(); }

    ks::result<void> sync() override {
        return step(decide("sync"), false, [&] {
            synced = std::make_shared<ks::memory_storage>();
            ks::result<void> copied;
            for (const std::string& name : files_in(*disk)) {
                const std::string bytes = get(*disk, name);
                const std::string_view view = bytes;
                copied = synced->write(name, {&view, 1});
            }
            return copied;
        });
    }

private:
    static bool fails_as(fault how) { return how != fault::none && how != fault::silently_zeroed; }
    static ks::error failure() { return {.code = errc::io, .detail = "the storage failed", .os_code = os_code}; }

    static ks::result<void> step(fault how, bool in_part, const std::function<ks::result<void>()>& effect) {
        if (!fails_as(how)) return effect();
        if (in_part || how == fault::fails_late) static_cast<void>(effect());
        return failure();
    }
};

}  // namespace saves
