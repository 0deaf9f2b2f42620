#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string_view>

#include <keepsake/detail/value/member_iterator.hpp>

namespace keepsake {

class value;

namespace detail {

struct kept_link;
struct value_member;

/// `value::object`: members in the order they were read or added, each key once. A member keeps its address until it
/// is erased, even when the object is moved. A call by key takes about constant time, and changes nothing if it throws.
class value_object {
public:
    using iterator = member_iterator<value_member>;
    using const_iterator = member_iterator<const value_member>;

    value_object() noexcept;
    value_object(std::initializer_list<value_member> members);
    value_object(const value_object& other);
    value_object(value_object&& other) noexcept;
    value_object& operator=(value_object other) noexcept;
    ~value_object();

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] iterator begin() noexcept { return iterator(first()); }
    [[nodiscard]] iterator end() noexcept { return iterator(head_); }
    [[nodiscard]] const_iterator begin() const noexcept { return const_iterator(first()); }
    [[nodiscard]] const_iterator end() const noexcept { return const_iterator(head_); }

    /// Null if the key is not there.
    [[nodiscard]] value* find(std::string_view key) noexcept;
    [[nodiscard]] const value* find(std::string_view key) const noexcept;
    [[nodiscard]] bool contains(std::string_view key) const noexcept { return slot_of(key) != nullptr; }

    /// Adds the key, with a null value, if it is not there.
    value& operator[](std::string_view key);

    /// False if the key was not there. A loop may erase the member that it stands at.
    bool erase(std::string_view key) noexcept;

    /// Changes a key in its place, and removes any other member called `to`. False if `from` is not there.
    bool rename(std::string_view from, std::string_view to);

    void clear() noexcept { *this = value_object(); }

    /// The same keys with equal values, in any order.
    bool operator==(const value_object& other) const;

private:
    using slot = member_slot<value_member>;

    friend class kept_objects;
    friend const kept_link* link_of(const value_object& object) noexcept { return object.link(); }
    [[nodiscard]] const kept_link* link() const noexcept;
    void set_link(std::shared_ptr<kept_link> link);

    /// Lets a new object take `count` members with one allocation.
    friend void reserve_members(value_object& object, std::size_t count) { object.add_block(count); }

    [[nodiscard]] member_node* first() const noexcept { return head_ != nullptr ? head_->next : nullptr; }
    /// Null if the key is not there.
    [[nodiscard]] slot* slot_of(std::string_view key) const noexcept;
    /// The key must not be there yet.
    value& append(std::string_view key);
    void add_block(std::size_t count);

    /// Where the key's chain in the index starts. Null for a narrow object, which is searched from end to end.
    [[nodiscard]] member_node** bucket_of(std::string_view key) const noexcept;
    void grow_index();
    void add_to_index(slot& added) noexcept;
    void remove_from_index(slot& removed) noexcept;

    /// Slots lie in blocks that never move, each behind a header. The first block's header is the head of the ring.
    member_node* head_ = nullptr;
    /// The slots that hold no member.
    member_node* spare_ = nullptr;
    std::size_t size_ = 0;
    /// What few objects have. It is behind a pointer, so that a `value` is no larger for it.
    struct extras;
    std::unique_ptr<extras> extras_;
};

}  // namespace detail
}  // namespace keepsake
