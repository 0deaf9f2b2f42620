#pragma once

// The system calls behind disk_storage. storage/posix.hpp has the same names.
#if defined(_WIN32)

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/save/time.hpp>

// The few functions needed are declared here, with the very types of <windows.h>, so that none of its macros leak
// and a user may still include it before or after.
struct _FILETIME;
struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;
struct _WIN32_FIND_DATAW;
union _LARGE_INTEGER;

namespace keepsake::detail::os {

using dword = unsigned long;

extern "C" {
__declspec(dllimport) int __stdcall CloseHandle(void*);
__declspec(dllimport) int __stdcall CreateDirectoryW(const wchar_t*, _SECURITY_ATTRIBUTES*);
__declspec(dllimport) void* __stdcall CreateFileW(const wchar_t*, dword, dword, _SECURITY_ATTRIBUTES*, dword, dword,
                                                  void*);
__declspec(dllimport) int __stdcall CreateHardLinkW(const wchar_t*, const wchar_t*, _SECURITY_ATTRIBUTES*);
__declspec(dllimport) int __stdcall DeleteFileW(const wchar_t*);
__declspec(dllimport) int __stdcall FindClose(void*);
__declspec(dllimport) void* __stdcall FindFirstFileW(const wchar_t*, _WIN32_FIND_DATAW*);
__declspec(dllimport) int __stdcall FindNextFileW(void*, _WIN32_FIND_DATAW*);
__declspec(dllimport) int __stdcall FlushFileBuffers(void*);
__declspec(dllimport) dword __stdcall GetEnvironmentVariableW(const wchar_t*, wchar_t*, dword);
__declspec(dllimport) dword __stdcall GetFileAttributesW(const wchar_t*);
__declspec(dllimport) int __stdcall GetFileSizeEx(void*, _LARGE_INTEGER*);
__declspec(dllimport) int __stdcall GetFileTime(void*, _FILETIME*, _FILETIME*, _FILETIME*);
__declspec(dllimport) dword __stdcall GetFullPathNameW(const wchar_t*, dword, wchar_t*, wchar_t**);
__declspec(dllimport) dword __stdcall GetLastError();
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t*, const wchar_t*, dword);
__declspec(dllimport) int __stdcall ReadFile(void*, void*, dword, dword*, _OVERLAPPED*);
__declspec(dllimport) dword __stdcall SetFilePointer(void*, long, long*, dword);
__declspec(dllimport) int __stdcall WriteFile(void*, const void*, dword, dword*, _OVERLAPPED*);
}

using path = std::filesystem::path;

inline constexpr int file_not_found = 2;
inline constexpr int path_not_found = 3;
inline constexpr int access_denied = 5;
inline constexpr int no_more_files = 18;
inline constexpr int sharing_violation = 32;

inline constexpr dword no_attributes = ~dword{0};
inline constexpr dword folder_attribute = 0x10;

inline std::error_code outcome(bool succeeded) {
    return {succeeded ? 0 : static_cast<int>(GetLastError()), std::system_category()};
}

inline bool is_missing(std::error_code failure) {
    return failure.value() == file_not_found || failure.value() == path_not_found;
}

inline bool is_other_device(std::error_code failure) { return failure.value() == 17; }

inline bool is_handle(void* returned) { return reinterpret_cast<std::intptr_t>(returned) != -1; }

/// Resolves every `.`, `..` and `/`, or returns `name` if it cannot. MinGW's `std::filesystem` would take a share for a
/// local folder.
inline path absolute(const path& name) {
    std::wstring full(GetFullPathNameW(name.c_str(), 0, nullptr, nullptr), L'\0');
    const dword size = GetFullPathNameW(name.c_str(), static_cast<dword>(full.size()), full.data(), nullptr);
    return size == 0 || size >= full.size() ? name : path(full.substr(0, size));
}

/// `name` in a form that is not held to 260 characters, or a folder to 248. Every call here takes its paths this way.
/// MinGW's `std::filesystem` cannot, so it is asked only about links, of which it knows none.
inline path extended(const path& name) {
    const std::wstring text = os::absolute(name).native();
    if (text.size() < 248 || text.starts_with(LR"(\\?\)") || text.starts_with(LR"(\\.\)")) return text;
    return text.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + text.substr(1) : LR"(\\?\)" + text;
}

class file {
public:
    file() = default;
    file(const file&) = delete;
    file& operator=(const file&) = delete;
    ~file() {
        if (handle_ != nullptr) CloseHandle(handle_);
    }

    std::error_code open(const path& name) {
        // A file that is being replaced or scanned is refused for a moment.
        return open_patiently(name, generic_read, share_all, open_existing, normal, sharing_violation);
    }
    /// A new file has the access rights of its folder, whatever the model has.
    std::error_code create(const path& name, const path& /*model*/ = {}) {
        return open_patiently(name, generic_write, share_all, create_new, normal, sharing_violation);
    }

    std::error_code status(std::uint64_t& size, save_time& modified) const {
        std::int64_t ticks = 0;
        if (GetFileSizeEx(handle_, reinterpret_cast<_LARGE_INTEGER*>(&size)) == 0 ||
            GetFileTime(handle_, nullptr, nullptr, reinterpret_cast<_FILETIME*>(&ticks)) == 0) {
            return outcome(false);
        }
        constexpr std::int64_t ticks_from_1601_to_1970 = 116'444'736'000'000'000;
        modified = save_time(std::chrono::microseconds((ticks - ticks_from_1601_to_1970) / 10));
        return {};
    }

