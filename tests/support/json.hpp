#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <keepsake/json.hpp>

namespace support {

/// The result of the reader alone, with no predicted pass in front of it.
template <class T>
keepsake::result<T> read_unpredicted(std::string_view text, const keepsake::read_options& options = {}) {
    keepsake::detail::root_reader root = keepsake::detail::root_reader_of<T>;
    root.predict = nullptr;
    return {std::in_place,
            [&](std::optional<T>& out) { return keepsake::detail::read_fully(root, &out, text, options, {}); }};
}

/// The result of the predicted pass alone, or nothing if it gives up.
template <class T>
std::optional<keepsake::result<T>> read_predicted(std::string_view text, const keepsake::read_options& options = {}) {
    // A read discards the object when it turns to the reader, and at no other time.
    static bool gave_up = false;
    gave_up = false;
    keepsake::detail::root_reader root = keepsake::detail::root_reader_of<T>;
    root.discard = [](void* holder) {
        gave_up = true;
        keepsake::detail::root_reader_of<T>.discard(holder);
    };
    keepsake::result<T> read(std::in_place, [&](std::optional<T>& out) {
        return keepsake::detail::read_fully(root, &out, text, options, {});
    });
    return gave_up ? std::nullopt : std::optional(std::move(read));
}

/// The code and the path of each diagnostic, as one string that a test can compare: `"24 /hp"`.
inline std::string place(keepsake::errc code, std::string_view path) {
    return std::to_string(static_cast<int>(code)) + " " + std::string(path) + ";";
}

template <class T> std::string failure_of(const keepsake::result<T>& outcome) {
    return outcome ? "no error" : place(outcome.error().code, outcome.error().path);
}

template <class T> std::string warnings_of(const keepsake::result<T>& outcome) {
    std::string all;
    for (const keepsake::warning& note : outcome.warnings()) all += place(note.code, note.path);
    return all;
}

template <class T> std::string messages_of(const keepsake::result<T>& outcome) {
    std::string all;
    for (const keepsake::warning& note : outcome.warnings()) all += note.message() + '\n';
    return all;
}

inline bool mentions(const keepsake::diagnostic& what, std::string_view words) {
    return what.message().find(words) != std::string::npos;
}

}  // namespace support
