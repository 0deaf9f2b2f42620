#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/load/containers.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/detail/table/alternatives.hpp>

namespace keepsake::detail {

/// The class of a row, as Newtonsoft would spell it: `Namespace.Class, Assembly`.
inline std::string tag_of_row(reader& r, const table_row& row) {
    std::string spelled;
    const auto add = [&](std::string_view before, std::string_view key, std::string_view after) {
        member_place part;
        std::string_view text;
        if (find_member(row.type, key, part) && r.text_at(part.value, text) == token::string && !text.empty())
            spelled += concat({before, text, after});
    };
    add("", "ns", ".");
    add("", "class", "");
    add(", ", "asm", "");
    return spelled;
}

/// A .NET type's name without what tells the builds of an assembly apart, which Newtonsoft ignores too.
inline std::string without_assembly_details(std::string_view tag) {
    std::string plain(tag);
    for (const std::string_view detail : {", Version=", ", Culture=", ", PublicKeyToken="}) {
        std::string rest;
        std::string_view left = plain;
        for (std::size_t at = left.find(detail); at != std::string_view::npos; at = left.find(detail)) {
            rest += left.substr(0, at);
            left.remove_prefix((std::min)(left.find_first_of(",]", at + 1), left.size()));
        }
        plain = std::move(rest.append(left));
    }
    return plain;
}

/// Reads a variant, or what a pointer into a hierarchy holds.
class variant_reader {
public:
    /// Reads an object with an unknown tag into the alternative of `.otherwise`. A function pointer, so that only a
    /// program that keeps them gets the code.
    using keeper = bool (*)(variant_reader& self, void* alternative);

    variant_reader(reader& r, const read_table& type, void* out, keeper unknown)
        : r_(r),
          type_(type),
          all_(type, r.options.context),
          out_(out),
          keep_(unknown),
          start_(r.at),
          row_(type.is_pointer ? r.about->row : nullptr) {}

    bool run() {
        if (r_.peek() != token::object)
            return r_.mismatch(type_.tag_key.empty() ? "an object whose one key is a tag" : "an object");
        if (row_ != nullptr) return read_row();
        if (!type_.tag_key.empty()) {
            const std::optional<bool> has_tag = read_leading_tag();
            return has_tag ? *has_tag && read_beside(type_.tag_key) : read_late_tag();
        }
        return type_.is_pointer && starts_as_row() && is_inline_row(start_) ? read_inline_row() : read_wrapped();
    }

    /// The fields that the class has are read too, so that the game can treat it as it does the others.
    static bool keep(variant_reader& self, void* alternative) {
        reader& r = self.r_;
        const read_table& type = self.type_.part(self.type_.other);
        const place content = r.at;
        if (type.kind != shape::record) {
            if (!self.type_.tag_key.empty()) return r.read(type, alternative);
            value::object whole;
            return read_free_form(r, whole[self.tag_]) && store(type.takes_any_json, alternative, std::move(whole));
        }
        const std::size_t field = self.type_.other_field;
        const per_field<void*> members(type.part_count);
        type.operations.bind(alternative, members.data());
        surroundings known = *r.about;
        known.kept_field = field;
        const auto read_fields = [&] { return r.read(type, alternative); };
        if (!r.with(known, [&] { return r.without_fast_links(read_fields); })) return false;
        r.at = content;
        value::object data;
        return read_members(r, data) &&
               store(field != type.part_count && type.part(field).takes_any_json, members[field],
                     self.with_tag(std::move(data), content, type.has_identity));
    }

private:
    [[nodiscard]] KEEPSAKE_NOINLINE bool starts_as_row() const {
        member_place first;
        return first_member(start_, first) &&
               (is_key(first.key, "$id") || is_key(first.key, "$type") || is_key(first.key, "$rows"));
    }

    static bool store(bool is_value, void* holder, value::object whole) {
        if (is_value) return *static_cast<value*>(holder) = std::move(whole), true;
        return *static_cast<value::object*>(holder) = std::move(whole), true;
    }

