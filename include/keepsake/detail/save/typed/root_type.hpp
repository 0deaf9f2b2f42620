#pragma once

// A save's root type as data: its codecs, version, migrations and probe. Plain code then reads a save as any type.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/migration/steps.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save/options.hpp>
#include <keepsake/save/versions.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/encoder.hpp>
#include <keepsake/detail/binary/load.hpp>
#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/detail/save/typed/surplus.hpp>
#endif

namespace keepsake::detail {

// Which codecs a typed call has. Without a type's generated binary code, it gets the same bytes and values from plain
// code, more slowly.

/// A type's writers, each given an object of it.
struct body_writers {
    using function = result<void> (*)(std::string& out, const void* object, const write_options& options);

    function json;
    /// Null without the generated code.
    function binary;
    type_summary (*summary)();

    result<void> write(body_format format, std::string& out, const void* object, const write_options& options) const;
};

/// Whether binary data can stand for JSON of this style. Migrations and the guard expect a save to have its store's.
inline bool is_binary_style(const write_options& options) {
    return options.dialect == dialect::native && options.enums != enum_style::numbers;
}

template <class T, class Codec>
result<void> write_object(std::string& out, const void* object, const write_options& options) {
    return Codec::write(out, *static_cast<const T*>(object), options);
}

/// `Binary` is `binary_codec<T>`, or void.
template <class T, class Binary> struct body_codec {
    static constexpr body_writers writers() {
        return {write_object<T, json_codec<T>>, write_object<T, Binary>, &json_codec<T>::summary};
    }

    static result<void> read(std::optional<T>& out, const input& body, const read_options& options) {
        return body.open != nullptr ? Binary::read(out, body, options) : json_codec<T>::read(out, body, options);
    }
    static result<void> read_into(T& target, const input& body, const read_options& options, absent_fields absent) {
        return body.open != nullptr ? Binary::read_into(target, body, options, absent)
                                    : json_codec<T>::read_into(target, body, options, absent);
    }
};

template <class T> struct body_codec<T, void> : json_codec<T> {
    static constexpr body_writers writers() {
        return {write_object<T, json_codec<T>>, nullptr, &json_codec<T>::summary};
    }
};

template <class T> using body_codec_of = body_codec<T, binary_codec_of<T>>;

using version_function = data_version (*)(const context& with);

struct root_type {
    version_function version;
    /// From the oldest version on.
    std::span<const erased_step> steps;
    /// The type is `.versioned()`, so the reader migrates it.
    bool has_mark = false;
};

/// Every typed read of a save: it tells `read` what the body is, and which migrations it needs.
result<void> read_save(const save_file& file, const root_type& type, body_reader read, const read_options& options);
result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type, body_reader read,
                       const read_options& options);

/// The text of an input after its root's migrations. The input may lie in `json`.
result<void> write_as_json(std::string& json, const input& from, const read_options& options);

type_probe probe_of(const type_summary& type, int version, const context& with);

/// `Data` is what is saved, where `T` only declares its version. The probe knows the classes that `with` registers.
template <class T, class Data = T> data_version checked_version(const context& with = {}) {
    static_cast<void>(check_declarations<T>());
    data_version known = data_version_of<T>();
    if constexpr (has_own_mark<T>) known.is_in_body = type_version_of<T>.key == "$version";
    known.is_undeclared = known.key.empty() && !versioned<T> && !is_free_form<T>;
    const type_summary type = json_codec<Data>::summary();
    known.revision = type.revision;
    known.probe = probe_of(type, known.number, with);
    return known;
}

template <class T, class Data = T> inline constexpr root_type root_type_of{&checked_version<T, Data>, steps_of<T>};
template <has_own_mark T> inline constexpr root_type root_type_of<T, T>{&checked_version<T>, {}, true};

#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE result<void> body_writers::write(body_format format, std::string& out, const void* object,
                                               const write_options& options) const {
    if (format == body_format::json) return json(out, object, options);
    if (!is_binary_style(options)) {
        return error{.code = errc::invalid_state,
                     .detail =
                         "body_format::binary keeps enums by name, in the native dialect, so it cannot go "
                         "with plain, another dialect or enum_style::numbers"};
    }
    if (binary != nullptr) return binary(out, object, options);
    const std::size_t max_size = options.limits.max_size;
    result<void> written =
        json(out, object, {.context = options.context, .limits = bin::limits_for_text(options.limits, max_size)});
    // Text of another form, which a kept value can have, is stored as it is.
    if (auto bytes = written ? bin::encode_text(out, *summary().table, options.context) : std::nullopt)
        out = std::move(*bytes);
    return out.size() <= max_size ? written : (out.clear(), bin::too_many_bytes(max_size));
}

KEEPSAKE_ONCE type_probe probe_of(const type_summary& type, int version, const context& with) {
    seen_subclasses added;
    if (type.is_open) added.add(*type.table, with);
    const auto surplus_in = [table = type.table, added](std::string_view json) {
        surplus found;
        add_surplus(found, json, *table, added);
        return found;
    };
    return {type.table, version, surplus_in, type.has_json_in_binary, 0, type.is_open};
}

KEEPSAKE_ONCE result<void> write_as_json(std::string& json, const input& from, const read_options& options) {
    if (from.open == nullptr && from.migrate == nullptr) return json = from.bytes, result<void>();
    const result<value> made = read_body<value>(from, options);
    if (!made) return made.status();
    return to_json_into(json, *made, {.dialect = options.caller.style.dialect, .limits = options.limits});
}

KEEPSAKE_ONCE result<void> read_save(const save_file& file, const root_type& type, body_reader read,
                                     const read_options& options) {
    return or_out_of_memory([&]() -> result<void> {
        const data_version known = type.version({});
        const int version = file.header.version;
        input body(file.body);
        if (has_binary_body(file)) body.open = &bin::open_data;
        // If it was saved before the type was `.versioned()`, only the header has its version.
        if (type.has_mark) body.version = version;
        if (!type.has_mark && version < known.number) {
            if (result<void> supported = check_oldest(file.header, known.oldest); !supported) return supported;
            body = with_steps(body, type.steps.subspan(static_cast<std::size_t>(version - known.oldest)), version);
        }
        read_options how = options;
        how.caller.style = file.style;
        result<void> loaded = read_body(read, body, how);
        loaded.annotate([&](diagnostic& note) { note.line += note.line != 0 ? file.lines_before : 0; });
        return loaded;
    });
}

KEEPSAKE_ONCE result<void> read_save(std::string&& bytes, decode_options&& decoding, const root_type& type,
                                     body_reader read, const read_options& options) {
    return or_out_of_memory([&]() -> result<void> {
        decoding.version = type.version({});
        std::uint64_t fingerprint = 0;
        const auto file = decode_file(std::move(bytes), decoding, fingerprint);
        if (!file) return file.error();
        result<void> loaded = read_save(*file, type, read, options);
        loaded.warn(file.warnings());
        return loaded;
    });
}
#endif

}  // namespace keepsake::detail
