#pragma once

#include <utility>

namespace keepsake::detail {

/// A member that is copied and moved like any other, though its type is complete only where it is constructed.
template <class T> class opaque {
public:
    template <class... Arguments>
    explicit opaque(std::in_place_t /*tag*/, Arguments&&... arguments)
        : object_(new T(std::forward<Arguments>(arguments)...)),
          copy_([](const T* from) { return new T(*from); }),
          destroy_([](T* object) { delete object; }) {}
    opaque(const opaque& other)
        : object_(other.object_ != nullptr ? other.copy_(other.object_) : nullptr),
          copy_(other.copy_),
          destroy_(other.destroy_) {}
    opaque(opaque&& other) noexcept
        : object_(std::exchange(other.object_, nullptr)), copy_(other.copy_), destroy_(other.destroy_) {}
    opaque& operator=(opaque other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~opaque() { destroy_(object_); }

    const T& operator*() const noexcept { return *object_; }
    T* operator->() noexcept { return object_; }
    const T* operator->() const noexcept { return object_; }

private:
    T* object_;
    T* (*copy_)(const T*);
    void (*destroy_)(T*);
};

}  // namespace keepsake::detail
