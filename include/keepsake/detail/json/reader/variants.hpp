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
        return type_.tag_key.empty() ? read_wrapped() : read_keyed();
    }

    /// The fields that the class has are read too, so that the game can treat it as it does the others.
    static bool keep(variant_reader& self, void* alternative) {
        reader& r = self.r_;
        const read_table& type = self.type_.part(self.type_.other);
        if (type.kind != shape::record) return self.read_whole([&] { return r.read(type, alternative); });
        const std::size_t field = self.type_.other_field;
        const per_field<void*> members(type.part_count);
        type.operations.bind(alternative, members.data());
        const token content = r.at;
        const reader::field_in outer = std::exchange(r.keeper, {content, field});
        const bool read = r.read(type, alternative);
        r.keeper = outer;
        value whole;
        if (!read || !self.read_whole([&] { return read_members(r, *(whole = value::object()).as_object()); }))
            return false;
        if (content == r.row.object) whole = self.with_row_tag(std::move(*whole.as_object()));
        if (field != type.part_count && type.part(field).takes_any_json) {
            *static_cast<value*>(members[field]) = std::move(whole);
        } else {
            *static_cast<value::object*>(members[field]) = std::move(*whole.as_object());
        }
        return true;
    }

private:
    /// Reads from the variant's own start, and ends where a read of its content would.
    template <class Read> bool read_whole(Read read) {
        const bool is_wrapped = type_.tag_key.empty() && start_ != r_.row.object;
        r_.at = start_;
        r_.depth -= static_cast<std::size_t>(is_wrapped);
        if (!read()) return false;
        r_.depth += static_cast<std::size_t>(is_wrapped);
        if (is_wrapped) r_.at = r_.past_value(start_ + 3);
        return true;
    }

    value with_row_tag(value::object data) {
        value::object whole;
        if (type_.tag_key.empty()) return whole[r_.row_tag()] = std::move(data), whole;
        whole[type_.tag_key] = r_.row_tag();
        for (value::member& member : data) {
            if (member.key != type_.tag_key) whole[member.key] = std::move(member.value);
        }
        return whole;
    }

    bool choose(reader::place where, std::string_view tag) {
        index_ = r_.match_name(where, *type_.names, tag);
        if (index_ == name_table::none) index_ = type_.other;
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
    bool read_row() {
        const std::string whole = r_.row_tag();
        const dotnet_name parts(whole);
        std::string_view tag = whole;
        for (const std::string_view shorter : {parts.type, parts.name}) {
            if (type_.names->find(tag) == name_table::none && type_.names->find(shorter) != name_table::none)
                tag = shorter;
        }
        return choose(*r_.row.type, tag) && read_content();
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
        if (tag_key == nullptr) {
            // Newtonsoft leaves the type out where it is the declared one.
            index_ = r_.options.lenient ? type_.own : no_index;
            return index_ != no_index ? read_content()
                                      : r_.fail(*start_, reader::missing_key("the type key ", type_.tag_key));
        }
        r_.at = tag_key + 2;
        if (!read_tag()) return false;
        r_.at = start_;
        const reader::variant_tag outer = std::exchange(r_.tag, {start_, tag_key, type_.tag_key});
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
};

template <> KEEPSAKE_ONCE bool read_as<shape::variant>(reader& r, const read_table& type, void* out) {
    return variant_reader(r, type, out, nullptr).run();
}

KEEPSAKE_ONCE bool read_keeping_unknown_tags(reader& r, const read_table& type, void* out) {
    return variant_reader(r, type, out, &variant_reader::keep).run();
}

}  // namespace keepsake::detail