    /// The object at `content` as the writer expects it, wherever and however the input had its tag.
    value::object with_tag(value::object data, const place& content, bool has_identity) {
        if (!r_.about->tag_key.empty()) data.erase(r_.about->tag_key);
        value::object members;
        if (row_ != nullptr && !has_identity) members["$id"] = row_->id;
        if (value* const id = data.find("$id")) members["$id"] = std::move(*id);
        if (!type_.tag_key.empty()) members[type_.tag_key] = tag_;
        for (value::member& member : data) {
            if (!members.contains(member.key)) members[member.key] = std::move(member.value);
        }
        if (r_.links != nullptr) r_.links->note_holder(members, content);
        if (!type_.tag_key.empty()) return members;
        value::object whole;
        return whole[tag_] = std::move(members), whole;
    }

    KEEPSAKE_COLD std::size_t match_dotnet_name(std::string_view tag) const {
        const std::string plain = without_assembly_details(tag);
        for (const name_entry& known : all_.names().entries) {
            if (without_assembly_details(known.text) == plain) return known.index;
        }
        return name_table::none;
    }

    bool choose(const place& where, std::string_view tag) {
        index_ = r_.match_name(where, all_.names(), tag);
        if (index_ == name_table::none && r_.options.lenient) index_ = match_dotnet_name(tag);
        if (index_ == name_table::none && all_.lacks_registry()) return lacks_registry(where, tag);
        if (index_ == name_table::none) index_ = type_.other;
        tag_place_ = where;
        if (index_ == type_.other || all_[index_].operations.bases != nullptr) tag_ = tag;
        return true;
    }

    bool read_tag(const place& where) {
        std::string_view text;
        return r_.text_at(where, text) == token::string ? choose(where, text)
                                                        : r_.reject(where, errc::type_mismatch, choices());
    }

    /// The migrations of the bases come first, as they are for objects of unknown classes too, and may change the tag.
    /// Where no class has the tag, those of the base that all the classes have may yet mend it.
    bool read_content() {
        if (all_.count() == 0) return refuse_tag();
        const read_table& type = all_[index_ != no_index ? index_ : all_.own() == 0 ? all_.count() - 1 : 0];
        if (type.operations.bases == nullptr || (index_ == no_index && !has_common_mark(type)))
            return read_alternative();
        const place unchanged = r_.at;
        const std::size_t first =
            (std::max<std::size_t>)(type.has_own_version ? 1 : 0, index_ != no_index ? 0 : type.operations.last_mark);
        return type.operations.bases(r_, type, first, [&] {
            return r_.at == unchanged ? read_alternative()
                                      : (r_.about->tag_key.empty() || choose_again()) && read_content();
        });
    }

    KEEPSAKE_NOINLINE bool choose_again() {
        member_place now;
        std::string_view tag;
        if (!find_member(r_.at, r_.about->tag_key, now)) return lacks_tag();
        return (r_.text_at(now.value, tag) == token::string && tag == tag_) || read_tag(now.value);
    }

    KEEPSAKE_COLD bool lacks_tag() { return r_.fail(r_.at, reader::missing_key("the type key ", type_.tag_key)); }
    KEEPSAKE_COLD bool refuse_tag() {
        return r_.fail(tag_place_,
                       make_diagnostic(errc::unknown_name,
                                       type_.added != nullptr ? "no class in the subclass_registry has this tag" : "",
                                       choices(), concat({"the string ", in_quotes(tag_)})));
    }

    /// Even `.otherwise` does not take the object, as the game would then go on without its own classes.
    KEEPSAKE_COLD bool lacks_registry(const place& where, std::string_view tag) {
        return r_.fail(
            where, make_diagnostic(errc::missing_context, concat({"the tag ", in_quotes(tag), " is not listed, and ",
                                                                  complaint::no_registry})));
    }

    [[nodiscard]] KEEPSAKE_COLD std::string choices() const {
        return all_.count() != 0 ? all_.names().choices() : "the tag of a registered class";
    }

    KEEPSAKE_COLD bool has_common_mark(const read_table& one) const {
        const auto owner_of_mark = [](const read_table& type) {
            return type.operations.bases != nullptr ? type.part(type.operations.last_mark).version->owner : type_id();
        };
        for (std::size_t i = 0; i != all_.count(); ++i) {
            if (owner_of_mark(all_[i]) != owner_of_mark(one)) return false;
        }
        return !r_.about->tag_key.empty();
    }

