#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/error.hpp>
#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

/// In the context of a read whose options the game cannot set, such as a store's.
struct fixed_options {};
inline constexpr fixed_options options_are_fixed;

/// The remark that a lenient read would take the text. Empty where the game cannot ask for one.
KEEPSAKE_COLD inline std::string lenient_advice(const read_options& options, std::string_view purpose = "accept it") {
    return options.context.find<fixed_options>() != nullptr ? "" : concat({"set read_options.lenient to ", purpose});
}

/// A diagnostic at a byte offset. Its own `path`, if any, continues from the value there.
struct finding {
    std::size_t offset;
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

    [[nodiscard]] bool empty() const { return !failure && count_ == 0 && warnings_.empty(); }

    /// Of warnings, those past the cap too.
    [[nodiscard]] std::size_t count() const { return count_ + dropped_; }

    /// Counts a warning. False if it is past the cap, when there is no need to word it.
    bool admit_warning() { return count_++ < max_warnings_; }

    KEEPSAKE_COLD void add_admitted(std::size_t offset, diagnostic what) { warnings_.emplace(offset, std::move(what)); }

    /// Dropped values have an allowance of their own, so that harmless warnings cannot hide them.
    KEEPSAKE_COLD void warn(std::size_t offset, diagnostic what) {
        const bool allowed = what.code == errc::dropped_value && dropped_++ < max_warnings_;
        if (allowed || admit_warning()) add_admitted(offset, std::move(what));
    }

    /// After bytes have been put in at `offset`.
    void shift(std::size_t offset, std::size_t by) {
        std::multimap<std::size_t, diagnostic> moved;
        for (auto& [at, what] : warnings_) moved.emplace(at < offset ? at : at + by, std::move(what));
        warnings_ = std::move(moved);
    }

    /// Gives each its place. `from_start()` makes a function that does that for offsets in ascending order.
    template <class FromStart> result<void> report(FromStart from_start) {
        result<void> outcome;
        if (failure) outcome = from_start()(failure->offset, failure->what);
        auto place = from_start();
        for (auto& [offset, what] : warnings_) outcome.warn(place(offset, what));
        if (count_ > max_warnings_) {
            outcome.warn(make_diagnostic(errc::more_warnings, concat({std::to_string(count_ - max_warnings_),
                                                                      " more warnings, past limits.max_warnings"})));
        }
        return outcome;
    }

private:
    std::multimap<std::size_t, diagnostic> warnings_;
    std::size_t count_ = 0;
    std::size_t dropped_ = 0;
    std::size_t max_warnings_;
};

}  // namespace keepsake::detail
