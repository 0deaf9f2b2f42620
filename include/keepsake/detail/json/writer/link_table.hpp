#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/json/kept_link.hpp>
#include <keepsake/detail/json/writer/free_form.hpp>
#include <keepsake/detail/json/writer/links.hpp>
#include <keepsake/detail/json/writer/scalars.hpp>
#include <keepsake/detail/reflect/dotnet_name.hpp>

namespace keepsake::detail {

/// The ids of one write, given as objects are first met. Whether every pointer's object is in the save shows at the
/// end.
class link_table final : public kept_writer {
public:
    link_table(writer& w, bool rows, std::uint64_t first_id) : with_rows(rows), w_(w), next_id_(first_id) {}

    const bool with_rows;

    char* id_member(char* p, identity object) {
        // What an adapter stores is gone once it has been converted, on a load as now, so nothing may point to it.
        if (w_.in_adapter) entries_[object].was_in_adapter = true;
        const std::uint64_t id = w_.in_adapter ? next_id_++ : define(p, object);
        return put(quoted(put(w_.room(p), R"("$id":)"), id), ",");
    }

    char* reference(char* p, identity object, pointer_kind kind, bool as_row, std::size_t depth) {
        entry& known = entry_of(object);
        if (kind == pointer_kind::shared && !known.is_written) {
            known.is_shared = true;
            return nullptr;
        }
        if (!known.is_written && w_.options.dialect == dialect::newtonsoft) {
            w_.warn(w_.offset(p), errc::lossy_value,
                    "the object comes later in the text, so Newtonsoft itself would load null here");
        }
        if (!known.is_written || !known.is_shared)
            uses_.push_back({&known, w_.offset(p), 0, kind != pointer_kind::raw});
        return refer(p, known.id, as_row, depth);
    }

    void hold(std::shared_ptr<const void> object) { held_.push_back(std::move(object)); }

    char* row(char* p, const row_content* content, std::size_t depth) {
        if (content == nullptr) {
            has_null_ = true;
            return w_.may_open(p, depth) ? put(p, R"({"rid":-2})") : p;
        }
        const std::uint64_t id = content->object.address != nullptr ? define(p, content->object) : next_id_++;
        // The reader follows a reference at the depth where it stands, unless its object is shared and has identity.
        const bool is_flat = content->keeper != nullptr && content->object.address != nullptr;
        rows_.push_back({*content, std::string(content->tag), id, is_flat ? 0 : depth});
        return refer(p, id, true, depth);
    }

    char* write_kept(char* p, const value::object& members, const kept_link& link, std::size_t depth) override {
        const bool is_live = link.target.address != nullptr && !(link.is_shared && link.owner.expired());
        const identity object = is_live ? link.target : identity{link.kept ? link.kept.get() : &link};
        entry& known = entry_of(object);
        if (is_live || !link.has_content || known.is_written) {
            const std::size_t start = w_.offset(p);
            p = refer(p, known.id, members.find("rid") != nullptr || !link.tag.empty(), depth);
            if (!known.is_written) uses_.push_back({&known, start, w_.offset(p) - start, false});
            return p;
        }
        if (!link.tag.empty() && writes_rows(w_, false)) {
            const write_function data = [](writer& w, char* at, const void* kept, std::size_t inside) {
                return write_members(w, put(at, "{"), *static_cast<const value::object*>(kept), {}, inside);
            };
            const row_content content{link.tag, object, &members, data};
            return row(p, &content, depth);
        }
        known.is_written = true;
        if (!w_.may_open(p, depth)) return p;
        p = put(quoted(put(p, R"({"$id":)"), known.id), ",");
        if (!link.tag.empty() && members.find("$type") == nullptr)
            p = put(write_string(w_, put(w_.room(p), R"("$type":)"), link.tag), ",");
        return write_members(w_, p, members, [](std::string_view key) { return key == "$id"; }, depth);
    }

    /// In a text that only serves to sort by, an object is its id if it has one yet, and else its address.
    std::uint64_t rank_of(identity object) const {
        const auto found = entries_.find(object);
        return found != entries_.end() ? found->second.id : reinterpret_cast<std::uintptr_t>(object.address);
    }

    /// Takes the place of the root's closing brace, which is just before `p`. Rows add rows, breadth first.
    char* write_rows(char* p, std::size_t depth) {
        if (!w_.may_open(p, depth + 2)) return p;
        const bool is_empty = p[-2] == '{';
        p = put(w_.room(is_empty ? p - 1 : put(p - 1, ",")), R"("references":{"version":2,"RefIds":[)");
        const std::size_t start = w_.offset(p);
        for (; !rows_.empty() && w_.may_open(p, depth + 4); rows_.pop_front()) {
            const waiting_row& next = rows_.front();
            p = row_type(write_integer(put(w_.room(p), R"({"rid":)"), next.id), next.tag);
            p = put(
                w_.room(next.content.write(w_, w_.room(p), next.content.address, (std::max)(next.depth, depth + 4))),
                "},");
        }
        if (has_null_ && w_.may_open(p, depth + 4)) {
            constexpr std::string_view null_row = R"({"rid":-2,"type":{"class":"","ns":"","asm":""},"data":{}},)";
            p = w_.insert(p, start, null_row);
            for (use& one : uses_) one.position += one.position >= start ? null_row.size() : 0;
        }
        return put(w_.room(close_items(w_, p, w_.offset(p) != start, ']')), "}}");
    }

