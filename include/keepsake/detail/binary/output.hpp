#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/binary/layout.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/json/write.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/walker.hpp>
#endif

namespace keepsake::detail::bin {

class packer;

/// All that plain code knows of a type's writer.
struct root_packer {
    char* (*pack)(packer&, char*, const void* object);
    std::string_view (*header)();
    std::size_t (*estimate)(const void* object, const limits&);
};

/// The state of one write. The position travels outside it, and is null after a failure.
class packer {
public:
    packer(std::string& out, const write_options& settings, const root_packer& root, const void* object)
        : options(settings),
          max_depth(settings.limits.max_depth),
          limit_(out.data() + out.size()),
          out_(out),
          root_(root),
          unmeasured_(object) {}

    const write_options& options;
    std::size_t max_depth;
    /// What `as_json` wrote last.
    std::string text;

    [[nodiscard]] KEEPSAKE_INLINE bool has_room(const char* p, std::size_t size) const {
        KEEPSAKE_ASSUME(p != nullptr);
        return static_cast<std::size_t>(limit_ - p) >= size;
    }

    KEEPSAKE_INLINE char* room(char* p, std::size_t size) {
        if (!has_room(p, size)) [[unlikely]]
            return grow(p, size, nullptr);
        return p;
    }

    KEEPSAKE_INLINE char* count(char* p, std::size_t number) {
        p = room(p, longest_count);
        return p != nullptr ? put_count(p, number) : nullptr;
    }

    KEEPSAKE_INLINE char* copy(char* p, const void* from, std::size_t size) {
        if (!has_room(p, size)) [[unlikely]]
            return grow(p, size, static_cast<const char*>(from));
        if (size != 0) std::memcpy(p, from, size);
        return p + size;
    }

    /// Writes a count, and as many bytes.
    char* run(char* p, std::string_view bytes) {
        p = count(p, bytes.size());
        return p != nullptr ? copy(p, bytes.data(), bytes.size()) : nullptr;
    }

    [[nodiscard]] std::size_t offset(const char* p) const { return static_cast<std::size_t>(p - out_.data()); }
    [[nodiscard]] char* at(std::size_t position) const { return out_.data() + position; }

    /// The options for what the JSON writer does on our behalf, which is always in the native dialect.
    const write_options& json_options();

    /// Has the JSON writer put a value in `text`, and passes on what it said as about the value at `p`.
    bool as_json(const char* p, std::size_t depth, write_function write, const void* value);

    /// Each is about the value at `p`, inside `depth` lists and objects.
    bool absorb(const char* p, std::size_t depth, const result<void>& status);
    /// The write may go on after this, and a failure shows when it has finished.
    void note(const char* p, std::size_t depth, const result<void>& status);
    char* fail(const char* p, std::size_t depth, errc code, std::string_view detail);
    /// The value that nests too deep is the one at `p` or, if it has a fixed size, the one before.
    char* too_deep(const char* p);

    result<void> finish(const char* p);

private:
    /// Makes room for `size` bytes, and copies them too if `from` is set.
    char* grow(const char* p, std::size_t size, const char* from);

