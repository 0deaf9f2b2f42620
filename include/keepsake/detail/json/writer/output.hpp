#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/text/locate.hpp>
#endif

namespace keepsake::detail {

class link_writer;
class sharing_check;
struct late_utf8_check;

/// The state of one write. The position travels outside it, as a `char* p` that each function takes and returns, so
/// that it stays in a register.
///
/// A value's writer may store `value_room` bytes unchecked. A failure does not unwind: it makes every list and record
/// return at once, and what is still stored is thrown away.
class writer {
public:
    /// What `room(p)` guarantees.
    static constexpr std::size_t slack = 256;
    static constexpr std::size_t value_room = 64;

    writer(std::string& out, const write_options& settings)
        : options(settings),
          enum_names(settings.enums ? settings.enums == enum_style::names : settings.dialect == dialect::native),
          max_depth_(settings.limits.max_depth),
          max_size_((std::min)(settings.limits.max_size, most_readable)),
          out_(out) {}

    const write_options& options;
    bool enum_names;
    /// The text is only compared, and nobody sees its warnings.
    bool is_trial = false;
    /// The ids of a value that has pointers.
    link_writer* links = nullptr;
    /// Set where several such values are written.
    sharing_check* sharing = nullptr;
    /// Set by a caller that can check the UTF-8 of the whole text afterwards, in place of each string's.
    late_utf8_check* late_check = nullptr;

    /// Whatever the string holds is overwritten, not cleared, as growing it again would fill it with zeros.
    char* start() {
        return grow(out_.data(), (std::min)(out_.size(), (std::max)(out_.capacity(), 2 * slack) - 2 * slack));
    }

    KEEPSAKE_INLINE char* room(char* p) {
        if (p > limit_) [[unlikely]]
            return grow(p, 0);
        return p;
    }

    /// `slack` and `extra` more, which must be modest: long text is written in pieces.
    KEEPSAKE_INLINE char* room(char* p, std::size_t extra) {
        if (limit_ - p < static_cast<std::ptrdiff_t>(extra)) [[unlikely]]
            return grow(p, extra);
        return p;
    }

    /// Copies text of any length, and leaves `slack`.
    char* append(char* p, std::string_view text) {
        do {
            const std::size_t piece = (std::min)(text.size(), std::size_t{4096});
            p = std::copy_n(text.data(), piece, room(p, piece));
            text.remove_prefix(piece);
        } while (!text.empty() && !failed_);
        return p;
    }

    /// Whether a list or object may open inside `depth` others. If not, the write has failed.
    KEEPSAKE_INLINE bool may_open(const char* p, std::size_t depth) {
        if (depth < max_depth_) [[likely]]
            return true;
        too_deep(p);
        return false;
    }

    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] std::size_t offset(const char* p) const { return static_cast<std::size_t>(p - out_.data()); }
    [[nodiscard]] char* at(std::size_t position) const { return out_.data() + position; }

    void warn(std::size_t position, diagnostic what);
    void warn(std::size_t position, errc code, std::string_view detail);
    /// The path comes from the text so far, so it is worked out now.
    void fail(const char* p, diagnostic what);
    void fail(const char* p, errc code, std::string_view detail);
    /// For a value at `position` whose fault shows only once the text has reached `p`.
    void fail_at(std::size_t position, const char* p, diagnostic what);
    struct edit {
        std::size_t position, size;
        std::string text;
    };
    /// Replaces parts of the text so far, which are in ascending order.
    char* replace(char* p, const std::vector<edit>& edits);
    /// Passes on what an adapter said about the value at `p`. False if it failed.
    bool absorb(const char* p, const result<void>& status);
    result<void> finish(const char* p);

private:
    /// The reader's index holds 32-bit offsets.
    static constexpr std::size_t most_readable = 0xFFFFFFFFU;

    /// Made on first use, so that a small write does not pay for it.
    struct trouble_state;
    struct drop_trouble {
        void operator()(trouble_state* state) const noexcept;
    };
    trouble_state& trouble();

    void too_deep(const char* p);
    char* grow(const char* p, std::size_t extra);
    void reallocate(std::size_t needed);

    char* limit_ = nullptr;
    std::size_t max_depth_;
    std::size_t max_size_;
    bool failed_ = false;
    std::string& out_;
    std::unique_ptr<trouble_state, drop_trouble> trouble_;
};

/// Stores a literal, without its NUL.
template <std::size_t N> KEEPSAKE_INLINE char* put(char* p, const char (&text)[N]) {
    std::memcpy(p, text, N - 1);
    return p + N - 1;
}

