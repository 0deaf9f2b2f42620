#pragma once

/// The four calls, declared. This header is light, and enough for a type whose `json_codec` another file compiles.
/// For all other types include <keepsake/json.hpp>.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/built_alike.hpp>
#include <keepsake/detail/reflect/version_checks.hpp>

namespace keepsake {

class value;

namespace detail {

class destination;
class object_graph;
class reader;
struct erased_step;
struct opened_source;
namespace bin {
class body;
class plans;
struct fast_readers;
}  // namespace bin

/// What a load reads, and what it must go through first. A program gets the code of another source than JSON text, or
/// of a root's migrations, only by naming it here.
struct input {
    template <std::convertible_to<std::string_view> Text> input(const Text& json) : bytes(json) {}

    std::string_view bytes;
    const value* tree = nullptr;
    /// Null for JSON text.
    result<void> (*open)(const input& from, const read_options& options, opened_source& opened) = nullptr;
    /// For binary data, where the source file has them.
    const bin::fast_readers* fast = nullptr;
    /// Set if the bytes are only the data, and these have their schema and what has been worked out from it.
    const bin::body* schema = nullptr;
    bin::plans* plans = nullptr;
    /// The fast path, for binary data that has the schema of the root's own type.
    bool (*read_exactly)(const input& from, void* out, object_graph* graph, const read_options& options) = nullptr;

    /// The version that the root was saved with, or 0 if only the data can tell.
    int version = 0;
    /// The steps from that version on, unless the root is `.versioned()`, and what runs them.
    const erased_step* steps = nullptr;
    std::size_t step_count = 0;
    bool (*migrate)(reader& r, const input& from, destination& to) = nullptr;
};

input input_of(const value& tree);

template <class Operations> struct type_table;
struct no_operations;
struct root_reader;

/// What a store needs to know of a type.
struct type_summary {
    const type_table<no_operations>* table;
    /// How many new versions its `.versioned()` types have had.
    int revision;
    /// Whether the binary format stores any of it as JSON.
    bool has_json_in_binary;
    /// Whether it can hold registered classes.
    bool is_open;
};
}  // namespace detail

/// Whether a type's members can be stored is checked deeper down, where a `static_assert` can name the fix.
template <class T>
concept writable = std::is_object_v<T> && !std::is_volatile_v<T>;

template <class T>
concept readable = writable<T> && !std::is_const_v<T> && !std::is_array_v<T> && std::destructible<T>;

namespace detail {
template <class T>
concept hides_destructor = writable<T> && !std::is_destructible_v<T>;

template <class T> result<void> refuse_hidden_destructor() {
    static_assert(
        never<T>,
        "keepsake: a load fills a scratch object first, so that a failure changes nothing; make the destructor public");
    return {};
}
}  // namespace detail

/// What a read into a live object does with a field that the input lacks.
enum class absent_fields : std::uint8_t { stay, get_initialisers };

/// A type's whole reader and writer. To compile them once, put `extern template struct keepsake::json_codec<T>;` beside
/// the type, and the same without `extern` in one source file that includes <keepsake/json.hpp>.
template <class T> struct json_codec {
    static result<void> write(std::string& out, const T& value, const write_options& options);
    static result<void> read(std::optional<T>& out, const detail::input& from, const read_options& options);
    static result<void> read_into(T& target, const detail::input& from, const read_options& options,
                                  absent_fields absent = absent_fields::stay);
    static const detail::root_reader& reader();
    static detail::type_summary summary();
};

/// Replaces `out`, reusing its capacity. After a failure it is empty. `out` must not be part of `value`.
template <writable T> result<void> to_json_into(std::string& out, const T& value, const write_options& options = {}) {
    return json_codec<T>::write(out, value, options);
}

template <writable T> result<std::string> to_json(const T& value, const write_options& options = {}) {
    return {std::in_place,
            [&](std::optional<std::string>& out) { return json_codec<T>::write(out.emplace(), value, options); }};
}

/// Fields that the text lacks keep their initialisers.
template <readable T> result<T> from_json(std::string_view text, const read_options& options = {}) {
    detail::check_has_own_version<T>();
    return {std::in_place, [&](std::optional<T>& out) { return json_codec<T>::read(out, text, options); }};
}

/// Fields that the text lacks stay as they are, and a failure or an exception changes nothing: the text is read into a
/// scratch `T`, whose fields are then moved. `text` must not be part of `target`.
///
/// A list or a map that is read replaces the old one whole. If objects with identity are replaced, a raw pointer that
/// stayed could dangle, so an absent field that holds one, at any depth, gets its initialiser.
template <readable T> result<void> from_json_into(T& target, std::string_view text, const read_options& options = {}) {
    detail::check_has_own_version<T>();
    return json_codec<T>::read_into(target, text, options);
}

template <detail::hides_destructor T>
result<void> from_json_into(T& /*target*/, std::string_view /*text*/, const read_options& /*options*/ = {}) {
    return detail::refuse_hidden_destructor<T>();
}

/// The same for several objects at once, from a list: `from_json_into(std::tie(world, settings), text)`.
template <readable... Roots>
result<void> from_json_into(std::tuple<Roots&...>&& targets, std::string_view text, const read_options& options = {}) {
    return keepsake::from_json_into(targets, text, options);
}

}  // namespace keepsake
