#pragma once

#include <cstddef>
#include <string_view>

#include <keepsake/detail/json/predict/key_trail.hpp>
#include <keepsake/detail/json/predict/predictor.hpp>
#include <keepsake/detail/load/load_policy.hpp>

namespace keepsake::detail {

/// Validates values that no field takes, and moves past them. It builds nothing, and goes by the `key_trail`.
class skipper {
public:
    using link = key_trail::link;

    skipper(predictor& c, std::string_view text, key_trail& trail) : c_(c), text_(text), trail_(trail) {}

    /// `owner` is the key whose value it is, or 0.
    KEEPSAKE_INLINE const char* value(const char* p, link owner) {
        if (c_.end - p <= string_step + 1) [[unlikely]]
            return any_value(p, owner);
        if (*p == '"') {
            const std::size_t size = bytes_before(block(p + 1).specials(), block(p + 1 + block::size).specials());
            return p[1 + size] == '"' ? p + 2 + size : string(p);
        }
        if (*p <= '9') return number(p);
        if (*p == '[') return p[1] == ']' && c_.depth_left != 0 ? p + 2 : list(p, owner);
        if (*p == '{') return object(p, owner);
        if (*p == 'n') return starts_with(p, c_.end, "null") ? p + 4 : nullptr;
        bool flag = false;
        return parse_boolean(p, c_.end, flag);
    }

    // The unknown keys of a record have a trail of their own. `last` is the one before, or 0, and is moved on.

    /// Skips the members from the comma or the brace at `p` on whose keys are known to be none of `names`.
    KEEPSAKE_NOINLINE const char* unknown_members(const char* p, const name_table& names, link& last,
                                                  load_policy& policy) {
        const key_policy rule = policy.options.unknown_keys;
        for (link key = find(p, after(last, names)); trail_[key].unknown_to == &names;
             key = find(p, trail_[key].next)) {
            last = key;
            const bool is_quiet =
                rule == key_policy::ignore || (rule == key_policy::warn && policy.notes.count_past_cap());
            if (!is_quiet && !policy.unknown_key(static_cast<std::size_t>(c_.past_space(p + 1) - text_.data())))
                return nullptr;
            p = value(p + trail_[key].size, key);
            if (p == nullptr) return nullptr;
            if (c_.next_is(p, ',')) continue;
            p = c_.past_space(p);
            if (!c_.next_is(p, ',')) break;
        }
        return p;
    }

    /// Notes that the key from `p` to `its_value` is none of `names`.
    void add_unknown(const char* p, const char* its_value, const name_table& names, link& last) {
        const link added = trail_.add(text_, p, its_value, {.unknown_to = &names, .next = after(last, names)});
        after(last, names) = added;
        last = added;
    }

private:
    link& after(link last, const name_table& names) { return last != 0 ? trail_[last].next : trail_.first_in(names); }

    /// The key at `p`, if it is `guess` or one of the few after that, as an object may lack some. Otherwise 0.
    KEEPSAKE_INLINE link find(const char* p, link guess) {
        if (key_trail::is_at(trail_[guess], text_, p)) [[likely]]
            return guess;
        return find_later(p, guess);
    }

    KEEPSAKE_NOINLINE link find_later(const char* p, link guess) {
        for (int tries = 0; tries < 3 && guess != 0; ++tries) {
            guess = trail_[guess].next;
            if (key_trail::is_at(trail_[guess], text_, p)) return guess;
        }
        return 0;
    }

    KEEPSAKE_INLINE const char* number(const char* p) const {
        const bool negative = *p == '-';
        const char* const first = p + static_cast<int>(negative);
        const block_mask others = block(p).non_digits().without_first(negative);
        if (!others.without_first(true)) return long_number(p);
        const char* last = p + others.first();
        if ((last == first) | ((*first == '0') & (last != first + 1))) return nullptr;
        if (*last == '.') {
            const char* const point = last;
            last = p + others.without_first(true).first();
            if (last == point + 1) return nullptr;
        }
        return (*last | 0x20) == 'e' ? long_number(p) : last;
    }

    KEEPSAKE_NOINLINE const char* long_number(const char* p) const { return skip_number(p, c_.end); }

    KEEPSAKE_NOINLINE const char* string(const char* p) {
        std::string_view ignored;
        return predict_prose(c_, p, ignored);
    }

    /// For the end of the text, where a block cannot be read.
    KEEPSAKE_NOINLINE const char* any_value(const char* p, link owner) {
        bool flag = false;
        switch (p != c_.end ? *p : '\0') {
            case '"': return string(p);
            case '[': return list(p, owner);
            case '{': return object(p, owner);
            case 'n': return starts_with(p, c_.end, "null") ? p + 4 : nullptr;
            case 't':
            case 'f': return parse_boolean(p, c_.end, flag);
            default: return long_number(p);
        }
    }

    KEEPSAKE_NOINLINE const char* list(const char* p, link owner) {
        return predict_items(c_, p, '[', [this, owner](const char* at) { return value(at, owner); });
    }

    KEEPSAKE_NOINLINE const char* object(const char* p, link owner) {
        if (!c_.open(p, '{')) return nullptr;
        link key = trail_[owner].inner;
        if (!key_trail::is_at(trail_[key], text_, p)) [[unlikely]] {
            if (const char* const next = c_.past_space(p + 1); c_.next_is(next, '}')) return c_.close(next, '}');
            p = learn(p, key, {});
            trail_[owner].inner = key;
        } else {
            p += trail_[key].size;
        }
        while (p != nullptr && (p = value(p, key)) != nullptr) {
            if (!c_.next_is(p, ',')) {
                p = c_.past_space(p);
                if (!c_.next_is(p, ',')) return c_.close(p, '}');
            }
            const link last = key;
            key = find(p, trail_[last].next);
            if (key != 0) [[likely]] {
                p += trail_[key].size;
            } else {
                // The values of a map are alike, though its keys are not.
                link added = 0;
                p = learn(p, added, {.next = trail_[last].next, .inner = trail_[last].inner});
                trail_[last].next = key = added;
            }
        }
        return nullptr;
    }

    /// Moves from a comma or a brace to the value of a new key.
    KEEPSAKE_NOINLINE const char* learn(const char* p, link& added, key_trail::key like) {
        std::string_view ignored;
        const char* const next = past_key(c_, c_.past_space(p + 1), ignored);
        if (next != nullptr) added = trail_.add(text_, p, next, like);
        return next;
    }

    predictor& c_;
    std::string_view text_;
    key_trail& trail_;
};

}  // namespace keepsake::detail
