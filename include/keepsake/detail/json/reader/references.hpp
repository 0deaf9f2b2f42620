#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/json/reader/reader.hpp>

// Values that stand somewhere else in the text: Newtonsoft's `{"$ref":"7"}` and `{"$values":[...]}`, and Unity's
// `{"rid":7}`, which names a row of the table at the end of the root.

namespace keepsake::detail {

class references : public detour {
public:
    /// Where the object with some id stands.
    struct definition {
        token object;
        /// The `type` of its row, or null if it has an `$id`.
        token type;
        bool was_read = false;
        bool has_failed = false;
    };

    references(reader& r, token root) : r_(r), root_(root) {
        const token table = r.peek(root) == '{' && r.has_rows() ? r.member_of(root, "references") : nullptr;
        rows_ = table != nullptr && r.peek(table) == '{' ? r.member_of(table, "RefIds") : nullptr;
        if (rows_ != nullptr && r.peek(rows_) != '[') rows_ = nullptr;
        if (rows_ != nullptr) r.table_of_rows = table;
        r.detours = this;
    }

    static bool may_be_needed(reader& r) {
        const std::string_view json(r.begin(), r.size());
        return json.find("$ref") != std::string_view::npos || json.find("$value") != std::string_view::npos ||
               r.has_rows();
    }

    bool read(const read_table& type, void* out) override {
        reader& r = r_;
        if (r.peek() != '{' || !(r.options.lenient || has_one_token(r.at)) || type.kind == shape::adapted ||
            type.kind < shape::bytes || type.kind >= shape::reference ||
            (type.kind == shape::optional && !is_null_row(type.part(0)))) {
            return type.operations.read(r, type, out);
        }
        if (type.kind == shape::optional) return type.operations.clear(out, r.options), r.skip_value();
        std::string id;
        if (is_reference(r.at, id) && means_reference(type, id)) return follow(id, type, out) && r.skip_value();
        const bool is_list =
            type.kind != shape::record && type.kind != shape::variant && type.kind != shape::enumeration;
        token values = is_list && r.options.lenient
                           ? r.member_of(r.at, type.kind == shape::bytes ? "$value" : "$values")
                           : nullptr;
        if (values == nullptr ||
            (type.kind == shape::map && r.member_of(r.at, "$id") == nullptr && r.member_of(r.at, "$type") == nullptr)) {
            return type.operations.read(r, type, out);
        }
        return read_at({values, nullptr}, type, out) && r.skip_value();
    }

    /// Whether `where` opens an object that is as short as a reference: one key, and one token after it.
    [[nodiscard]] KEEPSAKE_INLINE bool has_one_token(token where) const {
        const reader& r = r_;
        return r.peek(where) == '{' && r.peek(where + 1) == '"' && r.peek(where + 2) == ':' &&
               r.peek(where + 3) != '\0' && r.peek(where + 4) == '}';
    }

    /// Whether the object at `where` is nothing but a reference.
    template <class Text> bool is_reference(token where, Text& id) const {
        const reader& r = r_;
        if (!has_one_token(where)) return false;
        return (r.is_key(where + 1, "$ref") || (rows_ != nullptr && r.is_key(where + 1, "rid"))) &&
               id_at(where + 3, id);
    }

    /// Unity's null is -2, and -1 is an object whose class it could not find.
    [[nodiscard]] bool is_null(token where, std::string_view id) const {
        return r_.peek(where + 3) != '"' && (id == "-2" || id == "-1");
    }

    /// A view lasts until the next string is taken.
    template <class Text> bool id_at(token where, Text& id) const {
        std::string_view text;
        if (r_.peek(where) != '"') {
            text = bare_token({r_.text_at(where), r_.size() - *where});
            if (!is_number(text)) return false;
        } else if (!r_.string_at(where, text)) {
            return false;
        }
        id = text;
        return true;
    }

    definition* find(const std::string& id) {
        if (!definitions_) index();
        const auto found = definitions_->find(id);
        return found != definitions_->end() ? &found->second : nullptr;
    }

    /// Reads the value at another place, and stays.
    bool read_at(const definition& other, const read_table& type, void* out, std::string_view id = {}) {
        return at(other, id, [&] { return r_.read(type, out); });
    }

