#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/layout.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/json/write.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/binary/schema_builder.hpp>
#include <keepsake/detail/binary/walker.hpp>
#include <keepsake/detail/identity/link_table.hpp>
#endif

namespace keepsake::detail::bin {

/// All that plain code knows of a type's writer.
struct root_packer {
    /// The first gives the value ids of its own, and the second takes those of the value that it is a part of.
    pack_function pack, pack_part;
    std::string_view (*header)();
    std::size_t (*estimate)(const void* object, const limits&);
};

/// The state of one write. The position travels outside it, and is null after a failure.
class packer {
public:
    /// With a `root`, a long write asks that for the size of `object`.
    packer(std::string& out, const write_options& settings, const root_packer* root = nullptr,
           const void* object = nullptr)
        : options(settings),
          with(&settings.context),
          max_depth(settings.limits.max_depth),
          limit_(out.data() + out.size()),
          out_(out),
          unmeasured_(root),
          object_(object) {}

    const write_options& options;
    /// What adapters are given.
    const context* with;
    std::size_t max_depth;
    /// As in the JSON writer.
    link_writer* links = nullptr;
    sharing_check* sharing = nullptr;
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

    KEEPSAKE_INLINE char* count(char* p, std::uint64_t number) {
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
    [[nodiscard]] write_options json_options() const;

    /// Has the JSON writer put a value in `text`, and passes on what it said as about the value at `p`.
    bool as_json(const char* p, std::size_t depth, write_function write, const void* value);

    /// Writes such a text as a run, which is left empty if that is all `{}` says.
    char* json_run(char* p, std::size_t depth, write_function write, const void* value, bool is_kept_keys = false);

    /// Writes a value that has pointers, with a table of ids of its own.
    char* with_links(char* p, root_object root, pack_function pack, std::size_t depth);

    /// Replaces parts of the bytes so far, which are in ascending order. It does so after a failure too.
    char* replace(const char* p, const std::vector<writer::edit>& edits);

    /// Each is about the value at `p`, inside `depth` lists and objects.
    bool absorb(const char* p, std::size_t depth, const result<void>& status);
    /// The write may go on after this, and a failure shows when it has finished.
    void note(const char* p, std::size_t depth, const result<void>& status);
    char* fail(const char* p, std::size_t depth, errc code, std::string_view detail);
    char* fail(const char* p, std::size_t depth, const error& why);
    /// The value that nests too deep is the one at `p` or, if it has a fixed size, the one before.
    char* too_deep(const char* p);

    result<void> finish(const char* p);

private:
    /// Makes room for `size` bytes, and copies them too if `from` is set.
    char* grow(const char* p, std::size_t size, const char* from);

    char* limit_;
    std::string& out_;
    /// Null once the size has been estimated.
    const root_packer* unmeasured_;
    const void* object_;
    /// A run of JSON whose kept references, up to number `last`, are filled in once all objects have their ids.
    struct open_run {
        std::size_t offset, depth, last;
    };
    std::vector<open_run> open_runs_;
    /// Each place is an offset and, as its `view`, the depth. The two decide the path once the write has ended.
    std::optional<findings> notes_;
};

char* pack_char_buffer(packer& w, char* p, std::string_view buffer, std::size_t depth);
void check_enum(packer& w, const char* p, const enum_table& table, std::uint64_t bits, std::size_t depth);

/// `out` is empty after a failure and after an exception. `header` is empty unless it stands in for the root's own.
result<void> pack_document(std::string& out, const void* value, const root_packer& root, const write_options& options,
                           std::string_view header = {});

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_ONCE write_options packer::json_options() const {
    return {.context = *with, .limits = options.limits, .caller = options.caller};
}

KEEPSAKE_ONCE bool packer::as_json(const char* p, std::size_t depth, write_function write, const void* value) {
    const write_options native = json_options();
    writer json(text, native);
    json.links = links;
    json.sharing = sharing;
    return absorb(p, depth, json.finish(write(json, json.start(), value, depth)));
}

KEEPSAKE_ONCE char* packer::json_run(char* p, std::size_t depth, write_function write, const void* value,
                                     bool is_kept_keys) {
    const auto references = [&] { return links != nullptr ? static_cast<link_table*>(links)->kept_references() : 0; };
    const std::size_t before = references();
    if (!as_json(p, depth, write, value)) return nullptr;
    if (references() != before) open_runs_.push_back({offset(p), depth, references()});
    return run(p, is_kept_keys && text == "{}" ? std::string_view() : text);
}

KEEPSAKE_ONCE char* packer::with_links(char* p, root_object root, pack_function pack, std::size_t depth) {
    const std::uint64_t first_id = (std::max<std::uint64_t>)(options.caller.first_id, 1);
    link_table ids(root, false, first_id, sharing);
    links = &ids;
    p = pack(*this, p, root.address, depth);
    links = nullptr;
    if (p == nullptr) return nullptr;
    if (const std::optional<finding> broken = ids.first_broken_pointer())
        return note(at(broken->where.offset()), broken->where.view, broken->what), p;
    std::vector<writer::edit> edits;
    for (const open_run& one : std::exchange(open_runs_, {})) {
        std::string_view old;
        const char* const end = take_run(at(one.offset), p, old);
        const write_options native = json_options();
        writer json(text, native);
        char* const copied = json.append(json.start(), old);
        note(at(one.offset), one.depth, json.finish(json.replace(copied, ids.fill_in(json, one.last))));
        append_run(edits.emplace_back(writer::edit{one.offset, offset(end) - one.offset, {}}).text, text);
    }
    const auto with_id = [&](std::size_t position, std::uint64_t id) {
        std::uint64_t old = 0;
        writer::edit change{position, offset(take_count(at(position), p, old)) - position, {}};
        return append_count(change.text, id + holds_object), change;
    };
    edits = merged(std::move(edits), ids.renumbering(with_id));
    return edits.empty() ? p : replace(p, edits);
}

KEEPSAKE_ONCE char* packer::replace(const char* p, const std::vector<writer::edit>& edits) {
    out_.resize(p != nullptr ? offset(p) : out_.size());
    const std::string tail = edited_tail(out_, edits, notes_ ? &*notes_ : nullptr);
    out_.replace(edits.front().position, std::string::npos, tail);
    limit_ = out_.data() + out_.size();
    return p != nullptr ? limit_ : nullptr;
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
    return fail(p, depth, make_diagnostic(code, detail));
}

KEEPSAKE_COLD KEEPSAKE_ONCE char* packer::fail(const char* p, std::size_t depth, const error& why) {
    absorb(p, depth, why);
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
        std::size_t all = 0;
        if (const root_packer* const root = needed > 4096 ? std::exchange(unmeasured_, nullptr) : nullptr)
            all = root->header().size() + root->estimate(object_, options.limits);
        if (all < needed) all = (std::max)(needed, used + used / 2);
        // A string's own `reserve` would double it.
        std::string larger;
        larger.reserve(all + all / 32 + 512);
        out_.swap(larger.append(out_));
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
    written.most_id = ~std::uint64_t{};
    const bool has_schema = static_cast<bool>(written.open());
    const auto with_path = [&](finding& one) {
        if (has_schema && one.where.offset() <= out_.size() && one.what.code != errc::too_large)
            one.what.path.insert(0, walker(written, max_depth, false).path_at(one.where.offset(), one.where.view));
        return std::move(one.what);
    };
    result<void> outcome = notes_->failure ? with_path(*notes_->failure) : result<void>();
    std::multimap<std::size_t, finding*> in_order;
    for (finding& one : notes_->warnings) in_order.emplace(one.where.offset(), &one);
    for (const auto& [position, one] : in_order) outcome.warn(with_path(*one));
    if (!outcome) out_.clear();
    return notes_->count_the_rest(std::move(outcome));
}

/// The JSON writer says what is wrong with bytes after the NUL.
KEEPSAKE_ONCE char* pack_char_buffer(packer& w, char* p, std::string_view buffer, std::size_t depth) {
    const std::string_view text = buffer.substr(0, buffer.find('\0'));
    const auto write = [](writer& json, char* at, const void* whole, std::size_t) {
        return write_char_buffer(json, at, *static_cast<const std::string_view*>(whole));
    };
    const bool is_plain = buffer.find_first_not_of('\0', text.size()) == std::string_view::npos;
    return is_plain || w.as_json(p, depth, write, &buffer) ? w.run(p, text) : nullptr;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void check_enum(packer& w, const char* p, const enum_table& table, std::uint64_t bits,
                                                std::size_t depth) {
    if (table.knows(bits) || (!table.settings.closed && table.seems_made_of_flags(bits))) return;
    std::string text;
    const write_options unlimited{.context = *w.with};
    writer json(text, unlimited);
    w.note(p, depth, json.finish(write_enum_by_table(json, json.start(), table, bits)));
}

KEEPSAKE_ONCE result<void> pack_document(std::string& out, const void* value, const root_packer& root,
                                         const write_options& options, std::string_view header) {
    return or_out_of_memory([&] {
        unless_finished half_written([&] { out.clear(); });
        const std::string_view start = header.empty() ? root.header() : header;
        packer w(out, options, &root, value);
        char* const p = w.copy(out.data(), start.data(), start.size());
        result<void> outcome = w.finish(p != nullptr ? root.pack(w, p, value, 0) : nullptr);
        half_written.finished();
        return outcome;
    });
}

#endif

}  // namespace keepsake::detail::bin
