#include "identifiers.hpp"

#include <algorithm>

namespace savetool {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

bool is_reserved(std::string_view name) {
    constexpr std::string_view keywords =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
        "compl concept const consteval constexpr constinit const_cast continue contract_assert co_await co_return "
        "co_yield decltype default delete do double dynamic_cast else enum explicit export extern false float for "
        "friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
        "protected public register reinterpret_cast requires return short signed sizeof static static_assert "
        "static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union "
        "unsigned using virtual void volatile wchar_t while xor xor_eq ";
    // Macros of compilers, C libraries and windows.h that are not in capitals.
    constexpr std::string_view macros =
        " cdecl errno far hyper i386 interface linux math_errhandling near pascal sched_priority small st_atime "
        "st_ctime st_mtime stderr stdin stdout unix ";
    const std::string word = std::string(" ").append(name).append(" ");
    return keywords.find(word) != std::string_view::npos || macros.find(word) != std::string_view::npos;
}

/// Families of macros, which an underscore at the end might not avoid.
bool has_macro_prefix(std::string_view name) {
    for (const std::string_view prefix : {"sa_", "si_", "sigev_", "simdjson_", "fastfloat_"}) {
        if (name.starts_with(prefix)) return true;
    }
    return false;
}

}  // namespace

char ascii_lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

std::string member_name(std::string_view key) {
    std::string name;
    for (const char c : key) {
        if (is_lower(c) || is_upper(c) || is_digit(c)) {
            name += c;
        } else if (!name.empty() && !name.ends_with('_')) {
            name += '_';
        }
    }
    if (name.ends_with('_')) name.pop_back();
    if (name.empty()) return "field";
    // Any name that starts in capitals may be a macro.
    if (name.size() > 1 && is_upper(name[0]) && !is_lower(name[1]))
        std::ranges::transform(name, name.begin(), ascii_lower);
    if (is_digit(name[0]) || has_macro_prefix(name)) return "field_" + name;
    return is_reserved(name) ? name + "_" : name;
}

std::string type_name(std::string_view key) {
    std::string name;
    bool starts_word = true;
    for (const char c : member_name(key)) {
        if (c != '_') {
            const bool after_capital = !name.empty() && !is_lower(name.back());
            name += after_capital ? ascii_lower(c) : starts_word && is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
        }
        starts_word = c == '_';
    }
    return name;
}

bool is_usable_name(std::string_view name) {
    const auto allowed = [](char c) { return is_lower(c) || is_upper(c) || is_digit(c) || c == '_'; };
    return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, allowed) && !is_reserved(name);
}

std::string claim(const std::string& name, std::set<std::string>& taken) {
    const std::string stem = name.ends_with('_') ? name : name + "_";
    std::string free = name;
    for (int n = 2; !taken.insert(free).second; ++n) free = stem + std::to_string(n);
    return free;
}

}  // namespace savetool
