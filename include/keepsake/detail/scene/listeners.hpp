#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <keepsake/scene/events.hpp>

namespace keepsake::detail {

template <class... Arguments> class listeners {
public:
    using listener = std::function<void(Arguments...)>;

    subscription add(listener function) {
        // A call that is under way keeps the list that it started with.
        if (all_.use_count() != 1) all_ = std::make_shared<list>(all_ ? *all_ : list());
        // Sweeping only when the list has doubled keeps adding linear.
        if (all_->size() == all_->capacity()) {
            std::erase_if(*all_, [](const auto& one) { return one.expired(); });
            all_->reserve(2 * all_->size());
        }
        auto owned = std::make_shared<listener>(std::move(function));
        if (*owned) all_->push_back(owned);
        return subscription(std::move(owned));
    }

    /// Calls the listeners in the order they were added, for as long as `go_on()` holds. A listener may add and drop
    /// listeners. The call takes no memory, so that a lack of memory can be announced.
    template <class Condition> void call_while(Condition go_on, Arguments... arguments) const {
        const std::shared_ptr<const list> all = all_;
        if (!all) return;
        for (const auto& one : *all) {
            if (const auto function = one.lock(); function && go_on()) (*function)(arguments...);
        }
    }

    void call(Arguments... arguments) const {
        call_while([] { return true; }, arguments...);
    }

private:
    using list = std::vector<std::weak_ptr<listener>>;

    std::shared_ptr<list> all_;
};

}  // namespace keepsake::detail
