#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/binary/schema_builder.hpp>
#include <keepsake/detail/binary/walker.hpp>
#include <keepsake/detail/json/text/base64.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/json/cursor.hpp>

namespace keepsake::detail::bin {

/// Turns the JSON that the writer has made of a value, in the native dialect, into that value's data. It is for code
/// that has a type's schema and not its generated writer. It refuses text of any other form.
class encoder {
public:
    /// `json` is strict and compact, and within the limit on depth.
    encoder(const body& schema, std::string_view json, std::string& out)
        : in_(schema), p_(json.data()), end_(p_ + json.size()), out_(out), used_(out.size()) {}

    /// The records that had a key with no place. The data lacks those keys.
    std::set<const node*> overfull;

    bool run() {
        const bool is_whole = value(*in_.root) && p_ == end_;
        out_.resize(used_);
        return is_whole;
    }

private:
    [[nodiscard]] bool next_is(char sign) const { return p_ != end_ && *p_ == sign; }
    KEEPSAKE_INLINE bool take(char sign) { return next_is(sign) && (++p_, true); }
    bool take_null() { return starts_with(p_, end_, "null") && (p_ += 4, true); }
    /// Moves to the end of what a parser has taken.
    bool take_until(const char* last) { return last != nullptr && (p_ = last, true); }

    std::string_view take_value() {
        const std::string_view whole = json_cursor({p_, end_}).next_value();
        return p_ += whole.size(), whole;
    }

    /// The content lasts until the next string is taken.
    bool take_string(std::string_view& content) {
        return next_is('"') && take_until(parse_string(p_, end_, scratch_, content));
    }

    /// Moves past a declared key and its colon, or stays.
    KEEPSAKE_INLINE bool take_key(std::string_view name) {
        return static_cast<std::size_t>(end_ - p_) > name.size() + 2 && *p_ == '"' && p_[name.size() + 1] == '"' &&
               same_bytes(p_ + 1, name.data(), name.size()) && (p_ += name.size() + 3, true);
    }

    bool take_id(std::string_view key, std::uint64_t& id) {
        std::string_view digits;
        return take_key(key) && take_string(digits) && integer(form::u32, digits, id) && id != 0 && (take(','), true);
    }

    KEEPSAKE_INLINE char* room(std::size_t size) {
        if (out_.size() - used_ < size) out_.resize(used_ + size + used_ / 2 + 64);
        return out_.data() + used_;
    }

    bool add_count(std::uint64_t count) {
        char* const at = room(longest_count);
        return used_ += static_cast<std::size_t>(put_count(at, count) - at), true;
    }
    bool add_run(std::string_view bytes) {
        return add_count(bytes.size()), used_ += bytes.copy(room(bytes.size()), bytes.size()), true;
    }
    KEEPSAKE_INLINE bool add_bits(std::uint64_t bits, std::size_t size) {
        return copy_number<8>(room(8), &bits), used_ += size, true;
    }

    KEEPSAKE_INLINE bool value(const node& type) {
        return type.kind <= form::enumeration && type.kind != form::json ? scalar(type) : compound(type);
    }

    bool compound(const node& type) {
        std::uint64_t id = 0;
        switch (type.kind) {
            case form::json: return add_run(take_value());
            case form::optional: return take_null() ? add_count(0) : add_count(1) && value(in_.part(type, 0));
            case form::list:
            case form::array:
            case form::tuple: return elements(type);
            case form::map: return map(type);
            case form::record: return take('{') && own_id(type) && fields(type);
            case form::variant: return variant(type);
            case form::pointer:
                if (take_null()) return add_count(null_pointer);
                if (const char* const start = p_; !take('{') || !take_id("$ref", id)) {
                    p_ = start;
                    return type.count() != 0 && add_count(holds_object) && value(in_.part(type, 0));
                }
                return take('}') && add_count(id + holds_object);
            default: return false;
        }
    }

    static integer_range range_of_form(form kind) {
        const unsigned width = 8U << ((static_cast<unsigned>(kind) - static_cast<unsigned>(form::u8)) % 4);
        const std::uint64_t most = ~std::uint64_t{} >> (64 - width + (is_signed(kind) ? 1 : 0));
        return {is_signed(kind) ? static_cast<std::int64_t>(~most) : 0, most};
    }

