#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/limits.hpp>
#include <keepsake/detail/json/migration/holes.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/json/value/hash.hpp>
#include <keepsake/json/value.hpp>

// A `value` that is built only as far as it is looked into. Like the predicted pass, this explains nothing: text that
// would get an error or a warning is left to the reader.

namespace keepsake::detail {

/// Where a list or an object lies, so that reading its parent need not pass over it again.
struct extent {
    std::uint32_t offset;
    std::uint32_t size;
    std::uint32_t items;
    /// How many of the extents that follow lie inside this one.
    std::uint32_t inner;
};

/// Validates values. Each function takes the position and returns the next one, or null.
class extent_finder {
public:
    explicit extent_finder(std::string_view json) : begin_(json.data()), end_(json.data() + json.size()) {}

    /// In the order of the text. Short ones are left out, as they are many and quick to pass over.
    std::vector<extent> extents;

    [[nodiscard]] KEEPSAKE_INLINE const char* past_space(const char* p) const {
        return p != end_ && static_cast<unsigned char>(*p) > ' ' ? p : skip_space(p, end_);
    }

    KEEPSAKE_INLINE const char* past_value(const char* p, std::size_t depth_left) {
        std::string_view text;
        bool flag = false;
        switch (at(p)) {
            case '"': return parse_string(p, end_, scratch_, text);
            case '[':
            case '{': return depth_left != 0 ? past_items(p, depth_left - 1) : nullptr;
            case 'n': return starts_with(p, end_, "null") ? p + 4 : nullptr;
            case 't':
            case 'f': return parse_boolean(p, end_, flag);
            default: return skip_number(p, end_);
        }
    }

private:
    static constexpr std::size_t shortest_extent = 48;

    [[nodiscard]] KEEPSAKE_INLINE char at(const char* p) const { return p != end_ ? *p : '\0'; }

    KEEPSAKE_NOINLINE const char* past_items(const char* start, std::size_t depth_left) {
        const char closer = *start == '[' ? ']' : '}';
        const char* p = past_space(start + 1);
        if (at(p) == closer) return p + 1;
        const std::size_t own = extents.size();
        const std::size_t first_key = keys_.size();
        extents.emplace_back();
        std::uint32_t items = 1;
        key_filter seen{};
        for (;; p = past_space(p + 1), ++items) {
            if (closer == '}') p = past_key(p, first_key, seen);
            if (p != nullptr) p = past_value(p, depth_left);
            if (p == nullptr) return nullptr;
            p = past_space(p);
            if (at(p) != ',') break;
        }
        if (at(p++) != closer || (keys_.size() - first_key > few_keys && has_repeats(first_key))) return nullptr;
        keys_.resize(first_key);
        extents[own] = {static_cast<std::uint32_t>(start - begin_), static_cast<std::uint32_t>(p - start), items,
                        static_cast<std::uint32_t>(extents.size() - own - 1)};
        if (extents[own].size < shortest_extent) extents.pop_back();
        return p;
    }

    /// Up to this many keys of an object are checked as they come, and more by sorting.
    static constexpr std::size_t few_keys = 64;
    /// A bit for each key so far, shared by some.
    using key_filter = std::array<std::uint64_t, 8>;

    /// Keys with the same hash count as repeated: the reader will know better.
    KEEPSAKE_INLINE const char* past_key(const char* p, std::size_t first_key, key_filter& seen) {
        std::string_view key;
        p = at(p) == '"' ? parse_string(p, end_, scratch_, key) : nullptr;
        if (p == nullptr) return nullptr;
        const std::uint64_t hash = hash_(key);
        std::uint64_t& word = seen[hash / 64 % seen.size()];
        const std::uint64_t bit = std::uint64_t{1} << (hash % 64);
        if ((word & bit) != 0 && keys_.size() - first_key < few_keys &&
            std::find(keys_.begin() + static_cast<std::ptrdiff_t>(first_key), keys_.end(), hash) != keys_.end())
            return nullptr;
        word |= bit;
        keys_.push_back(hash);
        p = past_space(p);
        return at(p) == ':' ? past_space(p + 1) : nullptr;
    }

    bool has_repeats(std::size_t first_key) {
        const auto first = keys_.begin() + static_cast<std::ptrdiff_t>(first_key);
        std::sort(first, keys_.end());
        return std::adjacent_find(first, keys_.end()) != keys_.end();
    }