    bool read_alternative() {
        if (index_ == no_index) return refuse_tag();
        source_of content(r_.options, [&](part_source& /*self*/, void* part, void* /*key*/) {
            return index_ == type_.other ? keep_(*this, part) : r_.read(all_[index_], part);
        });
        content.index = index_;
        return type_.operations.put(out_, content);
    }

    /// A tag need not name the assembly, nor the namespace.
    bool choose_class(const place& where, const std::string& whole) {
        const dotnet_name parts(whole);
        std::string_view tag = whole;
        for (const std::string_view shorter : {parts.type, parts.name}) {
            if (all_.names().find(tag) == name_table::none && all_.names().find(shorter) != name_table::none)
                tag = shorter;
        }
        return choose(where, tag);
    }

    KEEPSAKE_NOINLINE bool read_row() {
        if (!choose_class(row_->type, tag_of_row(r_, *row_))) return false;
        const std::string tag = tag_;
        return tag.empty() ? read_content() : read_beside(type_.tag_key, tag);
    }

    KEEPSAKE_NOINLINE bool read_inline_row() {
        member_place tag;
        std::string_view text;
        find_member(start_, "$type", tag);
        if (r_.text_at(tag.value, text) != token::string) return read_tag(tag.value);
        return choose_class(tag.value, std::string(text)) && read_beside("$type");
    }

    /// Reads the alternative from the object that has its tag too.
    bool read_beside(std::string_view tag_key, std::string_view row_tag = {}) {
        surroundings known = *r_.about;
        known.row_tag = row_tag;
        known.tag_key = tag_key;
        return r_.with(known, [&] { return read_content(); });
    }

    /// `{"tag":content}`.
    KEEPSAKE_NOINLINE bool read_wrapped() {
        std::size_t count = 0;
        const auto read_member = [&](const items& all) {
            std::string_view ignored;
            if (++count > 1) return r_.text_at(all.key, ignored) != token::fault && r_.skip_value();
            return read_tag(all.key) && read_content();
        };
        return r_.each_item(read_member) && (count == 1 || r_.reject_length(start_, 1, count, " key, the tag"));
    }

    /// It is written first, or just after an id. Gives nothing if it is not there, and else whether it could be read.
    KEEPSAKE_NOINLINE std::optional<bool> read_leading_tag() {
        place at = start_;
        for (items all(at); all.begun < 2 && next(all, at) == advance::item;) {
            if (is_key(all.key, type_.tag_key)) return read_tag(at);
            if (peek(at) >= token::list || !leap(at)) break;
        }
        return std::nullopt;
    }

    /// `{..., "key":"tag", ...}`, with the key anywhere among the alternative's own.
    KEEPSAKE_NOINLINE bool read_late_tag() {
        member_place tag;
        if (std::string_view name;
            find_member(start_, type_.tag_key, tag, true) && r_.text_at(tag.key, name) != token::fault) {
            const std::string spelled(name);
            if (spelled != type_.tag_key)
                r_.warn(tag.key, errc::case_mismatch, concat({"it was taken for ", in_quotes(type_.tag_key)}));
            return read_tag(tag.value) && read_beside(spelled);
        }
        if (type_.is_pointer && is_inline_row(start_)) return read_inline_row();
        // Newtonsoft leaves the type out where it is the declared one.
        index_ = r_.options.lenient ? all_.own() : no_index;
        return index_ != no_index ? read_content() : lacks_tag();
    }

    reader& r_;
    const read_table& type_;
    alternatives<read_operations> all_;
    void* out_;
    keeper keep_;
    place start_, tag_place_;
    const table_row* row_;
    std::size_t index_ = no_index;
    /// Only where no class has it, or a migration may change it.
    std::string tag_;
};

template <> KEEPSAKE_ONCE bool read_as<shape::variant>(reader& r, const read_table& type, void* out) {
    return variant_reader(r, type, out, nullptr).run();
}

KEEPSAKE_ONCE bool read_keeping_unknown_tags(reader& r, const read_table& type, void* out) {
    return variant_reader(r, type, out, &variant_reader::keep).run();
}

}  // namespace keepsake::detail
