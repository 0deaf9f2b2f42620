#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace keepsake::detail {

struct value_member;
template <class Member> class key_index;
using member_index = key_index<value_member>;

/// Where the member at `position` is kept. With `lends`, the caller may change its key.
std::ptrdiff_t slot_of(member_index& index, std::ptrdiff_t position, bool lends) noexcept;

/// A position in an object. As with a vector's iterator, it stays good when the object is moved.
template <class Member> class member_iterator {
public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = value_member;
    using difference_type = std::ptrdiff_t;
    using pointer = Member*;
    using reference = Member&;

    member_iterator() = default;
    /// `index` is null for a narrow object.
    member_iterator(Member* slots, member_index* index, std::size_t position) noexcept
        : slots_(slots), index_(index), at_(static_cast<difference_type>(position)) {}
    template <class Other>
        requires std::is_same_v<Member, const Other>
    member_iterator(const member_iterator<Other>& other) noexcept
        : slots_(other.slots_), index_(other.index_), at_(other.at_) {}

    reference operator[](difference_type n) const noexcept {
        return slots_[index_ == nullptr ? at_ + n : slot_of(*index_, at_ + n, !std::is_const_v<Member>)];
    }
    reference operator*() const noexcept { return (*this)[0]; }
    pointer operator->() const noexcept { return &(*this)[0]; }

    member_iterator& operator+=(difference_type n) noexcept { return at_ += n, *this; }
    member_iterator& operator-=(difference_type n) noexcept { return *this += -n; }
    member_iterator& operator++() noexcept { return *this += 1; }
    member_iterator& operator--() noexcept { return *this -= 1; }
    member_iterator operator++(int) noexcept { return ++*this - 1; }
    member_iterator operator--(int) noexcept { return --*this + 1; }

    friend member_iterator operator+(member_iterator it, difference_type n) noexcept { return it += n; }
    friend member_iterator operator+(difference_type n, member_iterator it) noexcept { return it += n; }
    friend member_iterator operator-(member_iterator it, difference_type n) noexcept { return it -= n; }
    friend difference_type operator-(member_iterator a, member_iterator b) noexcept { return a.at_ - b.at_; }
    friend bool operator==(member_iterator a, member_iterator b) noexcept { return a.at_ == b.at_; }
    friend std::strong_ordering operator<=>(member_iterator a, member_iterator b) noexcept { return a.at_ <=> b.at_; }

private:
    template <class> friend class member_iterator;

    Member* slots_ = nullptr;
    member_index* index_ = nullptr;
    difference_type at_ = 0;
};

}  // namespace keepsake::detail
