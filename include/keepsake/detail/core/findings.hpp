#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>

namespace keepsake::detail {

/// The words of the warnings and errors that every format gives.
namespace complaint {
inline constexpr std::string_view holds_null =
    "an optional that holds null would read back as empty; empty it, or wrap what it holds in a struct";
inline constexpr std::string_view only_base =
    "the object is of a derived class, and only its base would be saved; save it as its own type, or "
    "through a pointer to a base that lists its `subclasses`";
inline constexpr std::string_view inherited_tag =
    "a subclass gives this tag too, and would be saved as its base; make the function of .told_by(...) give each "
    "class's own tag, from its construction on";
inline constexpr std::string_view made_up = "an adapter refused a made-up value";
inline constexpr std::string_view nan_key = "a key with NaN in it cannot be sorted among the others";
inline constexpr std::string_view other_key = "the value's own key differs from its key in the map";
inline constexpr std::string_view no_tag = "the object's class has no tag; add it to the `subclasses` of its base";
inline constexpr std::string_view untagged = "what .otherwise keeps must be an object with a tag";
inline constexpr std::string_view no_value = "the variant holds no value";
}  // namespace complaint

/// The remark that a lenient read would take the text. Empty where the game cannot ask for one.
KEEPSAKE_COLD inline std::string lenient_advice(const read_options& options, std::string_view purpose = "accept it") {
    return options.caller.fixes_options ? "" : concat({"set read_options.lenient to ", purpose});
}

class source;

/// Where a value stands: at a position that only its source understands or, with no source, at a byte offset.
struct place {
    place(std::size_t offset = 0) : at(offset) {}
    place(source* within, std::uint64_t position, std::size_t seen_in) : in(within), view(seen_in), at(position) {}

    source* in = nullptr;
    /// The migrated object through which the reader came to it, counted from 1. It only decides the path.
    std::size_t view = 0;
    /// It comes last, so that copying a place does not wait for the store that has just moved it on.
    std::uint64_t at;

    [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(at); }
    bool operator==(const place& other) const { return in == other.in && at == other.at; }
    bool operator<(const place& other) const { return in != other.in ? std::less<>()(in, other.in) : at < other.at; }
};

/// A diagnostic and its place. Its own `path`, if any, continues from the value there.
struct finding {
    place where;
    diagnostic what;
};

KEEPSAKE_COLD inline diagnostic depth_error(std::size_t max_depth) {
    return make_diagnostic(errc::too_deep, concat({"lists and objects nest more than ", std::to_string(max_depth),
                                                   " deep, the limit in limits.max_depth"}));
}

KEEPSAKE_COLD inline diagnostic size_error(std::size_t max_size) {
    return make_diagnostic(errc::too_large, concat({"the text is longer than ", std::to_string(max_size),
                                                    " bytes, the limit in limits.max_size"}));
}

/// The error and the warnings of one read or write, while it runs.
class findings {
public:
    explicit findings(std::size_t max_warnings) : max_warnings_(max_warnings) {}

    std::optional<finding> failure;
    /// Those within the cap, in the order in which they came.
    std::vector<finding> warnings;

    [[nodiscard]] bool empty() const { return !failure && count() == 0; }

    /// How many warnings there were, those past the cap too.
    [[nodiscard]] std::size_t count() const { return count_ + dropped_; }

    /// Counts a warning. False if it is past the cap, when there is no need to word it.
    bool admit_warning() { return count_++ < max_warnings_; }

    /// Counts a warning only if it is past the cap.
    KEEPSAKE_INLINE bool count_past_cap() {
        if (count_ < max_warnings_) return false;
        ++count_;
        return true;
    }

    KEEPSAKE_COLD void add_admitted(place where, diagnostic what) { warnings.push_back({where, std::move(what)}); }

    /// Dropped values have an allowance of their own, so that harmless warnings cannot hide them.
    KEEPSAKE_COLD void warn(place where, diagnostic what) {
        const bool allowed = what.code == errc::dropped_value && dropped_++ < max_warnings_;
        if (allowed || admit_warning()) add_admitted(where, std::move(what));
    }

    /// How much had been found at some time.
    struct mark {
        std::size_t kept, count, dropped;
    };
    [[nodiscard]] mark now() const { return {warnings.size(), count_, dropped_}; }

    /// Forgets the error and the later warnings, as their values are to be read again.
    KEEPSAKE_NOINLINE void go_back(mark to) {
        failure.reset();
        while (warnings.size() > to.kept) warnings.pop_back();
        count_ = to.count;
        dropped_ = to.dropped;
    }

    /// After the text has been edited.
    template <class NewOffset> void shift(NewOffset new_offset) {
        for (finding& note : warnings) note.where.at = new_offset(note.where.offset());
        if (failure) failure->where.at = new_offset(failure->where.offset());
    }

    /// Adds the warning that stands for those past the cap.
    [[nodiscard]] result<void> count_the_rest(result<void> outcome) const {
        if (count_ > max_warnings_) {
            outcome.warn(make_diagnostic(errc::more_warnings, concat({std::to_string(count_ - max_warnings_),
                                                                      " more warnings, past limits.max_warnings"})));
        }
        return outcome;
    }

private:
    std::size_t count_ = 0;
    std::size_t dropped_ = 0;
    std::size_t max_warnings_;
};

}  // namespace keepsake::detail
