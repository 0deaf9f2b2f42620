#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace keepsake::detail {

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

}  // namespace keepsake::detail
