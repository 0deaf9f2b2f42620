#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/reader/free_form.hpp>
#include <keepsake/detail/json/reader/reader.hpp>
#include <keepsake/detail/reflect/dotnet_name.hpp>

namespace keepsake::detail {

/// Reads a variant, or what a pointer into a hierarchy holds.
class variant_reader {
public:
    /// Reads an object with an unknown tag into the alternative of `.otherwise`. A function pointer, so that only a
    /// program that keeps them gets the code.
    using keeper = bool (*)(variant_reader& self, void* alternative);

    variant_reader(reader& r, const read_table& type, void* out, keeper unknown)
        : r_(r), type_(type), out_(out), keep_(unknown), start_(r.at) {}

    bool run() {
        if (r_.peek() != '{')
            return r_.mismatch(type_.tag_key.empty() ? "an object whose one key is a tag" : "an object");
        if (start_ == r_.row.object && type_.is_pointer) return read_row();
        if (!type_.tag_key.empty()) return read_keyed();
        const bool may_be_row = type_.is_pointer && r_.peek(start_ + 1) == '"' && r_.peek(start_ + 2) == ':' &&
                                r_.text_at(start_ + 1)[1] == '$';
        return may_be_row && r_.is_inline_row(start_) ? read_inline_row() : read_wrapped();
    }

    /// The fields that the class has are read too, so that the game can treat it as it does the others.
    static bool keep(variant_reader& self, void* alternative) {
        reader& r = self.r_;
        const read_table& type = self.type_.part(self.type_.other);
        if (type.kind != shape::record) return self.read_whole(type, alternative);
        const std::size_t field = self.type_.other_field;
        const per_field<void*> members(type.part_count);
        type.operations.bind(alternative, members.data());
        const token content = r.at;
        const reader::field_in outer = std::exchange(r.keeper, {content, field});
        const bool read = r.read(type, alternative);
        r.keeper = outer;
        r.at = content;
        value::object data;
        if (!read || !read_members(r, data)) return false;
        value::object whole = self.with_tag(std::move(data), content, type.has_identity);
        if (field != type.part_count && type.part(field).takes_any_json) {
            *static_cast<value*>(members[field]) = std::move(whole);
        } else {
            *static_cast<value::object*>(members[field]) = std::move(whole);
        }
        return true;
    }

private:
    /// Reads from the variant's own start, and ends where a read of its content would.
    bool read_whole(const read_table& type, void* out) {
        const bool is_wrapped = type_.tag_key.empty();
        r_.at = start_;
        r_.depth -= static_cast<std::size_t>(is_wrapped);
        if (!r_.read(type, out)) return false;
        r_.depth += static_cast<std::size_t>(is_wrapped);
        if (is_wrapped) r_.at = r_.past_value(start_ + 3);
        return true;
    }

    /// The object at `content` as the writer expects it, wherever and however the text had its tag.
    value::object with_tag(value::object data, token content, bool has_identity) {
        std::string_view spelled;
        if (content == r_.tag.object && r_.string_at(r_.tag.key, spelled)) data.erase(std::string(spelled));
        value::object members;
        if (content == r_.row.object && !has_identity) members["$id"] = r_.row.id;
        if (value* const id = data.find("$id")) members["$id"] = std::move(*id);
        if (!type_.tag_key.empty()) members[type_.tag_key] = unknown_tag_;
        for (value::member& member : data) {
            if (!members.contains(member.key)) members[member.key] = std::move(member.value);
        }
        if (r_.links != nullptr) r_.links->note_holder(members, content);
        if (!type_.tag_key.empty()) return members;
        value::object whole;
        return whole[unknown_tag_] = std::move(members), whole;
    }

    bool choose(reader::place where, std::string_view tag) {
        index_ = r_.match_name(where, *type_.names, tag);
        if (index_ == name_table::none) index_ = type_.other;
        if (index_ == type_.other) unknown_tag_ = tag;
        return index_ != no_index || r_.fail(where, make_diagnostic(errc::unknown_name, {}, type_.names->choices(),
                                                                    concat({"the string ", in_quotes(tag)})));
    }

    bool read_tag() {
        const token start = r_.at;
        std::string_view text;
        return r_.take_string(text) ? choose(*start, text) : r_.mismatch(type_.names->choices());
    }