    static bool integer(form kind, std::string_view text, std::uint64_t& bits) {
        const char* const end = text.data() + text.size();
        return !text.empty() && parse_long_integer(text.data(), end, range_of_form(kind), bits) == end;
    }

    template <class Float> bool floating() {
        Float number{};
        return take_until(parse_float(p_, end_, number)) && add_bits(float_bits<Float>::load(number), sizeof(Float));
    }

    KEEPSAKE_INLINE bool scalar(const node& type) {
        if (std::string_view text; next_is('"')) return take_string(text) && from_string(type, text);
        if (bool flag = false; type.kind == form::boolean)
            return take_until(parse_boolean(p_, end_, flag)) && add_bits(flag ? 1 : 0, 1);
        if (std::uint64_t bits = 0; is_integer(type.base()))
            return take_until(parse_integer(p_, end_, range_of_form(type.base()), bits)) && add_bits(bits, type.size);
        return type.kind == form::f32 ? floating<float>() : type.kind == form::f64 && floating<double>();
    }

    /// An integer stands in quotes where it is a key.
    bool from_string(const node& type, std::string_view text) {
        std::uint64_t bits = 0;
        char character = 0;
        switch (type.kind) {
            case form::string: return add_run(text);
            case form::boolean: return false;
            case form::character:
                return parse_character(text, character) && add_bits(static_cast<unsigned char>(character), 1);
            case form::f32: return is_non_finite(text) && add_bits(float_bits<float>::from_non_finite_name(text), 4);
            case form::f64: return is_non_finite(text) && add_bits(float_bits<double>::from_non_finite_name(text), 8);
            case form::bytes: return bytes(text);
            case form::enumeration: return enumerator(type, text, bits) && add_bits(bits, type.size);
            default: return integer(type.kind, text, bits) && add_bits(bits, type.size);
        }
    }

    bool bytes(std::string_view text) {
        const auto digits = base64_text::parse(text);
        if (!digits) return false;
        add_count(digits->size());
        return digits->decode(room(digits->size())), used_ += digits->size(), true;
    }

    /// `no_index` if the type has no item of that name.
    std::size_t index_of(const node& type, std::string_view name) {
        const auto [known, is_new] = indices_.try_emplace(&type);
        for (std::size_t i = 0; is_new && i != type.count(); ++i) known->second.emplace(type.names[i].text, i);
        const auto found = known->second.find(name);
        return found != known->second.end() ? found->second : no_index;
    }

    bool enumerator(const node& type, std::string_view text, std::uint64_t& bits) {
        const auto add = [&](std::string_view part) {
            const std::size_t index = index_of(type, part);
            std::uint64_t number = index != no_index ? type.numbers[index] : 0;
            return (index != no_index || integer(type.base(), part, number)) && (bits |= number, true);
        };
        if (add(text)) return true;
        for (std::size_t bar = 0; (type.detail & enum_flags) != 0 && add(text.substr(0, bar = text.find('|')));) {
            if (bar == std::string_view::npos) return true;
            text.remove_prefix(bar + 1);
        }
        return false;
    }

    /// Calls `item(index)` up to `closer`, and puts the count ahead of the items if they `are_counted`.
    template <class Item> std::optional<std::uint64_t> each_item(char closer, bool are_counted, Item item) {
        // Most counts take one byte.
        const std::size_t start = used_;
        if (are_counted || next_is(closer)) add_count(0);
        std::uint64_t count = 0;
        for (; !take(closer); ++count, take(',')) {
            if (!item(count)) return std::nullopt;
        }
        if (!are_counted) return count;
        char counted[longest_count];
        const auto size = static_cast<std::size_t>(put_count(counted, count) - counted);
        room(size);
        if (size != 1) std::memmove(&out_[start + size], &out_[start + 1], used_ - start - 1);
        std::copy_n(counted, size, &out_[start]);
        used_ += size - 1;
        return count;
    }

