#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/compiler.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/json/options.hpp>
#include <keepsake/json/reader/key_order.hpp>
#include <keepsake/json/text/findings.hpp>
#include <keepsake/json/text/numbers.hpp>
#include <keepsake/json/text/strings.hpp>
#include <keepsake/json/text/syntax.hpp>

namespace keepsake::detail {

/// A place in simdjson's index. It points at the offset of a token's first byte.
using token = const std::uint32_t*;

/// In the context of a read whose text the save guard made up. No adapter need accept that, so the guard must be able
/// to tell their errors from all others.
struct made_up_text {
    std::string_view refusal = "an adapter refused a made-up value";
};

/// A cursor over the tokens of one text, and the state of the read.
///
/// Every function that reads returns false on failure. A value that does not fit leaves `notes.failure`; text that is
/// not JSON may leave nothing, as `syntax_checker` words that afterwards.
class reader {
public:
    reader(std::string_view json, token first, const read_options& settings)
        : options(settings),
          at(first),
          notes(settings.limits.max_warnings),
          quoted_numbers(settings.lenient),
          text_(json.data()),
          size_(json.size()),
          max_depth_(settings.limits.max_depth) {}

    const read_options& options;
    token at;
    std::size_t depth = 0;
    findings notes;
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
    /// How many times a fallback has stood in for an unknown name.
    std::size_t fallbacks = 0;
    /// Values that a repeated key replaces, where reading both would mix them: found now, and known from a first try.
    std::vector<token> superseded_found, superseded;
    /// The keys of the free-form objects that are open.
    std::vector<std::pair<token, std::size_t>> open_keys;
    key_order order;

    /// The first byte of a token, or NUL at the end. Nothing moves past a NUL.
    [[nodiscard]] KEEPSAKE_INLINE char peek(token which) const { return *which < size_ ? text_[*which] : '\0'; }
    [[nodiscard]] KEEPSAKE_INLINE char peek() const { return peek(at); }
    [[nodiscard]] KEEPSAKE_INLINE const char* text_at(token which) const { return text_ + *which; }
    [[nodiscard]] KEEPSAKE_INLINE const char* here() const { return text_at(at); }
    [[nodiscard]] KEEPSAKE_INLINE const char* end() const { return text_ + size_; }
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

    /// Calls `item()` for each item of the list or object that opens here.
    template <class Item> KEEPSAKE_INLINE bool each_item(char closer, Item item) {
        if (depth++ >= max_depth_) return false;
        ++at;
        if (peek() != closer) {
            do {
                if (!item()) return false;
            } while (take(','));
        }
        --depth;
        return take(closer);
    }

    /// Validates one value and moves past it.
    KEEPSAKE_NOINLINE bool skip_value() {
        std::string_view ignored;
        switch (peek()) {
            case '"': return take_string(ignored);
            case '[': return each_item(']', [&] { return skip_value(); });
            case '{': return each_item('}', [&] { return take_string(ignored) && take(':') && skip_value(); });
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
        if (last == nullptr && options.lenient && !at_end() && is_non_finite(bare_text(at))) {
            last = first + bare_text(at).size();
        }
        if (!take_until(last)) return false;
        text = {first, static_cast<std::size_t>(last - first)};
        return true;
    }

    /// What a message calls the value at `where`.
    [[nodiscard]] KEEPSAKE_COLD std::string found_at(token where) const {
        switch (peek(where)) {
            case '\0': return "nothing";
            case '[': return "a list";
            case '{': return "an object";
            case '"': {
                const char* const first = text_at(where) + 1;
                const char* const last = skip_string(first - 1, end()) - 1;
                return concat({"the string ", in_quotes({first, static_cast<std::size_t>(last - first)})});
            }
            default: return excerpt(bare_text(where));
        }
    }

    KEEPSAKE_COLD bool fail(token where, diagnostic what) {
        notes.failure = finding{*where, std::move(what)};
        return false;
    }

    /// The value at `where` is not what was expected.
    KEEPSAKE_COLD bool reject(token where, errc code, std::string_view expected, std::string_view detail = {}) {
        return fail(where, make_diagnostic(code, detail, expected, found_at(where)));
    }

    KEEPSAKE_COLD bool mismatch(std::string_view expected) { return reject(at, errc::type_mismatch, expected); }

    KEEPSAKE_COLD void warn(token where, errc code, std::string_view detail) {
        if (notes.admit_warning()) notes.add_admitted(*where, make_diagnostic(code, detail));
    }

    KEEPSAKE_COLD void warn_taken(token where, errc cause, std::string_view found, std::string_view name) {
        warn(where, cause, concat({in_quotes(found), " was taken for ", in_quotes(name)}));
    }

    /// Each is false if the options make it an error.
    bool unknown_key(token key) {
        return apply(options.unknown_keys, key, errc::unknown_key, "no field has this key", ", so it was skipped");
    }
    bool repeated_key(token key) {
        return apply(options.duplicate_keys, key, errc::duplicate_key, "the key is given twice", "; the last one wins");
    }

    /// Passes on what an adapter said about the value at `where`. False if it failed.
    KEEPSAKE_NOINLINE bool absorb(token where, const result<void>& status) {
        for (const warning& note : status.warnings()) notes.warn(*where, note);
        if (status) return true;
        const auto* const made_up = options.context.find<made_up_text>();
        return fail(where,
                    made_up != nullptr ? make_diagnostic(errc::invalid_value, made_up->refusal) : status.error());
    }

    /// After the value at `start` has failed: skips it with a warning, if salvage or `.drop_unknown()` allows.
    KEEPSAKE_COLD bool drop(token start, std::size_t start_depth, bool drop_unknown) {
        if (!notes.failure || notes.failure->what.code == errc::missing_context) return false;
        if (!options.salvage && !(drop_unknown && notes.failure->what.code == errc::unknown_name)) return false;
        diagnostic cause = std::move(notes.failure->what);
        notes.failure.reset();
        at = start;
        depth = start_depth;
        if (!skip_value()) return false;
        cause.code = errc::dropped_value;
        cause.path.clear();
        cause.detail += cause.detail.empty() ? "it was left out" : "; it was left out";
        notes.warn(*start, std::move(cause));
        return true;
    }

private:
    [[nodiscard]] std::string_view bare_text(token where) const { return bare_token({text_at(where), size_ - *where}); }

    KEEPSAKE_NOINLINE bool apply(key_policy policy, token key, errc code, std::string_view cause,
                                 std::string_view outcome) {
        if (policy == key_policy::reject) return fail(key, make_diagnostic(code, cause));
        if (policy == key_policy::warn && notes.admit_warning()) {
            notes.add_admitted(*key, make_diagnostic(code, concat({cause, outcome})));
        }
        return true;
    }

    const char* text_;
    std::size_t size_;
    std::size_t max_depth_;
};

/// Reads one value into an object whose type only the function knows.
using read_function = bool (*)(reader&, void*);

template <class Model> KEEPSAKE_INLINE bool read_value(reader& r, typename Model::type& out);

template <class Model> KEEPSAKE_NOINLINE bool read_erased(reader& r, void* out) {
    return read_value<Model>(r, *static_cast<typename Model::type*>(out));
}

/// Calls `element()` for each element of the list that opens here, and drops those that may be dropped.
template <class Element> KEEPSAKE_INLINE bool each_element(reader& r, Element element) {
    const bool drop_unknown = r.dropping == r.at;
    const std::size_t inside = r.depth + 1;
    return r.each_item(']', [&] {
        const token start = r.at;
        return element() || r.drop(start, inside, drop_unknown);
    });
}

}  // namespace keepsake::detail
