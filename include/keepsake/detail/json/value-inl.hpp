#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>
#include <new>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/spelling/shortest.hpp>
#include <keepsake/detail/load/source.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// Hashes keys that come from a file. Its multiplier depends on an address, so a file cannot be made of keys that
/// collide.
class key_hash {
public:
    key_hash() { seed_ = mix(reinterpret_cast<std::uintptr_t>(this)) | 1U; }

    KEEPSAKE_INLINE std::uint64_t operator()(std::string_view key) const {
        const char* const p = key.data();
        const std::size_t size = key.size();
        std::uint64_t hash = seed_ * (2 * size + 1);
        std::uint64_t last = 0;
        if (size >= 8) {
            for (std::size_t at = 0; at + 8 < size; at += 8) hash = mix(hash ^ load_word<std::uint64_t>(p + at));
            last = load_word<std::uint64_t>(p + size - 8);
        } else if (size >= 4) {
            last = std::uint64_t{load_word<std::uint32_t>(p)} << 32U | load_word<std::uint32_t>(p + size - 4);
        } else {
            for (const char c : key) last = last << 8U | static_cast<unsigned char>(c);
        }
        return mix(hash ^ last);
    }

private:
    [[nodiscard]] KEEPSAKE_INLINE std::uint64_t mix(std::uint64_t bits) const {
        bits *= seed_;
        bits = (bits ^ bits >> 32U) * seed_;
        return bits ^ bits >> 32U;
    }

    std::uint64_t seed_ = 0x9E3779B97F4A7C15U;
};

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
    while (at != last && !is_same_key(static_cast<slot*>(at)->member.key, key))
        at = bucket != nullptr ? at->chain : at->next;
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

KEEPSAKE_ONCE bool number_text::operator==(const number_text& other) const {
    if (text == other.text) return true;
    return !is_non_finite(text) && !is_non_finite(other.text) && exact_decimal(text) == exact_decimal(other.text);
}

KEEPSAKE_ONCE bool integer_in(std::string_view text, integer_range range, std::uint64_t& bits) {
    const char* const end = text.data() + text.size();
    return (!text.empty() && parse_integer(text.data(), end, range, bits) == end) ||
           (is_number(text) && to_integer(text, range, bits) == integer_fit::fits);
}

template <class F> std::string spell_any_float(const F& number) {
    using bits = float_bits<F>;
    if (!bits::is_finite(bits::load(number))) return std::string(bits::non_finite_name(bits::load(number)));
    std::array<char, 48> text{};
    return {text.data(), spell_shortest(text.data(), bits::load(number))};
}
KEEPSAKE_ONCE std::string spell_float(const float& number) { return spell_any_float(number); }
KEEPSAKE_ONCE std::string spell_float(const double& number) { return spell_any_float(number); }

KEEPSAKE_ONCE value& add_last(value_object& members, std::string_view key, bool& was_there) {
    const std::size_t before = members.size();
    value& member = members[key];
    was_there = members.size() == before;
    return was_there ? (members.erase(key), members[key]) : member;
}

KEEPSAKE_ONCE bool set_scalar(value& out, token kind, std::string_view text) {
    if (kind == token::number) out.data_.emplace<number_text>(text);
    if (kind == token::string) out.data_.emplace<std::string>(text);
    if (kind == token::boolean) out.data_.emplace<bool>(text == "true");
    if (kind == token::null) out.data_.emplace<std::monostate>();
    return kind != token::fault;
}

KEEPSAKE_ONCE unread::unread(const place& container) : in_(container.in->share()), at_(container.at) {}
KEEPSAKE_ONCE unread::unread(const unread& other) noexcept : in_(other.in_), at_(other.at_) {}
KEEPSAKE_ONCE unread::unread(unread&& other) noexcept
    : in_(std::move(other.in_)), at_(other.at_), content_(other.content()) {
    other.content_.store(nullptr, std::memory_order_relaxed);
}
KEEPSAKE_NOINLINE KEEPSAKE_ONCE unread::~unread() { delete content(); }