    bool elements(const node& type) {
        if (!take('[')) return false;
        const auto count = each_item(']', type.kind == form::list, [&](std::uint64_t index) {
            if (type.kind != form::tuple) return value(in_.part(type, 0));
            return index < type.count() && value(in_.part(type, static_cast<std::size_t>(index)));
        });
        return count && (type.kind == form::list || *count == (type.kind == form::array ? type.detail : type.count()));
    }

    bool map(const node& type) {
        const auto side = [&](std::size_t which) {
            return take_key(type.names[which].text) && value(in_.part(type, which)) && (take(','), true);
        };
        if (type.detail == map_parallel) return parallel_lists(type);
        if (take('[')) {
            return !is_object(in_, type) &&
                   each_item(']', true, [&](std::uint64_t) { return take('{') && side(0) && side(1) && take('}'); });
        }
        return is_object(in_, type) && take('{') && each_item('}', true, [&](std::uint64_t) {
                   return scalar(in_.part(type, 0)) && take(':') && value(in_.part(type, 1));
               });
    }

    /// The two lists are gone through in step.
    bool parallel_lists(const node& type) {
        if (!take('{') || !take_key(type.names[0].text)) return false;
        const char* keys = p_ + 1;
        if (!take_value().starts_with('[') || !take(',') || !take_key(type.names[1].text) || !take('[')) return false;
        const auto entry = [&](std::uint64_t) {
            std::swap(keys, p_);
            const bool has_key = value(in_.part(type, 0)) && (take(','), true);
            std::swap(keys, p_);
            return has_key && value(in_.part(type, 1));
        };
        return each_item(']', true, entry) && *keys == ']' && take('}');
    }

    bool own_id(const node& record) {
        std::uint64_t id = 0;
        return !record.has_id() || (take_id("$id", id) && add_count(id));
    }

    bool fields(const node& record) {
        std::string kept;
        std::size_t next = 0;
        for (; !take('}'); take(',')) {
            if (next != record.count() && take_key(record.names[next].text)) {
                if (!value(in_.part(record, next++))) return false;
                continue;
            }
            const std::string_view key = take_value();
            if (!take(':')) return false;
            kept += concat({kept.empty() ? "{" : ",", key, ":", take_value()});
        }
        if (next != record.count()) return false;
        if (record.count() == 0) add_count(0);
        if (record.keeps_keys()) return add_run(kept.empty() ? kept : kept + '}');
        return kept.empty() || (overfull.insert(&record), true);
    }

    bool variant(const node& type) {
        const char* const start = p_;
        if (!take('{')) return false;
        std::uint64_t id = 0;
        if (!type.label.empty() && !take_id("$id", id)) id = 0;
        std::string_view tag;
        const bool has_tag = (type.label.empty() || take_key(type.label)) && take_string(tag);
        const std::size_t known = has_tag && !tag.empty() ? index_of(type, tag) : no_index;
        const std::size_t index = known != no_index ? known : index_of(type, "");
        if (index == no_index) return false;
        add_count(index);
        const node& content = in_.part(type, index);
        if (known == no_index && content.kind == form::json) return p_ = start, value(content);
        if (known == no_index) add_run(tag);
        if (type.label.empty()) return has_tag && take(':') && value(content) && take('}');
        return has_tag && content.has_id() == (id != 0) && (id == 0 || add_count(id)) && (take(','), fields(content));
    }

    const body& in_;
    const char* p_;
    const char* end_;
    /// It has room beyond the bytes that are used.
    std::string& out_;
    std::size_t used_;
    std::string scratch_;
    std::map<const node*, std::map<std::string_view, std::size_t>> indices_;
};

/// The bytes of `to_binary` for the value whose JSON this is, or nothing if the text has another form. A record with
/// keys that `type` lacks keeps them.
KEEPSAKE_COLD inline std::optional<std::string> encode_text(std::string_view json, const facts_table& type,
                                                            const context& with) {
    for (std::string header = make_header(type, with);;) {
        body schema(header);
        std::string bytes = header;
        encoder from(schema, json, bytes);
        if (!schema.open() || !from.run()) return std::nullopt;
        if (from.overfull.empty()) return bytes;
        for (const node* record : from.overfull)
            header[record->offset + 1] = static_cast<char>(record->detail | record_keeps_keys);
    }
}

}  // namespace keepsake::detail::bin
