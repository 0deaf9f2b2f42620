#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/value/hash.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

struct value_object::extras {
    std::shared_ptr<kept_link> link;
    key_hash hash;
    /// The index of a wide object. Its size is a power of two.
    std::vector<member_node*> buckets;
};

KEEPSAKE_ONCE value_object::value_object() noexcept = default;

KEEPSAKE_ONCE value_object::value_object(std::initializer_list<value_member> members) : value_object() {
    add_block(members.size());
    for (const value_member& member : members) (*this)[member.key] = member.value;
}

KEEPSAKE_ONCE value_object::value_object(const value_object& other) : value_object() {
    add_block(other.size());
    for (const value_member& member : other) append(member.key) = member.value;
    if (other.link() != nullptr) set_link(other.extras_->link);
}

KEEPSAKE_ONCE value_object::value_object(value_object&& other) noexcept
    : head_(std::exchange(other.head_, nullptr)),
      spare_(std::exchange(other.spare_, nullptr)),
      size_(std::exchange(other.size_, 0)),
      extras_(std::move(other.extras_)) {}

KEEPSAKE_ONCE value_object& value_object::operator=(value_object other) noexcept {
    std::swap(head_, other.head_);
    std::swap(spare_, other.spare_);
    std::swap(size_, other.size_);
    extras_.swap(other.extras_);
    return *this;
}

KEEPSAKE_ONCE value_object::~value_object() {
    for (value_member& member : *this) member.~value_member();
    while (head_ != nullptr) ::operator delete(std::exchange(head_, head_->chain));
}

KEEPSAKE_ONCE const kept_link* value_object::link() const noexcept { return extras_ ? extras_->link.get() : nullptr; }

KEEPSAKE_ONCE void value_object::set_link(std::shared_ptr<kept_link> link) {
    if (!extras_) extras_ = std::make_unique<extras>();
    extras_->link = std::move(link);
}

KEEPSAKE_ONCE const value* value_object::find(std::string_view key) const noexcept {
    const slot* const found = slot_of(key);
    return found != nullptr ? &found->member.value : nullptr;
}

KEEPSAKE_ONCE value* value_object::find(std::string_view key) noexcept {
    return const_cast<value*>(std::as_const(*this).find(key));
}

KEEPSAKE_ONCE value& value_object::operator[](std::string_view key) {
    value* const found = find(key);
    return found != nullptr ? *found : append(key);
}

KEEPSAKE_ONCE bool value_object::erase(std::string_view key) noexcept {
    slot* const found = slot_of(key);
    if (found == nullptr) return false;
    remove_from_index(*found);
    found->previous->next = found->next;
    found->next->previous = std::exchange(found->previous, nullptr);
    found->chain = std::exchange(spare_, found);
    --size_;
    found->member.~value_member();
    return true;
}

KEEPSAKE_ONCE bool value_object::rename(std::string_view from, std::string_view to) {
    slot* const found = slot_of(from);
    if (found == nullptr || from == to) return found != nullptr;
    // Copied first, as only this can throw, and `to` may be a view of the member that goes.
    std::string key(to);
    erase(key);
    remove_from_index(*found);
    // The key is const, so it is replaced and not assigned to.
    std::destroy_at(&found->member.key);
    ::new (const_cast<std::string*>(&found->member.key)) std::string(std::move(key));
    add_to_index(*found);
    return true;
}

KEEPSAKE_ONCE bool value_object::operator==(const value_object& other) const {
    if (size() != other.size()) return false;
    const_iterator beside = other.begin();
    for (const value_member& ours : *this) {
        const value* const theirs = beside->key == ours.key ? &beside->value : other.find(ours.key);
        if (theirs == nullptr || !(ours.value == *theirs)) return false;
        ++beside;
    }
    return true;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE value_object::slot* value_object::slot_of(std::string_view key) const noexcept {
    member_node* const* const bucket = bucket_of(key);
    const member_node* const last = bucket != nullptr ? nullptr : head_;
    member_node* at = bucket != nullptr ? *bucket : first();
    while (at != last && static_cast<slot*>(at)->member.key != key) at = bucket != nullptr ? at->chain : at->next;
    return at != last ? static_cast<slot*>(at) : nullptr;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE value& value_object::append(std::string_view key) {
    constexpr std::size_t widest_without_index = 16;
    if (size_ >= widest_without_index && (!extras_ || size_ >= extras_->buckets.size())) grow_index();
    // A loop may still stand at the slot that was erased last, so that one is passed over.
    const auto next_spare = [this] { return spare_ != nullptr && spare_->next != nullptr ? &spare_->chain : &spare_; };
    // Most objects have up to 3 members, or up to 8.
    if (*next_spare() == nullptr) add_block(head_ == nullptr ? 3 : (std::max)(size_ / 2, std::size_t{5}));
    member_node** const spare = next_spare();
    slot& added = static_cast<slot&>(**spare);
    ::new (&added.member) value_member{std::string(key), {}};
    *spare = added.chain;
    added.next = head_;
    added.previous = std::exchange(head_->previous, &added);
    added.previous->next = &added;
    ++size_;
    add_to_index(added);
    return added.member.value;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void value_object::add_block(std::size_t count) {
    static_assert(alignof(slot) == alignof(member_node));
    if (count == 0) return;
    auto* const bytes = static_cast<std::byte*>(::operator new(sizeof(member_node) + count * sizeof(slot)));
    auto* const header = ::new (bytes) member_node;
    if (head_ == nullptr) {
        head_ = header->next = header->previous = header;
    } else {
        header->chain = std::exchange(head_->chain, header);
    }
    while (count-- != 0) {
        auto* const made = ::new (bytes + sizeof(member_node) + count * sizeof(slot)) slot;
        made->chain = std::exchange(spare_, made);
    }
}

KEEPSAKE_ONCE member_node** value_object::bucket_of(std::string_view key) const noexcept {
    if (!extras_ || extras_->buckets.empty()) return nullptr;
    return &extras_->buckets[static_cast<std::size_t>(extras_->hash(key)) & (extras_->buckets.size() - 1)];
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE void value_object::grow_index() {
    if (!extras_) extras_ = std::make_unique<extras>();
    extras_->buckets = std::vector<member_node*>(std::bit_ceil(4 * size_));
    for (member_node* at = first(); at != head_; at = at->next) add_to_index(static_cast<slot&>(*at));
}

KEEPSAKE_ONCE void value_object::add_to_index(slot& added) noexcept {
    if (member_node** const bucket = bucket_of(added.member.key)) added.chain = std::exchange(*bucket, &added);
}

KEEPSAKE_ONCE void value_object::remove_from_index(slot& removed) noexcept {
    member_node** at = bucket_of(removed.member.key);
    if (at == nullptr) return;
    while (*at != &removed) at = &(*at)->chain;
    *at = removed.chain;
}

}  // namespace keepsake::detail