KEEPSAKE_ONCE unread& unread::operator=(unread other) noexcept {
    in_.swap(other.in_);
    at_ = other.at_;
    other.content_ = content_.exchange(other.content_);
    return *this;
}

KEEPSAKE_ONCE place unread::where(std::size_t view) const noexcept { return {in_.get(), at_, view}; }
KEEPSAKE_ONCE bool unread::is_list() const noexcept { return in_->peek(where(0)) == token::list; }

KEEPSAKE_ONCE std::string_view unread::text() const {
    place end = where(0);
    if (!in_->is_text || !in_->leap(end)) return {};
    return {in_->locate(where(0)).address, in_->locate(end).address};
}

/// Whether two values are slices that are seen to be equal with neither opened.
inline bool are_same_slices(const value& a, const value& b) {
    const unread* const first = unread_part(a);
    const unread* const second = unread_part(b);
    return first != nullptr && second != nullptr &&
           (first->where(0) == second->where(0) || (!first->text().empty() && first->text() == second->text()));
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE value& unread::open() const {
    value* known = content();
    if (known != nullptr) return *known;
    auto made = std::make_unique<value>();
    place at = where(0);
    // The source has checked all of itself, so this cannot fail.
    at.in->read_level(at, *made);
    return content_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

}  // namespace keepsake::detail

namespace keepsake {

KEEPSAKE_ONCE value::value(std::nullptr_t) noexcept {}
KEEPSAKE_ONCE value::value(std::string text) : data_(std::move(text)) {}
KEEPSAKE_ONCE value::value(std::string_view text) : data_(std::in_place_type<std::string>, text) {}
KEEPSAKE_ONCE value::value(const char* text) : value(std::string_view(text)) {}
KEEPSAKE_ONCE value::value(array elements) : data_(std::move(elements)) {}
KEEPSAKE_ONCE value::value(object members) : data_(std::move(members)) {}
KEEPSAKE_ONCE value::value(detail::number_text number) : data_(std::move(number)) {}
KEEPSAKE_ONCE value::value(detail::unread slice) : data_(std::move(slice)) {}
KEEPSAKE_ONCE value::value(const value& other) : data_(as_it_stands(other).data_) {}
KEEPSAKE_ONCE value::value(value&& other) noexcept : data_(std::move(other.data_)) {
    // A number with no text would be no JSON.
    if (std::holds_alternative<detail::number_text>(data_)) other.data_.emplace<std::monostate>();
    if (!std::holds_alternative<detail::unread>(data_)) return;
    // As any list or object that is moved from, it is left empty.
    other.data_ = type() == kind::array ? decltype(data_)(array()) : decltype(data_)(object());
}
KEEPSAKE_ONCE value::~value() = default;

KEEPSAKE_ONCE value& value::operator=(value other) noexcept {
    data_ = std::move(other.data_);
    return *this;
}

KEEPSAKE_ONCE const value& value::operator[](std::string_view key) const {
    static const value absent;
    const value* const found = find(key);
    return found != nullptr ? *found : absent;
}

KEEPSAKE_ONCE value& value::operator[](std::string_view key) {
    if (object* const members = as_object()) return (*members)[key];
    // The old content goes last, as adding may throw, and `key` may be a view of it.
    object members;
    value& added = members[key];
    data_ = std::move(members);
    return added;
}

KEEPSAKE_ONCE bool value::operator==(const value& other) const {
    const auto spells = [](const value& string, const value& number) {
        return string.as_string() != nullptr && detail::is_non_finite(*string.as_string()) &&
               *string.as_string() == number.number_text();
    };
    if (type() != other.type()) return spells(*this, other) || spells(other, *this);
    if (detail::are_same_slices(*this, other)) return true;
    if (const array* elements = as_array()) return *elements == *other.as_array();
    if (const object* members = as_object()) return *members == *other.as_object();
    if (const std::string* text = as_string()) return *text == *other.as_string();
    if (const auto* number = std::get_if<detail::number_text>(&data_))
        return *number == *std::get_if<detail::number_text>(&other.data_);
    return get<bool>() == other.get<bool>();
}

}  // namespace keepsake
