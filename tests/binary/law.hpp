// The law of the binary format: whatever is written and whatever reads it, it does what JSON does.
#pragma once

#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/save/store.hpp>

namespace law {

namespace ks = keepsake;

/// All that a call said, less the lines and columns that bytes do not have.
inline std::string told(ks::result<void> status) {
    std::string all;
    status.annotate([&](ks::diagnostic& note) {
        note.line = note.column = 0;
        all += std::to_string(static_cast<int>(note.code)) + " " + note.message() + "\n";
    });
    return (status ? "ok\n" : "failed\n") + all;
}

struct saved {
    std::string text, bytes;
    /// What the write said.
    std::string report;
};

template <class T> saved save(const T& value, const ks::write_options& options = {}) {
    saved out;
    out.report = told(ks::to_json_into(out.text, value, options));
    CHECK(told(ks::to_binary_into(out.bytes, value, options)) == out.report);
    CHECK(out.bytes.empty() == out.text.empty());
    if (out.bytes.empty()) return out;
    CHECK(*ks::binary_to_json(out.bytes) == out.text);
    // What a store writes in a source file that has no generated code.
    std::string encoded;
    CHECK(told(ks::detail::body_codec<T, void>::writers().write(ks::body_format::binary, encoded, &value, options)) ==
          out.report);
    CHECK((encoded == out.bytes));
    return out;
}

template <class T> std::string outcome(const ks::result<T>& read) {
    return told(read.status()) + (read ? *ks::to_json(*read) : "");
}

/// What both formats gave.
template <class T> std::string load(const saved& from, const ks::read_options& options = {}) {
    const std::string expected = outcome(ks::from_json<T>(from.text, options));
    CHECK(outcome(ks::from_binary<T>(from.bytes, options)) == expected);
    return expected;
}

template <class T> void load_every_way(const saved& from) {
    INFO(from.text);
    load<T>(from);
    load<T>(from, {.salvage = true});
    load<T>(from, {.lenient = true, .unknown_keys = ks::key_policy::ignore});
    load<T>(from, {.unknown_keys = ks::key_policy::reject});
    load<T>(from, {.salvage = true, .limits = {.max_warnings = 2}});
}

inline std::string fixture(const std::string& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(KEEPSAKE_FIXTURE_DIR "/" + name, std::ios::binary).rdbuf();
    return bytes.str();
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace law