    template <class Read> bool at(const definition& other, std::string_view id, Read read) {
        const token here = std::exchange(r_.at, other.object);
        const std::size_t depth = r_.depth;
        if (r_.dropping == here) r_.dropping = r_.at;
        if (r_.keyed.object == here) r_.keyed.object = r_.at;
        if (r_.given.object == here) r_.given.object = r_.at;
        const reader::table_row outer =
            std::exchange(r_.row, {other.type != nullptr ? other.object : nullptr, other.type, id});
        const bool done = read();
        r_.row = outer;
        r_.at = here;
        r_.depth = depth;
        return done;
    }

    bool has_no_repeated_row() {
        return repeated_row_ == nullptr ||
               r_.reject(*repeated_row_, errc::duplicate_id, "an id that no other object has");
    }

protected:
    /// Checks that the object can be read once more, and counts it against the limit if that makes a copy.
    template <class Read> bool visit(const std::string& id, Read read, bool may_hold_itself = false) {
        const reader::place here = *r_.at;
        definition* const other = find(id);
        if (other == nullptr) {
            return r_.fail(here,
                           make_diagnostic(errc::broken_reference, concat({"it refers to ", in_quotes(id),
                                                                           ", and nothing in the text has that id"})));
        }
        if (!may_hold_itself && std::ranges::count(open_, other) != 0) {
            return r_.fail(
                here,
                make_diagnostic(
                    errc::broken_reference,
                    concat(
                        {"it refers to ", in_quotes(id),
                         ", which holds it, so it cannot be a copy; make it a pointer to a type with .identity()"})));
        }
        if (std::exchange(other->was_read, true) || other->type == nullptr)
            copied_ += *r_.past_value(other->object) - *other->object;
        if (copied_ > r_.options.limits.max_size - r_.size()) {
            return r_.fail(
                here, make_diagnostic(
                          errc::too_large,
                          "with the copies that its references stand for, the text is longer than limits.max_size"));
        }
        open_.push_back(other);
        const bool done = at(*other, id, read);
        open_.pop_back();
        return done;
    }

    reader& r_;
    token root_;

private:
    [[nodiscard]] bool is_null_row(const read_table& content) const {
        std::string id;
        return is_reference(r_.at, id) && is_null(r_.at, id) && content.unadapted().kind != shape::free_form &&
               !takes_key(content.unadapted(), r_.at + 1);
    }

    [[nodiscard]] bool takes_key(const read_table& type, token key) const {
        std::string_view name;
        if (type.kind == shape::map) return r_.is_key(key, "rid");
        return (type.kind == shape::record || type.kind == shape::variant) && r_.string_at(key, name) &&
               type.names->find(name) != name_table::none;
    }

    /// In a file of our own, such a key may be a field's, a map's or one that was kept.
    bool means_reference(const read_table& type, const std::string& id) {
        if (takes_key(type, r_.at + 1)) return false;
        const bool takes_any_key = type.kind == shape::map || type.keeps_unknown_keys;
        if (!r_.options.lenient && !type.has_identity && !(type.kind == shape::variant && type.is_pointer))
            return false;
        return !takes_any_key || find(id) != nullptr;
    }

    bool follow(const std::string& id, const read_table& type, void* out) {
        if (is_null(r_.at, id))
            return r_.reject(*r_.at, errc::type_mismatch, "an object", "it is Unity's null; make the member a pointer");
        return visit(id, [&] { return r_.read(type, out); });
    }

    KEEPSAKE_COLD void index() {
        reader& r = r_;
        auto& all = definitions_.emplace();
        std::string id;
        std::vector<token> open;
        for (token at = root_; r.peek(at) != '\0'; ++at) {
            const char c = r.peek(at);
            if (c == '{') open.push_back(at);
            if (c == '}' && !open.empty()) open.pop_back();
            if (c == '"' && !open.empty() && r.peek(at + 1) == ':' && r.is_key(at, "$id") && id_at(at + 2, id)) {
                all.emplace(id, definition{open.back(), nullptr});
            }
        }
        for (token row = rows_; row != nullptr && r.peek(row) != ']' && r.peek(row) != '\0' && r.peek(row + 1) == '{';
             row = r.past_value(row + 1)) {
            const token number = r.member_of(row + 1, "rid");
            const definition found{r.member_of(row + 1, "data"), r.member_of(row + 1, "type")};
            if (number != nullptr && found.object != nullptr && found.type != nullptr && id_at(number, id)) {
                if (!all.emplace(id, found).second && repeated_row_ == nullptr) repeated_row_ = number;
            }
        }
    }

    token rows_ = nullptr;
    token repeated_row_ = nullptr;
    std::optional<std::unordered_map<std::string, definition>> definitions_;
    std::vector<const definition*> open_;
    std::size_t copied_ = 0;
};

}  // namespace keepsake::detail
