#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/value/member_iterator.hpp>

namespace keepsake {

class value;

namespace detail {

struct kept_link;

/// `value::object`: members in the order they were read or added, each key once. As in a vector, they are
/// contiguous, adding a key may move the others, and erasing one may move those after it. Its functions are defined
/// after `value`.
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

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept;
    [[nodiscard]] iterator begin() noexcept;
    [[nodiscard]] iterator end() noexcept;
    [[nodiscard]] const_iterator begin() const noexcept;
    [[nodiscard]] const_iterator end() const noexcept;

    /// Null if the key is not there.
    [[nodiscard]] value* find(std::string_view key) noexcept;
    [[nodiscard]] const value* find(std::string_view key) const noexcept;
    [[nodiscard]] bool contains(std::string_view key) const noexcept;

    /// Adds the key, with a null value, if it is not there.
    value& operator[](std::string_view key);

    /// False if the key was not there.
    bool erase(std::string_view key);

    /// Changes a key in its place, and removes any other member called `to`. False if `from` is not there.
    bool rename(std::string_view from, std::string_view to);

    void clear() noexcept;

    /// The same keys with equal values, in any order.
    bool operator==(const value_object& other) const;

private:
    friend class link_reader;
    friend const kept_link* link_of(const value_object& object) noexcept { return object.link(); }
    [[nodiscard]] const kept_link* link() const noexcept;
    void set_link(std::shared_ptr<kept_link> link);

    /// For filling an empty object with no search. The caller keeps the keys distinct, and then has them indexed.
    friend std::vector<value_member>& unchecked_members(value_object& object) noexcept { return object.members_; }
    friend void index_members(value_object& object) { object.reindex(); }

    /// Null for a narrow object, which is searched from end to end.
    [[nodiscard]] member_index* index() const noexcept;
    void reindex();
    /// Puts all members side by side, and gives the slot of the first.
    std::size_t settle() const noexcept;
    /// The size of `members_` if the key is not there. An address may be given out only if it `settles` the member.
    [[nodiscard]] std::size_t slot_of_key(std::string_view key, bool settles) const noexcept;

    /// Reading may close the holes that erasing has left.
    mutable std::vector<value_member> members_;
    /// What few objects have. It is behind a pointer, so that a `value` is no larger for it.
    struct extras;
    std::unique_ptr<extras> extras_;
};

}  // namespace detail
}  // namespace keepsake