    char* limit_;
    std::string& out_;
    const root_packer& root_;
    /// The root object, until its size has been estimated.
    const void* unmeasured_;
    std::optional<write_options> json_options_;
    /// Each place is an offset and, as its `view`, the depth. The two decide the path once the write has ended.
    std::optional<findings> notes_;
};

char* pack_repaired(packer& w, char* p, std::string_view text, std::size_t depth);
char* pack_char_buffer(packer& w, char* p, std::string_view buffer, std::size_t depth);
void check_enum(packer& w, const char* p, const enum_table& table, std::uint64_t bits, std::size_t depth);

/// `out` is empty after a failure and after an exception.
result<void> pack_document(std::string& out, const void* value, const root_packer& root, const write_options& options);

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_ONCE const write_options& packer::json_options() {
    if (!json_options_)
        json_options_ = {.context = options.context, .limits = options.limits, .caller = options.caller};
    return *json_options_;
}

KEEPSAKE_ONCE bool packer::as_json(const char* p, std::size_t depth, write_function write, const void* value) {
    writer json(text, json_options());
    return absorb(p, depth, json.finish(write(json, json.start(), value, depth)));
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void packer::note(const char* p, std::size_t depth, const result<void>& status) {
    if (is_clean(status) || (notes_ && notes_->failure)) return;
    if (!notes_) notes_.emplace(options.limits.max_warnings);
    const place where(nullptr, offset(p), depth);
    for (const warning& one : status.warnings()) {
        if (notes_->admit_warning()) notes_->add_admitted(where, one);
    }
    if (!status) notes_->failure = finding{where, status.error()};
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE bool packer::absorb(const char* p, std::size_t depth, const result<void>& status) {
    note(p, depth, status);
    if (status) return true;
    // What follows is left from an earlier write, and must not be taken for data.
    out_.resize(offset(p));
    return false;
}

KEEPSAKE_COLD KEEPSAKE_ONCE char* packer::fail(const char* p, std::size_t depth, errc code, std::string_view detail) {
    absorb(p, depth, make_diagnostic(code, detail));
    return nullptr;
}

KEEPSAKE_COLD KEEPSAKE_ONCE char* packer::too_deep(const char* p) {
    absorb(p, no_index, depth_error(max_depth));
    return nullptr;
}

/// The size grows in steps that stay in the cache while they are zeroed and filled. A long block gets little to spare.
KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* packer::grow(const char* p, std::size_t size, const char* from) {
    const std::size_t used = offset(p);
    const std::size_t needed = used + size;
    if (needed - (std::min)(needed, longest_count) > options.limits.max_size) {
        absorb(p, 0, too_many_bytes(options.limits.max_size));
        return nullptr;
    }
    out_.resize(used);
    if (needed > out_.capacity()) {
        std::size_t all = needed;
        if (needed > 4096 && unmeasured_ != nullptr)
            all = (std::max)(
                all, root_.header().size() + root_.estimate(std::exchange(unmeasured_, nullptr), options.limits));
        out_.reserve(all + all / 32 + 512);
    }
    if (from != nullptr) out_.append(from, size);
    out_.resize((std::min)(out_.capacity(), needed + (std::min)(needed / 4 + 64, std::size_t{16384})));
    limit_ = out_.data() + out_.size();
    return at(from != nullptr ? needed : used);
}

KEEPSAKE_ONCE result<void> packer::finish(const char* p) {
    if (p != nullptr && offset(p) > options.limits.max_size) {
        absorb(p, 0, too_many_bytes(options.limits.max_size));
        p = nullptr;
    }
    if (p != nullptr) out_.erase(offset(p));
    if (!notes_) return {};
    body written(out_);
    const bool has_schema = static_cast<bool>(written.open());
    const auto with_path = [&](finding& one) {
        if (has_schema && one.where.offset() <= out_.size() && one.what.code != errc::too_large)
            one.what.path.insert(0, walker(written, max_depth, false).path_at(one.where.offset(), one.where.view));
        return std::move(one.what);
    };
    result<void> outcome = notes_->failure ? with_path(*notes_->failure) : result<void>();
    for (finding& one : notes_->warnings) outcome.warn(with_path(one));
    if (!outcome) out_.clear();
    return notes_->count_the_rest(std::move(outcome));
}

/// Stores the string that the JSON writer makes of some text, with its warnings.
inline char* pack_as_written(packer& w, char* p, std::string_view text, std::size_t depth, write_function write) {
    return w.as_json(p, depth, write, &text) ? w.run(p, unquote_json(w.text).value_or("")) : nullptr;
}

KEEPSAKE_COLD KEEPSAKE_ONCE char* pack_repaired(packer& w, char* p, std::string_view text, std::size_t depth) {
    return pack_as_written(w, p, text, depth, &write_plainly<model_of<std::string_view>>);
}

KEEPSAKE_ONCE char* pack_char_buffer(packer& w, char* p, std::string_view buffer, std::size_t depth) {
    const std::string_view text = buffer.substr(0, buffer.find('\0'));
    if (text.size() != buffer.size() && buffer.find_first_not_of('\0', text.size()) == std::string_view::npos &&
        decodes_as_utf8(text))
        return w.run(p, text);
    return pack_as_written(w, p, buffer, depth, [](writer& json, char* at, const void* whole, std::size_t) {
        return write_char_buffer(json, at, *static_cast<const std::string_view*>(whole));
    });
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void check_enum(packer& w, const char* p, const enum_table& table, std::uint64_t bits,
                                                std::size_t depth) {
    if (table.knows(bits) || (!table.settings.closed && table.seems_made_of_flags(bits))) return;
    std::string text;
    const write_options unlimited{.context = w.options.context};
    writer json(text, unlimited);
    w.note(p, depth, json.finish(write_enum_by_table(json, json.start(), table, bits)));
}

KEEPSAKE_ONCE result<void> pack_document(std::string& out, const void* value, const root_packer& root,
                                         const write_options& options) {
    return or_out_of_memory([&] {
        unless_finished half_written([&] { out.clear(); });
        const std::string_view start = root.header();
        packer w(out, options, root, value);
        char* const p = w.copy(out.data(), start.data(), start.size());
        result<void> outcome = w.finish(p != nullptr ? root.pack(w, p, value) : nullptr);
        half_written.finished();
        return outcome;
    });
}

#endif

}  // namespace keepsake::detail::bin
