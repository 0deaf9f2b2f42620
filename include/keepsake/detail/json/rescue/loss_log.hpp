#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/json/text.hpp>

namespace keepsake::detail {

/// The warnings of a rescue, each at the place that `path` has when it is added.
class loss_log {
public:
    explicit loss_log(std::size_t most) : most_(most) {}

    /// A key as JSON spells it, or a name with no quotes, or else an index.
    struct step {
        std::string_view key{};
        std::uint64_t index = 0;
    };
    std::vector<step> path;

    void add(errc code, std::string detail) {
        if (++count_ > most_) return;
        std::string pointer;
        for (const step& at : path) {
            // A key is in the path of every loss below it, so a very long one is shortened.
            const std::string_view key = at.key.substr(0, 1024);
            append_pointer_key(pointer,
                               key.empty() ? std::to_string(at.index) : unquote_json(key).value_or(std::string(key)));
        }
        notes_.push_back({.code = code, .detail = std::move(detail), .path = std::move(pointer)});
    }

    void add_at(step last, errc code, std::string detail) {
        path.push_back(last);
        add(code, std::move(detail));
        path.pop_back();
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    /// Forgets all but the first `count`, when a value that they are about is lost as a whole.
    void rewind(std::size_t count) {
        count_ = count;
        notes_.resize((std::min)(count, notes_.size()));
    }

    [[nodiscard]] result<std::string> attach_to(std::string json) const {
        result<std::string> kept(std::move(json));
        kept.warn(notes_);
        if (count_ > most_)
            kept.warn({.code = errc::more_warnings, .detail = "and " + std::to_string(count_ - most_) + " more"});
        return kept;
    }

private:
    std::size_t most_;
    std::size_t count_ = 0;
    std::vector<warning> notes_;
};

inline error nothing_to_keep() { return {.code = errc::damaged, .detail = "no value is whole and in a certain place"}; }

inline error version_may_be_lost() {
    return {.code = errc::missing_field,
            .detail = "its version may be lost, and a wrong one would run the wrong migrations"};
}

}  // namespace keepsake::detail