    /// Sets `size` to the number of bytes that were read, as `write` does to those written.
    std::error_code read(std::uint64_t offset, char* bytes, std::size_t& size) const {
        auto high = static_cast<long>(offset >> 32U);
        if (SetFilePointer(handle_, static_cast<long>(offset), &high, 0) == ~dword{0} && GetLastError() != 0) {
            return outcome(false);
        }
        dword count = 0;
        const bool succeeded = ReadFile(handle_, bytes, static_cast<dword>(size), &count, nullptr) != 0;
        size = count;
        return outcome(succeeded);
    }
    std::error_code write(const char* bytes, std::size_t& size) const {
        dword count = 0;
        const bool succeeded = WriteFile(handle_, bytes, static_cast<dword>(size), &count, nullptr) != 0;
        size = count;
        return outcome(succeeded);
    }

    [[nodiscard]] std::error_code sync() const { return outcome(FlushFileBuffers(handle_) != 0); }

    std::error_code close() { return outcome(CloseHandle(std::exchange(handle_, nullptr)) != 0); }

    /// Holds `folder` until this object or its process ends. `device_or_resource_busy` if another one does.
    std::error_code try_lock(const path& folder) {
        // The lock is a file that is shared with nobody. While its last holder's deletion is under way, access is
        // denied.
        const std::error_code failure =
            open_patiently(folder / L"keepsake.lock", generic_write, 0, open_always, delete_on_close, access_denied);
        return failure.value() == sharing_violation ? std::make_error_code(std::errc::device_or_resource_busy)
                                                    : failure;
    }

private:
    static constexpr dword generic_read = 0x8000'0000;
    static constexpr dword generic_write = 0x4000'0000;
    static constexpr dword share_all = 7;
    static constexpr dword create_new = 1;
    static constexpr dword open_existing = 3;
    static constexpr dword open_always = 4;
    static constexpr dword normal = 0x80;
    static constexpr dword delete_on_close = 0x0400'0000;

    /// Tries again for a while if access is denied, or if the error is `passing`.
    std::error_code open_patiently(const path& name, dword access, dword share, dword creation, dword flags,
                                   int passing) {
        const path text = extended(name);
        std::error_code failure;
        keep_trying(std::chrono::milliseconds(100), [&] {
            void* const opened = CreateFileW(text.c_str(), access, share, nullptr, creation, flags, nullptr);
            failure = outcome(is_handle(opened));
            if (!failure) handle_ = opened;
            return failure.value() != access_denied && failure.value() != passing;
        });
        return failure;
    }

    void* handle_ = nullptr;
};

inline std::error_code rename(const path& from, const path& to) {
    constexpr dword replace_existing = 1;
    constexpr dword write_through = 8;
    const path source = extended(from);
    const path target = extended(to);
    return outcome(MoveFileExW(source.c_str(), target.c_str(), replace_existing | write_through) != 0);
}

inline std::error_code link(const path& from, const path& to) {
    const path source = extended(from);
    const path target = extended(to);
    return outcome(CreateHardLinkW(target.c_str(), source.c_str(), nullptr) != 0);
}

inline std::error_code remove(const path& name) {
    const path text = extended(name);
    const std::error_code failure = outcome(DeleteFileW(text.c_str()) != 0);
    return is_missing(failure) ? std::error_code() : failure;
}

inline bool exists(const path& name) { return GetFileAttributesW(extended(name).c_str()) != no_attributes; }

inline bool is_folder(const path& name) {
    const dword attributes = GetFileAttributesW(extended(name).c_str());
    return attributes != no_attributes && (attributes & folder_attribute) != 0;
}

inline std::error_code create_folder(const path& name) {
    const path text = extended(name);
    return outcome(CreateDirectoryW(text.c_str(), nullptr) != 0);
}

/// WIN32_FIND_DATAW.
struct folder_entry {
    dword attributes;
    dword times_and_sizes[10];
    wchar_t name[260];
    wchar_t short_name[14];
};

/// Adds the names of all but the folders.
inline std::error_code list(const path& folder, std::vector<std::string>& names) {
    folder_entry entry{};
    auto* const place = reinterpret_cast<_WIN32_FIND_DATAW*>(&entry);
    const path pattern = extended(folder / L"*");
    void* const search = FindFirstFileW(pattern.c_str(), place);
    // The root of a drive has no `.` to find.
    if (!is_handle(search)) return outcome(GetLastError() == file_not_found);
    const auto close = [](void* opened) { FindClose(opened); };
    const std::unique_ptr<void, decltype(close)> closing(search, close);
    do {
        if ((entry.attributes & folder_attribute) == 0) names.push_back(path_to_utf8(entry.name));
    } while (FindNextFileW(search, place) != 0);
    return outcome(GetLastError() == no_more_files);
}

/// Windows has no such call: a rename is written through instead.
inline std::error_code sync_folder(const path& /*unused*/) { return {}; }

inline path environment(const char* name) {
    std::wstring value(32768, L'\0');
    value.resize(GetEnvironmentVariableW(path_from_utf8(name).c_str(), value.data(), static_cast<dword>(value.size())));
    return value;
}

}  // namespace keepsake::detail::os

#endif