    void check_uses(const char* end) {
        for (const use& one : uses_) {
            if (w_.failed()) return;
            if (one.target->is_written && (one.target->is_shared || !one.needs_owner)) continue;
            if (one.kept_size != 0) {
                std::fill(put(w_.at(one.position), "null"), w_.at(one.position + one.kept_size), ' ');
                w_.warn(one.position, errc::broken_reference,
                        "a kept object refers to one that is no longer in the save, so this is null");
                continue;
            }
            std::string_view why = "the pointer's object is not in the save; save it too, or make the pointer null";
            if (one.target->was_in_adapter)
                why = "the pointer's object is inside an adapter or a property; hold it by a pointer there";
            if (one.target->is_written) why = "the pointer's object is in the save, but no shared_ptr there owns it";
            w_.fail_at(one.position, end, make_diagnostic(errc::broken_reference, why));
        }
    }

private:
    struct entry {
        std::uint64_t id = 0;
        bool is_written = false;
        bool is_shared = false;
        bool was_in_adapter = false;
    };
    /// A reference that has yet to be checked.
    struct use {
        const entry* target;
        std::size_t position;
        /// Of the text of one in a kept object, which becomes null where another is an error.
        std::size_t kept_size;
        bool needs_owner;
    };
    struct waiting_row {
        row_content content;
        std::string tag;
        std::uint64_t id;
        std::size_t depth;
    };
    struct by_identity {
        std::size_t operator()(identity object) const { return std::hash<const void*>()(object.address); }
        bool operator()(identity a, identity b) const { return a.address == b.address && a.root == b.root; }
    };

    entry& entry_of(identity object) {
        entry& known = entries_[object];
        if (known.id == 0) known.id = next_id_++;
        return known;
    }

    /// A pointer that an adapter made for this write may be freed, and its address used again.
    std::uint64_t define(const char* p, identity object) {
        entry& known = entry_of(object);
        if (known.is_written && w_.adapters != 0 && !known.is_shared) return next_id_++;
        if (w_.sharing != nullptr && w_.adapters == 0 && !known.is_shared) w_.sharing->note(w_, p, object.address, {});
        if (std::exchange(known.is_written, true)) {
            w_.fail(p, errc::duplicate_id,
                    "the object is owned here and elsewhere too; make one of the two a weak or raw pointer");
        }
        return known.id;
    }

    static char* quoted(char* p, std::uint64_t id) { return put(write_integer(put(p, "\""), id), "\""); }

    char* refer(char* p, std::uint64_t id, bool as_row, std::size_t depth) {
        if (!w_.may_open(p, depth)) return p;
        return put(as_row && with_rows ? write_integer(put(p, R"({"rid":)"), id) : quoted(put(p, R"({"$ref":)"), id),
                   "}");
    }

    char* row_type(char* p, std::string_view tag) {
        const dotnet_name parts(tag);
        p = write_string(w_, put(w_.room(p), R"(,"type":{"class":)"), parts.name);
        p = write_string(w_, put(w_.room(p), R"(,"ns":)"), parts.space);
        p = write_string(w_, put(w_.room(p), R"(,"asm":)"), parts.assembly);
        return put(w_.room(p), R"(},"data":)");
    }

    writer& w_;
    std::uint64_t next_id_;
    std::unordered_map<identity, entry, by_identity, by_identity> entries_;
    std::vector<use> uses_;
    std::deque<waiting_row> rows_;
    std::vector<std::shared_ptr<const void>> held_;
    bool has_null_ = false;
};

inline link_table* links_of(const writer& w) { return static_cast<link_table*>(w.links); }

KEEPSAKE_ONCE char* write_with_links(writer& w, char* p, const void* object, write_function write, std::size_t depth,
                                     bool open_ended) {
    const auto* const part = w.options.context.find<ids_of_part>();
    const bool rows = open_ended && w.options.dialect == dialect::unity && part == nullptr;
    link_table links(w, rows, part != nullptr ? part->first : rows ? 1000 : 1);
    kept_writer* const outer = std::exchange(w.links, &links);
    p = write(w, p, object, depth);
    if (links.with_rows) p = links.write_rows(p, depth);
    links.check_uses(p);
    w.links = outer;
    return p;
}

KEEPSAKE_ONCE char* write_id(writer& w, char* p, identity object) {
    return w.is_trial || w.links == nullptr ? p : links_of(w)->id_member(p, object);
}

KEEPSAKE_ONCE char* write_reference(writer& w, char* p, identity object, pointer_kind kind, bool as_row,
                                    std::size_t depth) {
    if (!w.is_trial) return links_of(w)->reference(p, object, kind, as_row, depth);
    const std::string digits = std::to_string(links_of(w)->rank_of(object));
    return w.append(w.append(p, std::string(20 - digits.size(), '0')), digits);
}

KEEPSAKE_ONCE void hold_until_written(writer& w, std::shared_ptr<const void> object) {
    links_of(w)->hold(std::move(object));
}

KEEPSAKE_ONCE bool writes_rows(const writer& w, bool is_shared) {
    return w.links != nullptr && links_of(w)->with_rows && !w.is_trial && (is_shared || w.adapters == 0);
}

KEEPSAKE_ONCE char* write_row_reference(writer& w, char* p, const row_content* row, std::size_t depth) {
    return links_of(w)->row(p, row, depth);
}

}  // namespace keepsake::detail
