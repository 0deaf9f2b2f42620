#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/text.hpp>

namespace keepsake::detail {

/// Values by key, in the order they were added, and found in logarithmic time.
template <class T> class setting_list {
public:
    struct entry {
        std::string key;
        T setting;
    };

    [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
    [[nodiscard]] const std::map<std::size_t, entry>& in_order() const noexcept { return entries_; }

    /// The entry of this key, or else the first whose key differs only in ASCII letter case, or null.
    [[nodiscard]] const entry* find(std::string_view key) const {
        const auto [first, last] = index_.equal_range(folded(key));
        const auto exact = find_exact(key);
        return first == last ? nullptr : &entries_.at((exact != index_.end() ? exact : first)->second);
    }

    /// A new key goes last.
    void set(std::string key, T setting) {
        auto at = find_exact(key);
        if (at == index_.end()) at = index_.emplace(folded(key), next_++);
        entries_.insert_or_assign(at->second, entry{std::move(key), std::move(setting)});
    }

    void erase(std::string_view key) {
        const auto at = find_exact(key);
        if (at == index_.end()) return;
        entries_.erase(at->second);
        index_.erase(at);
    }

private:
    using index = std::multimap<std::string, std::size_t>;

    static std::string folded(std::string_view key) {
        std::string lower(key);
        std::transform(lower.begin(), lower.end(), lower.begin(), ascii_lower);
        return lower;
    }

    [[nodiscard]] index::const_iterator find_exact(std::string_view key) const {
        const auto [first, last] = index_.equal_range(folded(key));
        const auto at = std::find_if(first, last, [&](const auto& one) { return entries_.at(one.second).key == key; });
        return at != last ? at : index_.end();
    }

    std::map<std::size_t, entry> entries_;
    index index_;
    std::size_t next_ = 0;
};

}  // namespace keepsake::detail
