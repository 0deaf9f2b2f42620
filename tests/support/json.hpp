#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <keepsake/detail/json/predict/surprises.hpp>
#include <keepsake/json.hpp>

namespace support {

/// The result of the reader alone, with no predicted pass in front of it.
template <class T>
keepsake::result<T> read_unpredicted(std::string_view text, const keepsake::read_options& options = {}) {
    keepsake::detail::root_reader root = keepsake::detail::root_reader_of<T>;
    root.predict = nullptr;
    return {std::in_place,
            [&](std::optional<T>& out) { return keepsake::detail::read_document(root, &out, text, options); }};
}

/// The result of the predicted pass alone, or nothing if it gives up.
template <class T>
std::optional<keepsake::result<T>> read_predicted(std::string_view text, const keepsake::read_options& options = {}) {
    std::optional<T> out(std::in_place);
    keepsake::detail::surprises policy(text, options);
    if (!keepsake::detail::predict_document(policy, keepsake::detail::root_reader_of<T>.predict, &*out)) return {};
    return keepsake::result<T>(keepsake::detail::report_in_text(policy.notes, text, text), std::move(out));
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
