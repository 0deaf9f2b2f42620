#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

inline std::string autosave_name(std::size_t number) { return "autosave-" + std::to_string(number); }

/// The autosave slots, newest first and empty ones last.
class autosave_ring {
public:
    /// `slots` are in the order of their numbers. Those past `in_use` were left by a build that had more: they are
    /// read, but not written. `order` is what `order_after` last gave, for plain files, which have no sequence of their
    /// own.
    autosave_ring(std::vector<slot_info> slots, std::size_t in_use, std::string_view order) : slots_(std::move(slots)) {
        for (std::size_t i = 0; i < slots_.size(); ++i) {
            if (i >= in_use) retired_.push_back(slots_[i].slot);
            const std::size_t place = order.find(line_of(slots_[i].slot));
            if (place != std::string_view::npos) slots_[i].sequence = order.size() - place;
        }
        const auto age = [](const slot_info& at) {
            return std::tuple(at.state != slot_state::empty, at.sequence, at.time, at.slot.size(), at.slot);
        };
        std::sort(slots_.begin(), slots_.end(),
                  [&](const slot_info& a, const slot_info& b) { return age(a) > age(b); });
    }

    [[nodiscard]] std::span<const slot_info> slots() const noexcept { return slots_; }
    [[nodiscard]] const slot_info& newest() const { return slots_.front(); }

    /// The oldest, but for one that cannot be read: that would be refused every time, and stop all autosaves.
    [[nodiscard]] const slot_info& least_needed() const {
        const auto in_use = [&](const slot_info& at) { return std::ranges::count(retired_, at.slot) == 0; };
        const auto found = std::find_if(slots_.rbegin(), slots_.rend(), [&](const slot_info& at) {
            return in_use(at) && (at.state != slot_state::damaged || at.problem->code == errc::damaged);
        });
        return found != slots_.rend() ? *found : *std::find_if(slots_.rbegin(), slots_.rend(), in_use);
    }

    /// The names of the slots that hold a save once `saved` does, newest first, one to a line.
    [[nodiscard]] std::string order_after(const std::string& saved) const {
        std::string order = line_of(saved);
        for (const slot_info& at : slots_) {
            if (at.slot != saved && at.state != slot_state::empty) order += line_of(at.slot);
        }
        return order;
    }

private:
    static std::string line_of(const std::string& slot) { return slot + '\n'; }

    std::vector<slot_info> slots_;
    std::vector<std::string> retired_;
};

}  // namespace keepsake::detail
