#pragma once

#include <cstddef>
#include <cstdint>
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
    /// `json` is strict, and within the limit on depth.
    encoder(const body& schema, std::string_view json, std::string& out) : in_(schema), text_(json), out_(out) {}

    /// The records that had a key with no place. The data lacks those keys.
    std::set<const node*> overfull;

    bool run() { return value(*in_.root); }

private:
    bool take(char sign) { return text_.peek() == sign && (text_.next(), true); }
    bool take(std::string_view token) { return text_.rest().starts_with(token) && (text_.next(), true); }

    /// The content lasts until the next string is taken.
    bool take_string(std::string_view& content) {
        const std::string_view token = text_.next();
        return token.starts_with('"') &&
               parse_string(token.data(), token.data() + token.size(), scratch_, content) != nullptr;
    }

    /// Moves past a declared key and its colon, or stays.
    bool take_key(std::string_view name) {
        const std::string_view rest = text_.rest();
        return rest.size() > name.size() + 1 && rest[0] == '"' && rest[name.size() + 1] == '"' &&
               rest.substr(1, name.size()) == name && (text_.next(), take(':'));
    }

    bool take_id(std::string_view key, std::uint64_t& id) {
        std::string_view digits;
        return take_key(key) && take_string(digits) && integer(form::u32, digits, id) && id != 0 && (take(','), true);
    }

    bool add_count(std::uint64_t count) { return append_count(out_, count), true; }

    bool add_bits(std::uint64_t bits, std::size_t size) {
        for (; size != 0; --size, bits >>= 8U) out_ += static_cast<char>(bits);
        return true;
    }

    bool value(const node& type) {
        std::uint64_t id = 0;
        switch (type.kind) {
            case form::json: return append_run(out_, text_.next_value()), true;
            case form::optional: return take("null") ? add_count(0) : add_count(1) && value(in_.part(type, 0));
            case form::list:
            case form::array:
            case form::tuple: return elements(type);
            case form::map: return map(type);
            case form::record: return take('{') && own_id(type) && fields(type);
            case form::variant: return variant(type);
            case form::pointer:
                if (take("null")) return add_count(null_pointer);
                if (const json_cursor start = text_; !take('{') || !take_id("$ref", id)) {
                    text_ = start;
                    return type.count() != 0 && add_count(holds_object) && value(in_.part(type, 0));
                }
                return take('}') && add_count(id + holds_object);
            default: return scalar(type);
        }
    }

    static bool integer(form kind, std::string_view text, std::uint64_t& bits) {
        const unsigned width = 8U << ((static_cast<unsigned>(kind) - static_cast<unsigned>(form::u8)) % 4);
        const std::uint64_t most = ~std::uint64_t{} >> (64 - width + (is_signed(kind) ? 1 : 0));
        const integer_range range{is_signed(kind) ? static_cast<std::int64_t>(~most) : 0, most};
        const char* const end = text.data() + text.size();
        return !text.empty() && parse_long_integer(text.data(), end, range, bits) == end;
    }

    template <class Float> bool floating(std::string_view text) {
        if (is_non_finite(text)) return add_bits(float_bits<Float>::from_non_finite_name(text), sizeof(Float));
        Float number{};
        const char* const end = text.data() + text.size();
        return !text.empty() && parse_float(text.data(), end, number) == end &&
               add_bits(float_bits<Float>::load(number), sizeof(Float));
    }

    /// A number may stand in quotes, as it does in a key.
    bool scalar(const node& type) {
        std::string_view text;
        const bool is_string = text_.peek() == '"';
        if (is_string ? !take_string(text) : (text = text_.next()).empty()) return false;
        std::uint64_t bits = 0;
        char character = 0;
        switch (type.kind) {
            case form::boolean: return (text == "true" || text == "false") && add_count(text == "true" ? 1 : 0);
            case form::character: return is_string && parse_character(text, character) && (out_ += character, true);
            case form::f32: return floating<float>(text);
            case form::f64: return floating<double>(text);
            case form::string: return is_string && (append_run(out_, text), true);
            case form::bytes: return is_string && bytes(text);
            case form::enumeration: return enumerator(type, text, is_string, bits) && add_bits(bits, type.size);
            default: return integer(type.kind, text, bits) && add_bits(bits, type.size);
        }
    }

    bool bytes(std::string_view text) {
        const auto digits = base64_text::parse(text);
        if (!digits) return false;
        add_count(digits->size());
        out_.resize(out_.size() + digits->size());
        return digits->decode(out_.data() + out_.size() - digits->size()), true;
    }

    /// `no_index` if the type has no item of that name.
    std::size_t index_of(const node& type, std::string_view name) {
        const auto [known, is_new] = indices_.try_emplace(&type);
        for (std::size_t i = 0; is_new && i != type.count(); ++i) known->second.emplace(type.names[i].text, i);
        const auto found = known->second.find(name);
        return found != known->second.end() ? found->second : no_index;
    }

    bool enumerator(const node& type, std::string_view text, bool is_string, std::uint64_t& bits) {
        const auto add = [&](std::string_view part) {
            const std::size_t index = is_string ? index_of(type, part) : no_index;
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
        const std::size_t start = out_.size();
        std::uint64_t count = 0;
        for (; !take(closer); ++count, take(',')) {
            if (!item(count)) return std::nullopt;
        }
        char counted[longest_count];
        if (are_counted || count == 0) out_.insert(start, std::string_view(counted, put_count(counted, count)));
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
        json_cursor keys = text_;
        text_.next_value();
        if (keys.next() != "[" || !take(',') || !take_key(type.names[1].text) || !take('[')) return false;
        const auto entry = [&](std::uint64_t) {
            std::swap(keys, text_);
            const bool has_key = value(in_.part(type, 0)) && (take(','), true);
            std::swap(keys, text_);
            return has_key && value(in_.part(type, 1));
        };
        return each_item(']', true, entry) && keys.peek() == ']' && take('}');
    }

    bool own_id(const node& record) {
        std::uint64_t id = 0;
        return !record.has_id() || (take_id("$id", id) && add_count(id));
    }

    /// A field that holds nothing may be absent, as a tag's data is in a scene.
    bool fields(const node& record) {
        std::string kept;
        std::size_t next = 0;
        for (; !take('}'); take(',')) {
            if (next != record.count() && take_key(record.names[next].text)) {
                if (!value(in_.part(record, next++))) return false;
                continue;
            }
            const std::string_view key = text_.next();
            if (!take(':')) return false;
            kept += concat({kept.empty() ? "{" : ",", key, ":", text_.next_value()});
        }
        for (; next != record.count(); ++next) {
            const node& absent = in_.part(record, next);
            if (absent.kind != form::record || absent.detail != 0 || absent.count() != 0) return false;
            add_count(0);
        }
        if (record.count() == 0) add_count(0);
        if (record.keeps_keys()) return append_run(out_, kept.empty() ? kept : kept + '}'), true;
        return kept.empty() || (overfull.insert(&record), true);
    }

    bool variant(const node& type) {
        const json_cursor start = text_;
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
        if (known == no_index && content.kind == form::json) return text_ = start, value(content);
        if (known == no_index) append_run(out_, tag);
        if (type.label.empty()) return has_tag && take(':') && value(content) && take('}');
        return has_tag && content.has_id() == (id != 0) && (id == 0 || add_count(id)) && (take(','), fields(content));
    }

    const body& in_;
    json_cursor text_;
    std::string& out_;
    std::string scratch_;
    std::map<const node*, std::map<std::string_view, std::size_t>> indices_;
};

/// The bytes of `to_binary` for the value whose JSON this is, or nothing if the text has another form. A record with
/// keys that `type` lacks keeps them.
KEEPSAKE_COLD inline std::optional<std::string> encode_text(std::string_view json, const facts_table& type) {
    for (std::string header = make_header(type);;) {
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
