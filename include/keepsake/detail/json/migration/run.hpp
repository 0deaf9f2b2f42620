#pragma once

// The plain code that takes text through migrations.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/migration/callback.hpp>
#include <keepsake/detail/json/migration/holes.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake::detail {

struct value_edit;

struct erased_step {
    step_function run = nullptr;
    /// The same as a change to a `value`, or null if it is none.
    const value_edit* edit = nullptr;

    /// Rewrites `json` as the next version.
    result<void> operator()(std::string& json, const read_options& options, json_style style) const {
        return run(json, options, style);
    }
    explicit operator bool() const { return run != nullptr; }
};

/// A body is JSON as far as a lenient read goes, but nearly always strict, which reads faster.
result<void> read_body(text_reader read, std::string_view json, const read_options& options);

template <class T> result<T> read_body(std::string_view json, const read_options& options) {
    return {std::in_place, [&](std::optional<T>& place) { return read_body(reader_of(place), json, options); }};
}

/// Reads `json` with `read`, and then has `write` replace it.
result<void> rewrite(std::string& json, text_reader read, text_writer write, const read_options& options,
                     json_style style);

/// `second`, with the warnings of both.
result<void> followed_by(const result<void>& first, const result<void>& second);

/// Takes every member with this key, in any letter case, out of an object. Returns the last one's value, or "".
std::string take_member(std::string& object, std::string_view key);

/// Makes it the first member. The key must need no escape.
void put_member(std::string& object, std::string_view key, std::string_view value);

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<void> read_body(text_reader read, std::string_view json, const read_options& options) {
    result<void> strict = read(json, options);
    if (options.lenient || strict || strict.error().code != errc::syntax) return strict;
    read_options lenient = options;
    lenient.lenient = true;
    return read(json, lenient);
}

/// With the string's spare capacity as the reader's padding.
inline result<void> read_padded(text_reader read, const std::string& json, read_options options) {
    options.buffer = {json.data(), json.capacity()};
    return read_body(read, json, options);
}

KEEPSAKE_ONCE result<void> followed_by(const result<void>& first, const result<void>& second) {
    if (!second) return second.error();
    result<void> both = first;
    both.warn(second.warnings());
    return both;
}

KEEPSAKE_ONCE result<void> rewrite(std::string& json, text_reader read, text_writer write, const read_options& options,
                                   json_style style) {
    result<void> old = read_padded(read, json, options);
    if (!old) return old;
    const between_versions step;
    write_options how{
        .dialect = style.dialect, .enums = style.enums, .context = options.context, .limits = options.limits};
    how.context.add(step);
    return followed_by(old, write(json, how));
}

/// Says which step `outcome` is of. Places in migrated text are not places in the file, so only the path is kept.
inline result<void> of_step(result<void> outcome, std::string_view when, int from) {
    outcome.annotate([&](diagnostic& note) {
        note.line = note.column = 0;
        note.detail = concat({when, " the migration from version ", std::to_string(from), " to ",
                              std::to_string(from + 1), note.detail.empty() ? "" : ": ", note.detail});
    });
    if (outcome) return outcome;
    error why = outcome.error();
    if (why.code != errc::out_of_memory) why.code = errc::migration_failed;
    return why;
}

KEEPSAKE_ONCE std::string take_member(std::string& object, std::string_view key) {
    std::string value;
    std::string rest;
    for (json_items items(object); items.next();) {
        if (equal_ignoring_case(items.key, key)) {
            value = items.value;
        } else {
            rest.append(rest.empty() ? "" : ",").append(items.whole.data(), items.value.data() + items.value.size());
        }
    }
    if (!value.empty()) object = concat({"{", rest, "}"});
    return value;
}

KEEPSAKE_ONCE void put_member(std::string& object, std::string_view key, std::string_view value) {
    json_cursor cursor(object);
    if (cursor.skip_comments().peek() != '{') return;
    cursor.next();
    const std::size_t inside = object.size() - cursor.rest().size();
    object.insert(inside, concat({"\"", key, "\":", value, cursor.skip_comments().peek() == '}' ? "" : ","}));
}
#endif

}  // namespace keepsake::detail
