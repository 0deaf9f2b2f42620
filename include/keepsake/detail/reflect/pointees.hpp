#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/blank.hpp>

// How a load makes the object of a pointer that owns it.

namespace keepsake::detail {

template <class Pointer> using pointee_of = std::remove_const_t<typename std::pointer_traits<Pointer>::element_type>;

/// What the `create` of a deleter gives for a `T`. Void if it has none.
template <class T, class Deleter>
auto create_with([[maybe_unused]] Deleter& deleter, [[maybe_unused]] const context& with) {
    if constexpr (requires { deleter.template create<T>(with); }) {
        return deleter.template create<T>(with);
    } else if constexpr (requires { deleter.template create<T>(); }) {
        return deleter.template create<T>();
    } else if constexpr (requires { deleter.create(with); }) {
        return deleter.create(with);
    } else if constexpr (requires { deleter.create(); }) {
        return deleter.create();
    }
}

/// Gives the pointer a blank `T`, which may be of a subclass, in place of what it has.
template <class T, class Element, class Deleter>
T& point_to_blank(std::unique_ptr<Element, Deleter>& pointer, const context& with) {
    using created = decltype(create_with<T>(pointer.get_deleter(), with));
    T* fresh = nullptr;
    if constexpr (std::is_same_v<created, T*>) {
        fresh = create_with<T>(pointer.get_deleter(), with);
        if (fresh == nullptr) abort_with("the create() of a deleter returned null");
    } else {
        // A deleter with a state, such as a pool or a function of a C library, hardly takes what `new` has made.
        static_assert(std::is_void_v<created> && std::is_empty_v<Deleter>,
                      "keepsake: a load cannot tell how to make what this deleter frees; make the deleter a class "
                      "with a member `T* create()`, or `template <class T> T* create()` for subclasses");
        fresh = new T(blank<T>(with));
    }
    pointer.reset(fresh);
    return *fresh;
}

template <class T, class Element>
T& point_to_blank(std::shared_ptr<Element>& pointer, [[maybe_unused]] const context& with) {
    std::shared_ptr<T> fresh;
    if constexpr (plainly_constructed<T>) {
        fresh = std::make_shared<T>();
    } else {
        // NOLINTNEXTLINE(modernize-make-shared): that would move what a `.construct` makes.
        fresh = std::shared_ptr<T>(new T(blank<T>(with)));
    }
    T& object = *fresh;
    pointer = std::move(fresh);
    return object;
}

/// The caller has deleted what it had.
template <class T, class Element> T& point_to_blank(Element*& pointer, const context& with) {
    T* const fresh = new T(blank<T>(with));
    pointer = fresh;
    return *fresh;
}

/// Gives a pointer an object that `new` has made.
template <class Pointer, class T> void adopt(Pointer& pointer, T* fresh) {
    if constexpr (requires { typename Pointer::deleter_type; }) {
        static_assert(std::is_empty_v<typename Pointer::deleter_type> &&
                          std::is_void_v<decltype(create_with<T>(pointer.get_deleter(), {}))>,
                      "keepsake: a registered class, or one that only its adapter can make, is made with new; hold it "
                      "by a unique_ptr whose deleter has no state and no create()");
    }
    if constexpr (std::is_pointer_v<Pointer>) {
        pointer = fresh;
    } else {
        pointer.reset(fresh);
    }
}

/// Gives an optional or a pointer a value that an adapter has made.
template <class Holder, class T> void hold_value(Holder& holder, T value) {
    if constexpr (requires { holder.emplace(std::move(value)); }) {
        holder.emplace(std::move(value));
    } else if constexpr (std::is_pointer_v<Holder>) {
        delete std::exchange(holder, new T(std::move(value)));
    } else {
        adopt(holder, new T(std::move(value)));
    }
}

}  // namespace keepsake::detail