    bool read_content() {
        source_of content(r_.options, [&](part_source& /*self*/, void* part, void* /*key*/) {
            return index_ == type_.other ? keep_(*this, part) : r_.read(type_.part(index_), part);
        });
        content.index = index_;
        return type_.operations.put(out_, content);
    }

    /// A tag need not name the assembly, nor the namespace.
    bool choose_class(reader::place where, const std::string& whole) {
        const dotnet_name parts(whole);
        std::string_view tag = whole;
        for (const std::string_view shorter : {parts.type, parts.name}) {
            if (type_.names->find(tag) == name_table::none && type_.names->find(shorter) != name_table::none)
                tag = shorter;
        }
        return choose(where, tag);
    }

    bool read_row() { return choose_class(*r_.row.type, r_.row_tag()) && read_content(); }

    bool read_inline_row() {
        r_.at = r_.member_of(start_, "$type");
        const token tag = r_.at;
        std::string_view text;
        if (!r_.take_string(text)) return r_.mismatch(type_.names->choices());
        return choose_class(*tag, std::string(text)) && read_beside(tag - 2, "$type");
    }

    /// `{"tag":content}`.
    bool read_wrapped() {
        std::size_t count = 0;
        const auto read_member = [&] {
            std::string_view ignored;
            if (++count > 1) return r_.take_key(ignored) && r_.skip_value();
            return read_tag() && r_.take(':') && read_content();
        };
        return r_.each_item('}', read_member) && (count == 1 || r_.reject_length(*start_, 1, count, " key, the tag"));
    }

    /// Finds the tag's key, and stays. An exact match wins over one in another letter case.
    bool find_tag_key(token& found) {
        const std::string_view key = type_.tag_key;
        // It is written first, or just after an id.
        const token first = r_.is_key(start_ + 1, "$id") && r_.peek(start_ + 2) == ':' && r_.peek(start_ + 3) == '"' &&
                                    r_.peek(start_ + 4) == ','
                                ? start_ + 5
                                : start_ + 1;
        if (r_.is_key(first, key) && r_.peek(first + 1) == ':') return found = first, true;
        const std::size_t depth = r_.depth;
        bool exact = false;
        const bool whole = r_.each_item('}', [&] {
            const token candidate = r_.at;
            std::string_view name;
            if (!r_.take_key(name)) return false;
            exact = name == key;
            if (exact || (found == nullptr && equal_ignoring_case(name, key))) found = candidate;
            return !exact && r_.skip_value();
        });
        r_.at = start_;
        r_.depth = depth;
        if (whole && found != nullptr)
            r_.warn(*found, errc::case_mismatch, concat({"it was taken for ", in_quotes(key)}));
        return whole || exact;
    }

    /// `{..., "key":"tag", ...}`, with the key anywhere among the alternative's own.
    bool read_keyed() {
        token tag_key = nullptr;
        if (!find_tag_key(tag_key)) return false;
        if (tag_key == nullptr && type_.is_pointer && r_.is_inline_row(start_)) return read_inline_row();
        if (tag_key == nullptr) {
            // Newtonsoft leaves the type out where it is the declared one.
            index_ = r_.options.lenient ? type_.own : no_index;
            return index_ != no_index ? read_content()
                                      : r_.fail(*start_, reader::missing_key("the type key ", type_.tag_key));
        }
        r_.at = tag_key + 2;
        return read_tag() && read_beside(tag_key, type_.tag_key);
    }

    /// Reads the alternative from the object that has its tag too.
    bool read_beside(token tag_key, std::string_view name) {
        r_.at = start_;
        const reader::variant_tag outer = std::exchange(r_.tag, {start_, tag_key, name});
        const bool read = read_content();
        r_.tag = outer;
        return read;
    }

    reader& r_;
    const read_table& type_;
    void* out_;
    keeper keep_;
    token start_;
    std::size_t index_ = no_index;
    std::string unknown_tag_;
};

template <> KEEPSAKE_ONCE bool read_as<shape::variant>(reader& r, const read_table& type, void* out) {
    return variant_reader(r, type, out, nullptr).run();
}

KEEPSAKE_ONCE bool read_keeping_unknown_tags(reader& r, const read_table& type, void* out) {
    return variant_reader(r, type, out, &variant_reader::keep).run();
}

}  // namespace keepsake::detail
