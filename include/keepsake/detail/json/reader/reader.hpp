#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/reader/key_order.hpp>
#include <keepsake/detail/json/reader/table.hpp>
#include <keepsake/detail/json/reader/text_policy.hpp>
#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/text/strings.hpp>

namespace keepsake::detail {

/// A place in simdjson's index. It points at the offset of a token's first byte.
using token = const std::uint32_t*;

/// Reads every value in the reader's place, in a text where some stand elsewhere.
class detour {
public:
    virtual ~detour() = default;
    virtual bool read(const read_table& type, void* out) = 0;
    /// Asked before an empty list or object is taken for what it seems.
    virtual bool is_empty(token /*opener*/) { return true; }
};

/// What else changes where the root has pointers.
class link_hooks {
public:
    /// In place of the table's `put`, as the part may have to wait.
    virtual bool put(const read_table& type, void* out, part_source& from, token where) = 0;
    virtual bool read_kept(value::object& out) = 0;
    /// `out` is where the record at `where` keeps its own object or its unknown keys.
    virtual void note_holder(value::object& out, token where) = 0;

protected:
    ~link_hooks() = default;
};

/// The objects of old versions that a read has met, migrated. A try that meets one stops. The next, which lets faults
/// pass, only looks for the others, and the text is then read anew with all of them replaced.
struct migrations {
    struct object {
        std::size_t size;
        std::string text;
        std::vector<warning> warnings;
    };

    /// The game's, whatever the try has.
    const read_options& options;
    /// By offset.
    std::map<std::size_t, object> found{};
    bool is_searching = false;
    /// How many values the tries have left blank.
    std::size_t postponed = 0;
    std::uint64_t steps_run = 0;
};

/// A cursor over the tokens of one text, and the state of the read.
///
/// Every function that reads returns false on failure. A value that does not fit leaves `notes.failure`; text that is
/// not JSON may leave nothing, as `syntax_checker` words that afterwards.
class reader final : public text_policy {
public:
    reader(std::string_view json, token first, const read_options& settings)
        : text_policy(json, settings),
          at(first),
          quoted_numbers(settings.lenient),
          max_depth_(settings.limits.max_depth) {}

    token at;
    std::size_t depth = 0;
    std::string scratch;
    bool quoted_numbers;
    /// The list or map whose field is declared with `.drop_unknown()`.
    token dropping = nullptr;
    /// The tag of the variant whose alternative is being read: it is not one of that record's keys.
    struct variant_tag {
        token object = nullptr;
        token key = nullptr;
        std::string_view name;
    } tag;
    /// The key of a map that is being read, which is text whatever its type.
    token map_key = nullptr;
    detour* detours = nullptr;
    link_hooks* links = nullptr;
    migrations* migrated = nullptr;
    /// Unity's table of references, and the row of it that is being read.
    token table_of_rows = nullptr;
    struct table_row {
        token object = nullptr;
        token type = nullptr;
        std::string_view id;
    } row;
    struct field_in {
        token object = nullptr;
        std::size_t field = no_index;
    };
    /// The record that is an entry of a map, and the field that holds its key.
    field_in keyed;
    /// The record of `.otherwise`, and the field that will get the whole object. No key is unknown to it.
    field_in keeper;
    /// The record, if any, whose fields are to be noted as given, and where.
    struct {
        token object = nullptr;
        given_fields* fields = nullptr;
    } given;
    /// Values that a repeated key replaces, where reading both would mix them: found now, and known from a first try.
    std::vector<token> superseded_found, superseded;
    bool starts_over = false;
    key_order order;

    /// The first byte of a token, or NUL at the end. Nothing moves past a NUL.
    [[nodiscard]] KEEPSAKE_INLINE char peek(token which) const { return *which < size_ ? text_[*which] : '\0'; }
    [[nodiscard]] KEEPSAKE_INLINE char peek() const { return peek(at); }
    [[nodiscard]] KEEPSAKE_INLINE const char* text_at(token which) const { return text_ + *which; }
    [[nodiscard]] KEEPSAKE_INLINE const char* here() const { return text_at(at); }
    [[nodiscard]] bool at_end() const { return *at == size_; }

