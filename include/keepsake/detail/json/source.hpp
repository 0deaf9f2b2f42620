#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/predict/key_trail.hpp>
#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/load/tree_source.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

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
    std::optional<errc> index(std::string_view buffer = {});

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
        static constexpr auto kinds = [] {
            std::array<token, 256> all{};
            for (const char c : std::string_view("-0123456789IN")) all[static_cast<unsigned char>(c)] = token::number;
            all['t'] = all['f'] = token::boolean;
            all['n'] = token::null;
            all['"'] = token::string;
            all['['] = token::list;
            all['{'] = token::object;
            return all;
        }();
        return kinds[static_cast<unsigned char>(sign(at.at))];
    }

    KEEPSAKE_INLINE token take(place& at, std::string_view& text, std::string& scratch) override {
        const token kind = peek(at);
        if (kind == token::fault || kind >= token::list) return kind;
        if (kind != token::string) return take_bare(at, kind, text) ? kind : token::fault;
        const char* const first = text_at(at.at++);
        if (has_escapes_) return parse_string(first, end(), scratch, text) != nullptr ? kind : token::fault;
        const char* last = text_at(at.at) - 1;
        while (*last != '"') --last;
        return text = {first + 1, last}, kind;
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
        if (is_held_) return leap(at);
        const std::uint64_t after = pass(at.at, depth);
        return after != 0 && (at.at = after, true);
    }

    KEEPSAKE_INLINE bool leap(place& at) override { return sign(at.at) != '\0' && (at.at = past_value(at.at), true); }

    [[nodiscard]] std::size_t count_items(const place& container) override {
        if (is_held_) return ends_[ends_[container.offset()] - 1];
        const std::uint64_t to_value = *text_at(container.at) == '{' ? 3 : 1;
        if (nesting_of(sign(container.at + 1)) < 0) return 0;
        std::size_t count = 1;
        for (std::uint64_t at = past_value(container.at + to_value); sign(at) == ','; at = past_value(at + to_value))
            ++count;
        return count;
    }

    bool find(const place& object, std::string_view key, bool any_case, member_place& found) override {
        bool is_found = false;
        for (std::uint64_t at = object.at;
             sign(at + 2) == ':' && (at == object.at ? sign(at + 1) != '}' : sign(at) == ',');
             at = past_value(at + 3)) {
            const place name(this, at + 1, object.view);
            if (const char first = text_at(name.at)[1]; (first | 0x20) != (key[0] | 0x20) && first != '\\') continue;
            if (is_key(name, key)) {
                found = {name, {this, at + 3, object.view}};
                is_found = true;
            } else if (any_case && may_be_key(name, key)) {
                return source::find(object, key, true, found);
            }
        }
        return is_found;
    }

    direct read_direct(reader& r, const read_table& type, void* out) override;

    bool read_level(place& at, value& out) override { return read_level_in(*this, at, out); }

    bool slice(place& at, value& out) override {
        if (!is_held_ && owner_ != this) return owner_->slice(at, out);
        if (!is_held_ && copy_.empty()) copy_ = text_;
        if (!is_held_ && !hold(copy_)) return false;
        out = value(unread(at));
        return leap(at);
    }

    /// Checks all of the text, and goes on with `copy`, which lasts as long as this does.
    KEEPSAKE_COLD bool hold(std::string_view copy) {
        ends_.resize(count_);
        text_ = copy;
        return is_held_ = pass(0, 0) == count_;
    }

    /// Whether an object opens there that is as short as a reference: one key, and one token after it.
    [[nodiscard]] KEEPSAKE_INLINE bool has_one_token(const place& at) const {
        return sign(at.at + 4) == '}' && *text_at(at.at) == '{';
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
               (spelled[name.size()] == '"' || spelled.find('\\') != std::string_view::npos);
    }

    /// Easy Save 3 writes an integer key with no quotes.
    [[nodiscard]] KEEPSAKE_COLD bool has_bare_key(std::uint64_t at) const {
        return lenient_ && sign(at) != '\0' && is_bare_key(bare_text(at));
    }

    KEEPSAKE_INLINE bool take_bare(place& at, token kind, std::string_view& text) const {
        const char* const first = text_at(at.at);
        const char* last = nullptr;
        if (kind == token::number) {
            last = skip_number(first, end());
            if (last == nullptr) last = past_non_finite(at.at);
        } else if (bool flag = false; kind == token::boolean) {
            last = parse_boolean(first, end(), flag);
        } else if (starts_with(first, end(), "null")) {
            last = first + 4;
        }
        return take_until(at, last) && (text = {first, last}, true);
    }

    [[nodiscard]] KEEPSAKE_COLD const char* past_non_finite(std::uint64_t at) const {
        return lenient_ && is_non_finite(bare_text(at)) ? text_at(at) + bare_text(at).size() : nullptr;
    }

    /// The index has checked all of a string but its escapes.
    [[nodiscard]] KEEPSAKE_INLINE bool is_scalar(std::uint64_t at) {
        place one(this, at, 0);
        std::string_view ignored;
        const token kind = peek(one);
        if (kind == token::string) return !has_escapes_ || has_good_escapes(at);
        return kind != token::fault && take_bare(one, kind, ignored);
    }

    [[nodiscard]] KEEPSAKE_NOINLINE bool has_good_escapes(std::uint64_t at) const {
        std::string_view spelled(text_at(at), text_at(at + 1));
        std::string scratch;
        return spelled.find('\\') == std::string_view::npos ||
               parse_string(text_at(at), end(), scratch, spelled) != nullptr;
    }

    /// Checks one value, and gives the token after it, or 0. It notes the ends of containers if `ends_` has room.
    KEEPSAKE_INLINE std::uint64_t pass(std::uint64_t at, std::size_t depth) {
        return nesting_of(sign(at)) > 0 ? pass_container(at, depth) : is_scalar(at) ? at + 1 : 0;
    }

    KEEPSAKE_NOINLINE std::uint64_t pass_container(std::uint64_t start, std::size_t depth) {
        const char opener = *text_at(start);
        if (depth >= max_depth_) return 0;
        std::uint64_t at = start + 1;
        std::uint32_t count = 0;
        for (bool has_more = sign(at) != opener + 2; has_more; at += has_more ? 1 : 0, ++count) {
            if (opener == '{') {
                if (!(sign(at) == '"' ? is_scalar(at) : has_bare_key(at)) || sign(at + 1) != ':') return 0;
                at += 2;
            }
            at = pass(at, depth + 1);
            if (at == 0) return 0;
            has_more = sign(at) == ',';
        }
        if (sign(at++) != opener + 2) return 0;
        if (ends_.empty()) return at;
        ends_[static_cast<std::size_t>(start)] = static_cast<std::uint32_t>(at);
        ends_[static_cast<std::size_t>(at - 1)] = count;
        return at;
    }

    KEEPSAKE_INLINE std::uint64_t past_value(std::uint64_t at) {
        return nesting_of(sign(at)) > 0 ? past_container(at) : at + 1;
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
    std::vector<std::uint32_t> index_;
    const std::uint32_t* tokens_ = nullptr;
    std::size_t count_ = 0;
    /// For a token that opens a container, the token after its closer, or 0 if that is not known yet. For the
    /// closer of one that has been checked, how many items it has.
    std::vector<std::uint32_t> ends_;
    std::uint64_t leapt_ = 0;
    bool lenient_;
    bool has_escapes_ = true;
    bool is_held_ = false;
    std::size_t max_depth_;
    std::string copy_;
    std::unique_ptr<key_trail> trail_;
};

}  // namespace keepsake::detail
