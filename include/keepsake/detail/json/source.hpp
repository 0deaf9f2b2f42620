#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/load/source.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// JSON text, by the index of its tokens. A place is the number of a token. A fault gets no words here: the
/// `syntax_checker` finds those once the load has failed.
class text_source final : public source {
public:
    /// `lenient` allows a bare NaN, infinity or integer key. `owner` is the source, if any, that the text lies in.
    text_source(std::string_view json, bool lenient, std::size_t max_depth, source* owner = nullptr)
        : source(true, owner), text_(json), lenient_(lenient), max_depth_(max_depth) {}

    /// Takes a text that the library has written.
    text_source(std::string&& json, bool lenient, std::size_t max_depth)
        : text_source(std::string_view(), lenient, max_depth) {
        text_ = copy_ = std::move(json);
    }

    /// Comes before all else, and gives the fault, if any. `buffer` is memory that may be read, and that the text may
    /// lie in.
    std::optional<errc> index(std::string_view buffer);

    [[nodiscard]] std::string_view own_buffer() const { return {copy_.data(), copy_.capacity()}; }
    [[nodiscard]] KEEPSAKE_INLINE std::string_view text() const { return text_; }
    [[nodiscard]] KEEPSAKE_INLINE const char* end() const { return text_.data() + text_.size(); }
    [[nodiscard]] KEEPSAKE_INLINE const char* text_at(std::uint64_t at) const { return text_.data() + tokens_[at]; }

    /// The number of the first token, from `from` on, that starts at `p` or later.
    [[nodiscard]] std::uint64_t token_at(const char* p, std::uint64_t from) const {
        const auto offset = static_cast<std::uint32_t>(p - text_.data());
        const std::uint32_t* const first = tokens_ + from;
        const std::uint32_t* const near = first + (std::min<std::uint64_t>)(count_ - from, 64);
        const std::uint32_t* const found =
            *near < offset ? std::lower_bound(near, tokens_ + count_, offset)
                           : std::find_if(first, near, [offset](std::uint32_t start) { return start >= offset; });
        return static_cast<std::uint64_t>(found - tokens_);
    }

    /// Moves on if a number or a literal that was parsed up to `last` is the whole token.
    KEEPSAKE_INLINE bool take_until(place& at, const char* last) const {
        if (last == nullptr || (last != text_at(at.at + 1) && !is_space(*last))) return false;
        ++at.at;
        return true;
    }

    [[nodiscard]] KEEPSAKE_INLINE token peek(const place& at) override {
        switch (sign(at.at)) {
            case '{': return token::object;
            case '[': return token::list;
            case '"': return token::string;
            case 'n': return token::null;
            case 't':
            case 'f': return token::boolean;
            case '\0': return token::fault;
            default: return token::number;
        }
    }

    KEEPSAKE_INLINE token take(place& at, std::string_view& text, std::string& scratch) override {
        if (sign(at.at) != '"') return take_bare(at, text);
        return parse_string(text_at(at.at++), end(), scratch, text) != nullptr ? token::string : token::fault;
    }

    KEEPSAKE_INLINE advance next(items& all, place& at) override {
        const char opener = *text_at(all.whole.at);
        const bool is_first = all.begun++ == 0;
        std::uint64_t item = is_first ? all.whole.at + 1 : at.at;
        // A closer is two characters after its opener.
        if (sign(item) == opener + 2) return at.at = item + 1, advance::end;
        if (!is_first && sign(item++) != ',') return advance::fault;
        if (opener == '{') {
            if ((sign(item) != '"' && !has_bare_key(item)) || sign(item + 1) != ':') return advance::fault;
            all.key = {this, item, at.view};
            item += 2;
        }
        return at.at = item, advance::item;
    }

    /// A declared name needs no escape.
    [[nodiscard]] KEEPSAKE_INLINE bool is_key(const place& key, std::string_view name) override {
        const char* const p = text_at(key.at);
        return static_cast<std::size_t>(end() - p) >= name.size() + 2 && p[name.size() + 1] == '"' && *p == '"' &&
               same_bytes(p + 1, name.data(), name.size());
    }

    bool skip(place& at, std::size_t depth) override {
        std::string scratch;
        return is_held_ ? leap(at) : pass(at, depth, scratch);
    }

    KEEPSAKE_INLINE bool leap(place& at) override {
        if (sign(at.at) == '\0') return false;
        at.at = nesting_of(sign(at.at)) > 0 ? past_container(at.at) : at.at + 1;
        return true;
    }

    [[nodiscard]] std::size_t count_items(const place& container) override {
        std::size_t count = 0;
        place at = container;
        for (items all(container); next(all, at) == advance::item && (++count, leap(at));) {
        }
        return count;
    }

    bool find(const place& object, std::string_view key, bool any_case, member_place& found) override {
        bool is_found = false;
        place at = object;
        for (items all(object); next(all, at) == advance::item;) {
            if (is_key(all.key, key)) {
                found = {all.key, at};
                is_found = true;
            } else if (any_case && may_be_key(all.key, key)) {
                return source::find(object, key, true, found);
            }
            if (!leap(at)) break;
        }
        return is_found;
    }

    direct read_direct(reader& r, const read_table& type, void* out) override;