/// Ends a list or object in which each item was followed by a comma.
KEEPSAKE_INLINE char* close_items(writer& w, char* p, bool had_items, char closer) {
    if (w.failed()) return p;
    p -= static_cast<int>(had_items);
    *p = closer;
    return p + 1;
}

#if defined(KEEPSAKE_BODIES)

struct writer::trouble_state {
    findings notes;
    result<void> outcome{};
};

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::drop_trouble::operator()(trouble_state* state) const noexcept { delete state; }

KEEPSAKE_COLD KEEPSAKE_ONCE writer::trouble_state& writer::trouble() {
    if (!trouble_) trouble_.reset(new trouble_state{findings(options.limits.max_warnings)});
    return *trouble_;
}

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::warn(std::size_t position, diagnostic what) {
    if (!failed_) trouble().notes.warn(position, std::move(what));
}

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::warn(std::size_t position, errc code, std::string_view detail) {
    warn(position, make_diagnostic(code, detail));
}

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::fail(const char* p, diagnostic what) {
    fail_at(offset(p), p, std::move(what));
}

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::fail_at(std::size_t position, const char* p, diagnostic what) {
    if (failed_) return;
    trouble().notes.failure = finding{position, std::move(what)};
    trouble_->outcome = report_in_text(trouble_->notes, {out_.data(), offset(p)}, std::nullopt);
    failed_ = true;
    max_depth_ = 0;
}

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::fail(const char* p, errc code, std::string_view detail) {
    fail(p, make_diagnostic(code, detail));
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE bool writer::absorb(const char* p, const result<void>& status) {
    for (const warning& note : status.warnings()) warn(offset(p), note);
    if (!status) fail(p, status.error());
    return static_cast<bool>(status);
}

/// What `text` becomes, from the first of the edits on. The offsets in `notes`, unless that is null, move along.
inline std::string edited_tail(std::string_view text, const std::vector<writer::edit>& edits, findings* notes) {
    const std::size_t start = edits.front().position;
    std::size_t done = start;
    std::string tail;
    // How far each edit moves what follows it.
    std::vector<std::size_t> growth{0};
    for (const writer::edit& one : edits) {
        tail.append(text.substr(done, one.position - done)).append(one.text);
        done = one.position + one.size;
        growth.push_back(start + tail.size() - done);
    }
    if (notes != nullptr) {
        notes->shift([&](std::size_t position) {
            const auto is_before = [&](const writer::edit& one) { return one.position + one.size <= position; };
            return position +
                   growth.begin()[std::partition_point(edits.begin(), edits.end(), is_before) - edits.begin()];
        });
    }
    return std::move(tail.append(text.substr(done)));
}

KEEPSAKE_ONCE char* writer::replace(char* p, const std::vector<edit>& edits) {
    if (failed_ || edits.empty()) return p;
    const std::string tail = edited_tail({out_.data(), offset(p)}, edits, trouble_ ? &trouble_->notes : nullptr);
    return append(at(edits.front().position), tail);
}

KEEPSAKE_ONCE result<void> writer::finish(const char* p) {
    if (offset(p) > max_size_) fail(p, size_error(max_size_));
    out_.erase(failed_ ? 0 : offset(p));
    if (trouble_ == nullptr) return {};
    return failed_ ? std::move(trouble_->outcome) : report_in_text(trouble_->notes, out_, std::nullopt);
}

KEEPSAKE_COLD KEEPSAKE_ONCE void writer::too_deep(const char* p) {
    if (!failed_) fail(p, depth_error(options.limits.max_depth));
}

/// The size grows in steps that stay in the cache while they are zeroed and filled.
KEEPSAKE_NOINLINE KEEPSAKE_ONCE char* writer::grow(const char* p, std::size_t extra) {
    if (offset(p) > max_size_) fail(p, size_error(max_size_));
    const std::size_t used = failed_ ? 0 : offset(p);
    const std::size_t needed = used + extra + slack;
    if (needed > out_.size()) {
        if (needed > out_.capacity()) reallocate(needed);
        const std::size_t roomy = needed + std::clamp(used / 4, slack, std::size_t{16384});
        out_.append((std::min)(roomy, out_.capacity()) - out_.size(), '\0');
    }
    limit_ = out_.data() + out_.size() - slack;
    return out_.data() + used;
}

/// The capacity doubles, in such a way that its last step lands just past the size limit and not at twice that.
KEEPSAKE_ONCE void writer::reallocate(std::size_t needed) {
    std::size_t capacity = (std::min)(max_size_, out_.max_size() / 2) + 65536;
    if (capacity < needed) capacity = 2 * needed;
    while (capacity / 2 >= needed + slack) capacity /= 2;
    std::string larger;
    larger.reserve(capacity);
    out_.swap(larger.append(out_));
}

#endif

}  // namespace keepsake::detail