    const char* begin_;
    const char* end_;
    std::string scratch_;
    key_hash hash_;
    /// The hashes of the keys of the objects that are open.
    std::vector<std::uint64_t> keys_;
};

/// Builds one level of checked text.
class level_reader {
public:
    level_reader(const unread& part, const std::vector<extent>& extents)
        : part_(part),
          begin_(part.source()->json.data()),
          end_(begin_ + part.source()->json.size()),
          p_(part.text().data()),
          next_(std::partition_point(extents.data(), extents.data() + extents.size(),
                                     [&](const extent& other) { return begin_ + other.offset < p_; })),
          last_(extents.data() + extents.size()) {}

    value run() {
        const std::size_t items = has_extent() ? next_++->items : 4;
        if (*p_ == '[') {
            value::array elements;
            elements.reserve(items);
            while (next_item()) elements.push_back(take_value());
            return elements;
        }
        value::object object;
        reserve_members(object, items);
        while (next_item()) {
            value& member = object[take_string()];
            p_ = skip_space(skip_space(p_, end_) + 1, end_);
            member = take_value();
        }
        return object;
    }

private:
    [[nodiscard]] bool has_extent() const { return next_ != last_ && begin_ + next_->offset == p_; }

    /// Moves past the opener or a comma.
    bool next_item() {
        p_ = skip_space(p_, end_);
        if (*p_ != ']' && *p_ != '}') p_ = skip_space(p_ + 1, end_);
        return *p_ != ']' && *p_ != '}';
    }

    std::string_view take_until(const char* last) {
        const char* const first = std::exchange(p_, last);
        return {first, static_cast<std::size_t>(last - first)};
    }

    std::string_view take_string() {
        std::string_view text;
        p_ = parse_string(p_, end_, scratch_, text);
        return text;
    }

    value take_value() {
        switch (*p_) {
            case '"': return take_string();
            case '[':
            case '{': return take_items();
            case 'n': p_ += 4; return nullptr;
            case 't': p_ += 4; return true;
            case 'f': p_ += 5; return false;
            default: return value(number_text{std::string(take_until(skip_number(p_, end_)))});
        }
    }

    value take_items() {
        if (p_[1] == ']') return p_ += 2, value::array();
        const char* last = p_;
        if (has_extent()) {
            last += next_->size;
            next_ += next_->inner + 1;
        } else {
            for (int open = 0; last == p_ || open != 0; last = *last == '"' ? skip_string(last, end_) : last + 1)
                open += static_cast<int>(*last == '[' || *last == '{') - static_cast<int>(*last == ']' || *last == '}');
        }
        return value(unread(part_.source(), take_until(last)));
    }

    const unread& part_;
    const char* begin_;
    const char* end_;
    const char* p_;
    const extent* next_;
    const extent* last_;
    std::string scratch_;
};

class measured_text final : public checked_text {
public:
    [[nodiscard]] value read(const unread& part) const override {
        return holes && starts_with_hole(part.text()) ? holes->open(part.text()) : level_reader(part, extents).run();
    }

    /// The texts that are made of one text's holes share its faults.
    [[nodiscard]] opening_faults& faults() const noexcept override { return holes ? holes->faults : own_faults_; }

    std::vector<extent> extents;

private:
    mutable opening_faults own_faults_;
};

/// Takes `json` if it is a list or an object that the reader would take without a word. Otherwise leaves it as it is.
inline std::optional<value> read_lazily(std::string& json, const limits& most,
                                        std::shared_ptr<const hole_contents> holes = {}) {
    if (json.size() > most.max_size || json.size() > std::size_t{0xFFFFFFFFU}) return std::nullopt;
    extent_finder finder(json);
    const char* const first = finder.past_space(json.data());
    const char* const last = *first == '[' || *first == '{' ? finder.past_value(first, most.max_depth) : nullptr;
    if (last == nullptr || finder.past_space(last) != json.data() + json.size()) return std::nullopt;
    const auto offset = static_cast<std::size_t>(first - json.data());
    const auto size = static_cast<std::size_t>(last - first);
    const auto whole = std::make_shared<measured_text>();
    whole->extents = std::move(finder.extents);
    whole->holes = std::move(holes);
    whole->json.swap(json);
    return value(unread(whole, std::string_view(whole->json).substr(offset, size)));
}

}  // namespace keepsake::detail