    KEEPSAKE_INLINE bool take(char c) {
        if (peek() != c) return false;
        ++at;
        return true;
    }

    /// Moves on if a number or literal that was parsed up to `last` is the whole token.
    KEEPSAKE_INLINE bool take_until(const char* last) {
        if (last == nullptr || (last != text_at(at + 1) && !is_space(*last))) return false;
        ++at;
        return true;
    }

    KEEPSAKE_INLINE bool take_null() { return starts_with(here(), end(), "null") && take_until(here() + 4); }

    /// `text` lasts until the next string is taken.
    KEEPSAKE_INLINE bool take_string(std::string_view& text) {
        if (peek() != '"' || parse_string(here(), end(), scratch, text) == nullptr) return false;
        ++at;
        return true;
    }

    /// As `take_string`, for a string that has been passed or is yet to come.
    bool string_at(token where, std::string_view& text) {
        return parse_string(text_at(where), end(), scratch, text) != nullptr;
    }

    /// When lenient, also a bare integer, as Easy Save 3 writes one.
    KEEPSAKE_INLINE bool take_key(std::string_view& text) {
        return (take_string(text) || take_bare_key(text)) && take(':');
    }

    KEEPSAKE_NOINLINE bool take_bare_key(std::string_view& text) {
        return options.lenient && take_bare_number(text) && is_bare_key(text);
    }

    [[nodiscard]] KEEPSAKE_INLINE bool is_key(token where, std::string_view name) const {
        return size_ - *where >= name.size() + 2 && peek(where) == '"' && text_at(where)[name.size() + 1] == '"' &&
               std::string_view(text_at(where) + 1, name.size()) == name;
    }

    /// The token after the value at `where`. Nothing is validated.
    [[nodiscard]] token past_value(token where) const {
        for (std::ptrdiff_t open = 0; peek(where) != '\0';) {
            open += nesting_of(peek(where++));
            if (open <= 0) break;
        }
        return where;
    }

    /// At least as many as the list at `where` has elements. Nothing is validated.
    [[nodiscard]] std::size_t most_elements(token where) const {
        std::size_t count = 1;
        for (std::ptrdiff_t open = 1; open != 0 && *++where < size_;) {
            const char c = text_[*where];
            open += nesting_of(c);
            count += static_cast<std::size_t>(c == ',') & static_cast<std::size_t>(open == 1);
        }
        return count;
    }

    /// The value of a key that has no escape, in the object at `where`, or null. Nothing is validated.
    [[nodiscard]] KEEPSAKE_NOINLINE token member_of(token where, std::string_view name) const {
        while ((peek(where) == '{' || peek(where) == ',') && peek(where + 1) != '\0' && peek(where + 2) == ':') {
            if (is_key(where + 1, name)) return where + 3;
            where = past_value(where + 3);
        }
        return nullptr;
    }

    /// Whether the object at `where` may be a row that was kept and then written in place of a reference. It has an
    /// `$id` and a `$type`, whatever its hierarchy's tags look like, and may have more of its kind under `$rows`.
    [[nodiscard]] bool is_inline_row(token where) const {
        return member_of(where, "$id") != nullptr && member_of(where, "$type") != nullptr;
    }

    /// The class of the row that is being read, as Newtonsoft would spell it: `Namespace.Class, Assembly`.
    std::string row_tag() {
        std::string spelled;
        const auto add = [&](std::string_view before, std::string_view key, std::string_view after) {
            const token part = member_of(row.type, key);
            std::string_view text;
            if (part != nullptr && peek(part) == '"' && string_at(part, text) && !text.empty())
                spelled += concat({before, text, after});
        };
        add("", "ns", ".");
        add("", "class", "");
        add(", ", "asm", "");
        return spelled;
    }

    /// Whether the text seems to have Unity's table of references.
    bool has_rows() {
        if (!has_rows_) has_rows_ = std::string_view(text_, size_).find(R"(RefIds")") != std::string_view::npos;
        return *has_rows_;
    }

    /// For a value that another round will have new text for: only a try that is searching goes on.
    bool postpone() { return ++migrated->postponed, migrated->is_searching; }

    [[nodiscard]] bool must_start_over() const {
        return starts_over || (superseded.empty() && !superseded_found.empty());
    }