    bool slice(place& at, value& out) override {
        if (!is_held_ && owner_ != this) return owner_->slice(at, out);
        if (!is_held_ && !hold(copy_.empty() ? copy_ = text_ : copy_)) return false;
        out = value(unread(at));
        return leap(at);
    }

    /// Checks all of the text, and goes on with `copy`, which lasts as long as this does.
    KEEPSAKE_COLD bool hold(std::string_view copy) {
        ends_.resize(count_);
        std::string scratch;
        place at(this, 0, 0);
        text_ = copy;
        return is_held_ = pass(at, 0, scratch) && is_end(at);
    }

    [[nodiscard]] bool is_end(const place& at) override { return at.at == count_; }
    [[nodiscard]] position locate(const place& at) override { return {text_at(at.at)}; }

private:
    /// The first byte of a token, or NUL at the end. Nothing moves past a NUL.
    [[nodiscard]] KEEPSAKE_INLINE char sign(std::uint64_t at) const { return at < count_ ? *text_at(at) : '\0'; }

    /// 1 for a bracket or a brace that opens, and -1 for one that closes. The two differ in one bit.
    static int nesting_of(char c) { return static_cast<int>((c | 0x20) == '{') - static_cast<int>((c | 0x20) == '}'); }

    [[nodiscard]] std::string_view bare_text(std::uint64_t at) const { return bare_token({text_at(at), end()}); }

    /// Whether a key may be `name` in another letter case, or with an escape.
    [[nodiscard]] KEEPSAKE_INLINE bool may_be_key(const place& key, std::string_view name) const {
        const std::string_view spelled(text_at(key.at) + 1, text_at(key.at + 1));
        return spelled.size() > name.size() &&
               (ascii_lower(spelled[0]) == ascii_lower(name[0]) || spelled[0] == '\\') &&
               (spelled[name.size()] == '"' || spelled.find('\\') != std::string_view::npos);
    }

    /// Easy Save 3 writes an integer key with no quotes.
    [[nodiscard]] KEEPSAKE_COLD bool has_bare_key(std::uint64_t at) const {
        return lenient_ && sign(at) != '\0' && is_bare_key(bare_text(at));
    }

    KEEPSAKE_NOINLINE token take_bare(place& at, std::string_view& text) {
        const token kind = peek(at);
        if (kind == token::fault || kind >= token::list) return kind;
        const char* const first = text_at(at.at);
        bool flag = false;
        const char* last = kind == token::number               ? skip_number(first, end())
                           : kind == token::boolean            ? parse_boolean(first, end(), flag)
                           : starts_with(first, end(), "null") ? first + 4
                                                               : nullptr;
        if (last == nullptr && lenient_ && is_non_finite(bare_text(at.at))) last = first + bare_text(at.at).size();
        if (!take_until(at, last)) return token::fault;
        text = {first, last};
        return kind;
    }

    /// Checks one value, and notes the ends of its containers if `ends_` has room.
    bool pass(place& at, std::size_t depth, std::string& scratch) {
        std::string_view ignored;
        const auto is_whole = [&](place& one, std::size_t inside) {
            return nesting_of(sign(one.at)) > 0 ? pass(one, inside, scratch)
                                                : take(one, ignored, scratch) != token::fault;
        };
        if (nesting_of(sign(at.at)) <= 0) return is_whole(at, depth);
        if (depth >= max_depth_) return false;
        items all(at);
        advance step{};
        while ((step = next(all, at)) == advance::item) {
            if ((all.key.in != nullptr && take(all.key, ignored, scratch) == token::fault) || !is_whole(at, depth + 1))
                return false;
        }
        if (step == advance::end && !ends_.empty()) ends_[all.whole.offset()] = static_cast<std::uint32_t>(at.at);
        return step == advance::end;
    }

    /// Leaps inside one another would pass over the same tokens at every level. So once they have cost a few passes
    /// over the text, each notes the ends of all that it meets.
    KEEPSAKE_NOINLINE std::uint64_t past_container(std::uint64_t start) {
        if (ends_.empty() && leapt_ > 4 * count_) ends_.resize(count_);
        if (!ends_.empty() && ends_[static_cast<std::size_t>(start)] != 0)
            return ends_[static_cast<std::size_t>(start)];
        std::uint64_t at = start + 1;
        if (ends_.empty()) {
            for (std::ptrdiff_t open = 1; open != 0 && at != count_;) open += nesting_of(*text_at(at++));
            return leapt_ += at - start, at;
        }
        std::vector<std::size_t> open{static_cast<std::size_t>(start)};
        while (!open.empty()) {
            const int nesting = at != count_ ? nesting_of(*text_at(at++)) : -1;
            if (nesting > 0) open.push_back(static_cast<std::size_t>(at - 1));
            if (nesting < 0) ends_[open.back()] = static_cast<std::uint32_t>(at), open.pop_back();
        }
        return at;
    }

    std::string_view text_;
    /// The offset of each token, and then the size of the text.
    const std::uint32_t* tokens_ = nullptr;
    std::size_t count_ = 0;
    std::shared_ptr<const void> index_;
    /// For a token that opens a container, the token after its closer, or 0 if that is not known yet.
    std::vector<std::uint32_t> ends_;
    std::uint64_t leapt_ = 0;
    bool lenient_;
    bool is_held_ = false;
    std::size_t max_depth_;
    std::string copy_;
};

}  // namespace keepsake::detail
