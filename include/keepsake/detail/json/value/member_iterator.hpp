#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <vector>

namespace keepsake::detail {

struct value_member;
template <class Member> class key_index;
using member_index = key_index<value_member>;

/// Which keys the caller may change. From a member's address it can reach the others, but an iterator that was made
/// before the loans last ended is a loop's, which goes on one member at a time.
enum class key_loan : std::uint8_t { none, one, all_if_new, all };

/// Where the member at `position` is kept, once the first `count` lie side by side. `era` is the index's, from when
/// the iterator was made.
std::ptrdiff_t slot_of(member_index& index, value_member* all, std::ptrdiff_t position, std::ptrdiff_t count,
                       key_loan loan, std::size_t era) noexcept;
std::size_t era_of(const member_index& index) noexcept;

/// A position in an object. As with a vector's iterator, it stays good when the object is moved, and after an erasure
/// it stands at the member that now has its position.
template <class Member> class member_iterator {
    using list = std::vector<std::remove_const_t<Member>>;
    using list_iterator =
        std::conditional_t<std::is_const_v<Member>, typename list::const_iterator, typename list::iterator>;

public:
    using iterator_concept = std::contiguous_iterator_tag;
    using iterator_category = std::random_access_iterator_tag;
    using value_type = value_member;
    using difference_type = std::ptrdiff_t;
    using pointer = Member*;
    using reference = Member&;

    member_iterator() = default;
    /// `index` is null for a narrow object. The first `reach` members are to lie side by side whenever one is looked
    /// at.
    member_iterator(list_iterator all, member_index* index, std::size_t position, std::size_t reach) noexcept
        : all_(all),
          index_(index),
          at_(static_cast<difference_type>(position)),
          reach_(static_cast<difference_type>(reach)),
          era_(index != nullptr ? era_of(*index) : 0) {}
    template <class Other>
        requires std::is_same_v<Member, const Other>
    member_iterator(const member_iterator<Other>& other) noexcept
        : all_(other.all_), index_(other.index_), at_(other.at_), reach_(other.reach_), era_(other.era_) {}

    /// The same place as a vector's iterator, from which all the members can be reached.
    template <class To>
        requires std::is_same_v<To, list_iterator> || std::is_same_v<To, typename list::const_iterator>
    operator To() const noexcept {
        return in_list(PTRDIFF_MAX, key_loan::all);
    }

    reference operator*() const noexcept { return *in_list(needed(), key_loan::all_if_new); }
    pointer operator->() const noexcept { return std::to_address(in_list(needed(), key_loan::one)); }
    reference operator[](difference_type n) const noexcept { return *(*this + n); }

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
    friend struct std::pointer_traits<member_iterator>;

    [[nodiscard]] difference_type needed() const noexcept { return at_ < reach_ ? reach_ : at_ + 1; }

    [[nodiscard]] list_iterator in_list(difference_type count, key_loan loan) const noexcept {
        if (index_ == nullptr) return all_ + at_;
        return all_ + slot_of(*index_, const_cast<value_member*>(std::to_address(all_)), at_, count,
                              std::is_const_v<Member> ? key_loan::none : loan, era_);
    }

    list_iterator all_{};
    member_index* index_ = nullptr;
    difference_type at_ = 0;
    difference_type reach_ = 0;
    std::size_t era_ = 0;
};

}  // namespace keepsake::detail

/// A span gets its address here, and goes on from it unseen.
template <class Member> struct std::pointer_traits<keepsake::detail::member_iterator<Member>> {
    using pointer = keepsake::detail::member_iterator<Member>;
    using element_type = Member;
    using difference_type = std::ptrdiff_t;

    static Member* to_address(pointer at) noexcept {
        return std::to_address(at.in_list(PTRDIFF_MAX, keepsake::detail::key_loan::all));
    }
};