    KEEPSAKE_INLINE bool read(const read_table& type, void* out) {
        if (detours != nullptr && type.kind >= shape::bytes) [[unlikely]]
            return detours->read(type, out);
        return type.operations.read(*this, type, out);
    }

    /// Adds a part to a list, a set or a map, or runs an adapter.
    KEEPSAKE_INLINE bool put(const read_table& type, void* out, part_source& from, token where) {
        if (links != nullptr) [[unlikely]]
            return links->put(type, out, from, where) || explain_refusal(from, where);
        return type.operations.put(out, from) || explain_refusal(from, where);
    }

    /// After a `put` has failed: gives the error, if it was the container that refused the part. Always false.
    KEEPSAKE_COLD bool explain_refusal(part_source& from, token where) {
        if (const auto most = std::exchange(from.full_at, std::nullopt)) return fail(*where, too_many_elements(*most));
        return std::exchange(from.met_nan, false) &&
               fail(*where, make_diagnostic(errc::invalid_value, complaint::nan_key));
    }

    /// When lenient, `null` is an empty list, map or string, as other programs write one that was never set.
    KEEPSAKE_COLD bool null_or_mismatch(std::string_view expected) {
        if (options.lenient && take_null()) return true;
        return reject(*at, errc::type_mismatch, expected,
                      peek() == 'n' ? lenient_advice(options, "take it for an empty one") : "");
    }

    /// Calls `item()` for each item of the list or object that opens here.
    template <class Item> KEEPSAKE_INLINE bool each_item(char closer, Item item) {
        if (depth++ >= max_depth_) return false;
        ++at;
        if (peek() != closer) {
            do {
                if (!item()) return false;
            } while (take(','));
        } else if (detours != nullptr && !detours->is_empty(at - 1)) {
            return false;
        }
        --depth;
        return take(closer);
    }

    /// Calls `element()` for each element of the list that opens here, and drops those that may be dropped.
    template <class Element> KEEPSAKE_INLINE bool each_element(Element element) {
        const bool drop_unknown = dropping == at;
        const std::size_t inside = depth + 1;
        return each_item(']', [&] {
            const token start = at;
            return element() || drop(start, inside, drop_unknown);
        });
    }

    /// Validates one value and moves past it.
    KEEPSAKE_NOINLINE bool skip_value() {
        std::string_view ignored;
        switch (peek()) {
            case '"': return take_string(ignored);
            case '[': return take_empty(']') || each_item(']', [&] { return skip_value(); });
            case '{': return take_empty('}') || each_item('}', [&] { return take_key(ignored) && skip_value(); });
            case 'n': return take_null();
            case 't':
            case 'f': {
                bool flag = false;
                return take_until(parse_boolean(here(), end(), flag));
            }
            default: return take_bare_number(ignored);
        }
    }

    /// A number or, when lenient, a bare NaN or infinity.
    bool take_bare_number(std::string_view& text) {
        const char* const first = here();
        const char* last = skip_number(first, end());
        if (last == nullptr && options.lenient && !at_end() && is_non_finite(bare_text(*at))) {
            last = first + bare_text(*at).size();
        }
        if (!take_until(last)) return false;
        text = {first, static_cast<std::size_t>(last - first)};
        return true;
    }

    KEEPSAKE_COLD bool mismatch(std::string_view expected) { return reject(*at, errc::type_mismatch, expected); }

    /// After the value at `start` has failed: skips it with a warning, if it may be dropped.
    KEEPSAKE_COLD bool drop(token start, std::size_t start_depth, bool drop_unknown) {
        if (!may_drop(drop_unknown)) return false;
        diagnostic cause = take_failure();
        at = start;
        depth = start_depth;
        return skip_value() && (dropped(*start, std::move(cause)), true);
    }

private:
    /// 1 for a bracket or a brace that opens, and -1 for one that closes. The two differ in one bit.
    static int nesting_of(char c) { return static_cast<int>((c | 0x20) == '{') - static_cast<int>((c | 0x20) == '}'); }

    bool take_empty(char closer) { return peek(at + 1) == closer && depth < max_depth_ && (at += 2, true); }

    std::size_t max_depth_;
    std::optional<bool> has_rows_;
};

}  // namespace keepsake::detail
