#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <keepsake/detail/identity/self_pointers.hpp>
#include <keepsake/detail/save/settings/three_way.hpp>
#include <keepsake/detail/save/typed/root_type.hpp>
#include <keepsake/save/slots.hpp>
#include <keepsake/save/storage.hpp>

#if !defined(KEEPSAKE_NO_OS)
#include <filesystem>
#endif

namespace keepsake::detail {

/// Where a `persistent` keeps its value: on the heap, so that it stays at one address when the `persistent` moves. The
/// optional is empty only during a load.
template <class T> class value_place {
public:
    value_place() : value_(std::make_unique<std::optional<T>>(std::in_place)) {}
    value_place(value_place&&) noexcept = default;
    value_place(const value_place& other)
        requires std::copy_constructible<T>
        : value_(std::make_unique<std::optional<T>>(other.get())) {
        static_assert(!points_into_itself<T, true>(),
                      "keepsake: this type's pointers lead into it, so a copy would point into the original; move the "
                      "persistent, or open its file again");
    }
    ~value_place() = default;

    /// The new value takes the old one's address if it can, so that references stay good.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): it is as the value's own assignment.
    value_place& operator=(value_place&& other) noexcept(!std::is_move_assignable_v<T> ||
                                                         std::is_nothrow_move_assignable_v<T>) {
        if constexpr (std::is_move_assignable_v<T> && !points_into_itself<T>()) {
            if (value_ && other.value_ && this != &other) {
                *get() = std::move(*other.get());
                return *this;
            }
        }
        value_.swap(other.value_);
        return *this;
    }
    value_place& operator=(const value_place& other)
        requires std::copy_constructible<T>
    {
        if (this != &other) *this = value_place(other);
        return *this;
    }

    /// Takes another value where it is, which ends references to this one.
    void swap(std::unique_ptr<std::optional<T>>& other) noexcept { value_.swap(other); }

    std::optional<T>& get() noexcept { return *value_; }
    [[nodiscard]] const std::optional<T>& get() const noexcept { return *value_; }

private:
    std::unique_ptr<std::optional<T>> value_;
};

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

class file_keeper;
struct located_file;

/// One file outside the slots, with a slot's safety.
class lone_file {
public:
#if !defined(KEEPSAKE_NO_OS)
    lone_file(const std::filesystem::path& path, const persistent_options& options);
#endif
    lone_file(std::shared_ptr<storage> files, std::string name, const persistent_options& options);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] body_format format() const noexcept;
    [[nodiscard]] read_options reading(const load_options& how = {}) const;
    [[nodiscard]] write_options writing() const;

    /// No file is a fresh install, or a player's way to start again: that is a success that does not call `read`.
    /// After any other success, `found` holds what was read.
    [[nodiscard]] load_result<void> load(const root_type& type, body_reader read, const load_options& how = {},
                                         std::optional<save_file>* found = nullptr) const;

    /// Gives the new body, or an empty one to leave the file alone.
    using body_maker = callback<result<std::string>(displaced_part&)>;

    /// Under the lock, loads the file with `read_old`, and writes what `make_body` then returns, with the file's
    /// comments and the keys that `fields` has no place for. That load runs no `after_load`.
    [[nodiscard]] result<void> update(bool force, const root_type& type, body_reader read_old, body_maker make_body,
                                      std::optional<save_file>* found = nullptr,
                                      const facts_table* fields = nullptr) const;

    /// Reads a file that is in memory as `update` does.
    [[nodiscard]] result<void> read_aside(const save_file& file, const root_type& type, body_reader read,
                                          const load_options& how) const;

    /// Puts the backup in place of the file, and then calls `reload`.
    [[nodiscard]] result<void> restore(callback<result<void>()> reload) const;
    [[nodiscard]] result<void> refusal(const error& why) const;

private:
    lone_file(const located_file& at, const persistent_options& options);

    [[nodiscard]] result<void> set_copy_aside(const std::string& displaced) const;
    [[nodiscard]] result<void> add_comments(std::string& json) const;

    opaque<file_keeper> saves_;
    std::string name_;
};

}  // namespace keepsake::detail

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/settings/lone_file-inl.hpp>
#endif
