#pragma once

#include <memory>
#include <utility>

namespace keepsake {
namespace detail {
template <class... Arguments> class listeners;
}

/// Keeps a listener attached for as long as it lives. It may outlive the scene.
class [[nodiscard]] subscription {
public:
    subscription() = default;
    subscription(subscription&&) noexcept = default;
    subscription& operator=(subscription&&) noexcept = default;

    void reset() noexcept { listener_.reset(); }

private:
    template <class...> friend class detail::listeners;

    explicit subscription(std::shared_ptr<void> listener) : listener_(std::move(listener)) {}

    std::shared_ptr<void> listener_;
};

}  // namespace keepsake
