#include "json_text.hpp"

#include <utility>

#include <keepsake/json/write.hpp>

#include "print.hpp"

namespace savetool {
namespace {

ks::result<std::string> key_of_step(std::string_view step) {
    std::string key;
    for (std::size_t i = 0; i < step.size(); ++i) {
        const std::string_view pair = step.substr(i, 2);
        if (step[i] == '~' && pair != "~0" && pair != "~1") {
            return ks::error{ks::errc::invalid_name, "in a JSON Pointer, write ~ as ~0 and / as ~1"};
        }
        key += pair == "~1" ? '/' : step[i];
        if (step[i] == '~') ++i;
    }
    return key;
}

ks::error nothing_at(std::string_view path, std::string why) {
    return {.code = ks::errc::not_found, .detail = std::move(why), .path = std::string(path)};
}

/// Of a key that is given twice, the last, as a load takes.
ks::result<std::string_view> member_of(std::string_view object, const std::string& key, std::string_view path) {
    constexpr std::size_t most_shown = 12;
    std::string_view found;
    std::string keys;
    std::size_t count = 0;
    for (ks::json_items member(object); member.next(); ++count) {
        if (member.key == key) found = member.value;
        if (count < most_shown) keys += (count == 0 ? "" : ", ") + in_quotes(member.key);
    }
    if (!found.empty()) return found;
    if (count > most_shown) keys += " and " + std::to_string(count - most_shown) + " more";
    return nothing_at(path, count == 0 ? "the object is empty" : "no such key; the object has " + keys);
}

ks::result<std::string_view> element_of(std::string_view list, const std::string& key, std::string_view path) {
    const auto index = ks::is_json_number(key) ? integer_of<std::size_t>(key) : std::nullopt;
    std::size_t count = 0;
    for (ks::json_items element(list); element.next(); ++count) {
        if (count == index) return element.value;
    }
    return nothing_at(path, "no such element; the list has " + std::to_string(count) + ", numbered from 0");
}

/// The last line break in `gap` and the indentation after it, if there is one.
std::string line_start(std::string_view gap) {
    const std::size_t line = gap.rfind('\n');
    if (line == std::string_view::npos) return {};
    gap = gap.substr(0, gap.find_first_not_of(" \t", line + 1));
    return std::string(gap.substr(gap[line - 1] == '\r' ? line - 1 : line));
}

/// What stands between two items, without its comma.
std::string without_comma(std::string_view gap) {
    ks::json_cursor cursor(gap);
    if (cursor.skip_comments().peek() != ',') return std::string(gap);
    return std::string(gap).erase(gap.size() - cursor.rest().size(), 1);
}

bool has_comment(std::string_view gap) { return gap.find('/') != std::string_view::npos; }

}  // namespace

ks::result<json_text> json_text::parse(std::string&& text) {
    json_text parsed;
    if (const auto strict = ks::check_json(text); !strict) {
        if (const auto lenient = ks::check_json(text, {.lenient = true}); !lenient) return lenient.error();
        parsed.leniency_ = strict.error().found;
    }
    const std::string_view root = ks::json_cursor(after_bom(text)).skip_comments().next_value();
    parsed.root_start_ = static_cast<std::size_t>(root.data() - text.data());
    parsed.root_size_ = root.size();
    parsed.bytes_ = std::move(text);
    return parsed;
}

ks::result<std::string_view> json_text::find(std::string_view pointer) const {
    if (!pointer.empty() && !pointer.starts_with('/')) {
        return ks::error{.code = ks::errc::invalid_name,
                         .expected = "a JSON Pointer such as /units/3/level",
                         .found = in_quotes(pointer)};
    }
    ks::result<std::string_view> at = root();
    for (std::size_t start = 0; at && start < pointer.size();) {
        const std::string_view path = pointer.substr(0, pointer.find('/', start + 1));
        const auto key = key_of_step(path.substr(start + 1));
        if (!key) return key.error();
        if (!is_object(*at) && !is_list(*at)) {
            return nothing_at(path, "nothing is inside the value " + excerpt(*at));
        }
        at = is_object(*at) ? member_of(*at, *key, path) : element_of(*at, *key, path);
        start = path.size();
    }
    return at;
}

std::string json_text::replaced(std::string_view value, std::string_view json) const {
    const std::string_view all = bytes_;
    const auto start = static_cast<std::size_t>(value.data() - all.data());
    std::string out;
    out.reserve(all.size() + json.size());
    out.append(all.substr(0, start)).append(json).append(all.substr(start + value.size()));
    return out;
}

ks::result<std::string> json_text::added(std::string_view pointer, std::string_view json) const {
    const std::size_t slash = pointer.rfind('/');
    const auto parent = find(pointer.substr(0, slash));
    if (!parent) return parent.error();
    const auto key = key_of_step(pointer.substr(slash + 1));
    if (!key) return key.error();
    if (!is_object(*parent) && (!is_list(*parent) || *key != "-")) {
        return nothing_at(pointer, "only an object takes a new key, and a list a new element at /-");
    }
    // The new item is laid out as the first one is.
    std::string_view last = parent->substr(0, 1);
    std::string item;
    for (ks::json_items old(*parent); old.next(); last = old.value) {
        if (item.empty()) item = "," + line_start({parent->data(), old.whole.data()});
    }
    if (is_object(*parent)) {
        const auto quoted = ks::to_json(*key);
        if (!quoted) return quoted.error();
        item += *quoted + (item.size() > 1 ? ": " : ":");
    }
    return replaced(last.substr(last.size()), item.append(json));
}

ks::result<std::string> json_text::removed(std::string_view pointer) const {
    if (pointer.empty()) return ks::error{ks::errc::invalid_name, "the whole of the data cannot be removed"};
    const auto found = find(pointer);
    if (!found) return found.error();
    const std::size_t slash = pointer.rfind('/');
    const std::string_view parent = *find(pointer.substr(0, slash));
    const std::string key = *key_of_step(pointer.substr(slash + 1));

    std::string kept(parent.substr(0, 1));
    // What follows the last item that is kept. How it ends depends on whether another comes.
    std::string pending(parent.data() + 1, ks::json_cursor(parent.substr(1)).skip_comments().rest().data());
    for (ks::json_items item(parent); item.next();) {
        const std::string_view gap(item.value.data() + item.value.size(), item.whole.data() + item.whole.size());
        // A key that is given twice goes twice, or a load would take the earlier one.
        if (is_object(parent) ? item.key != key : item.value.data() != found->data()) {
            kept.append(pending).append(item.whole.data(), gap.data());
            pending = gap;
            continue;
        }
        const std::string rest = without_comma(gap);
        const bool is_last = gap.data() + gap.size() == &parent.back();
        if (is_last && !has_comment(pending)) {
            pending = kept.size() == 1 ? rest : gap;
            continue;
        }
        if (is_last && rest == gap) pending = without_comma(pending);
        if (has_comment(rest)) pending += ks::json_cursor(rest).rest();
    }
    return replaced(parent, kept + pending + parent.back());
}

}  // namespace savetool
