#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>

namespace keepsake {

class value;

namespace detail {

/// A place in the ring of an object's members. The ring's head has no member, and is the object's `end()`.
struct alignas(std::uint64_t) member_node {
    /// Erasing leaves this as it is, so that a loop can go on.
    member_node* next = nullptr;
    /// Null while the node is not in the ring.
    member_node* previous = nullptr;
    /// The next node in the same bucket of the index, or the next spare one. In a block's header, the next block.
    member_node* chain = nullptr;
};

/// A node with room for a member, which is alive while the node is in the ring.
template <class Member> struct member_slot : member_node {
    // NOLINTBEGIN(modernize-use-equals-default): the union would make them deleted.
    member_slot() noexcept {}
    ~member_slot() {}
    // NOLINTEND(modernize-use-equals-default)

    union {
        Member member;
    };
};

/// If its member is erased, its next use takes it to the member that followed. So a loop that erases visits each member
/// once, whether or not it increments after erasing.
template <class Member> class member_iterator {
public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Member>;
    using difference_type = std::ptrdiff_t;
    using pointer = Member*;
    using reference = Member&;

    member_iterator() = default;
    explicit member_iterator(member_node* at) noexcept : at_(at) {}
    template <class Other>
        requires std::is_same_v<Member, const Other>
    member_iterator(const member_iterator<Other>& other) noexcept : at_(other.at_) {}

    reference operator*() const noexcept { return static_cast<member_slot<value_type>*>(node())->member; }
    pointer operator->() const noexcept { return &**this; }

    member_iterator& operator++() noexcept { return at_ = at_->next, *this; }
    member_iterator& operator--() noexcept { return at_ = node()->previous, *this; }
    member_iterator operator++(int) noexcept {
        const member_iterator before = *this;
        return ++*this, before;
    }
    member_iterator operator--(int) noexcept {
        const member_iterator before = *this;
        return --*this, before;
    }

    friend bool operator==(const member_iterator& a, const member_iterator& b) noexcept { return a.node() == b.node(); }

private:
    template <class> friend class member_iterator;

    member_node* node() const noexcept {
        while (at_ != nullptr && at_->previous == nullptr) at_ = at_->next;
        return at_;
    }

    mutable member_node* at_ = nullptr;
};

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
