#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace keepsake::detail {

/// Gives each id of an input a small number, fit to index a list. Most programs count their ids, so one that spells a
/// number below `counted` needs no hashing. Those get the even numbers, and all others the odd ones.
class id_numbers {
public:
    explicit id_numbers(std::size_t counted) : counted_(counted) {}

    std::size_t number_of(std::string_view id) {
        std::size_t number = 0;
        const auto [last, fault] = std::from_chars(id.data(), id.data() + id.size(), number);
        if (fault == std::errc() && last == id.data() + id.size() && id.front() != '0' && number < counted_)
            return 2 * number;
        const auto [known, is_new] = others_.try_emplace(std::string(id), 2 * texts_.size() + 1);
        if (is_new) texts_.push_back(&known->first);
        return known->second;
    }

    [[nodiscard]] std::string text_of(std::size_t number) const {
        return number % 2 == 0 ? std::to_string(number / 2) : *texts_[number / 2];
    }

private:
    std::size_t counted_;
    std::unordered_map<std::string, std::size_t> others_;
    std::vector<const std::string*> texts_;
};

}  // namespace keepsake::detail
