#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/load/document.hpp>

namespace keepsake::detail {

/// What sets the migration of a `.versioned()` object apart from that of a root.
struct marked_object {
    const type_version& known;
    /// The key of its version, if that is in another letter case.
    place odd_mark;
    /// The steps are a base's, so the rest of the object goes on to the next mark.
    bool is_base;
    bool has_id;
};

/// A destination that calls `read()`. Its type is null for a `value`, and `out` unless an object can be moved to it.
class callback_destination final : public destination {
public:
    callback_destination(const read_table* of_type, void* out, callback<bool()> read)
        : destination(of_type), out_(out), read_(read) {}

    bool read(reader& /*r*/) override { return read_(); }
    void* blank() override { return out_; }

private:
    void* out_;
    callback<bool()> read_;
};

/// Takes the value that the reader is at through some steps, in place.
///
/// It works from the last step back: a step through structs has the ones before it fill its old struct, and a run of
/// edits has them fill its `value`. So each version is read once, from wherever the one before has left it.
class migration {
public:
    /// `object` is null for a root.
    migration(reader& r, std::span<const erased_step> steps, int from, const marked_object* object)
        : r_(r), steps_(steps), from_(from), object_(object), about_(*r.about), start_(r.at), now_(r.at) {}

    KEEPSAKE_INLINE bool run(destination& to) {
        // No fast path around this value has come further than to its start.
        const unsigned misses = std::exchange(r_.misses, r_.open_migrations++);
        const bool done = produce(steps_.size(), to);
        --r_.open_migrations;
        r_.misses = misses;
        if (!done && r_.notes.failure) blame(r_.notes.failure->what);
        turn_to(no_index);
        r_.at = after_;
        return done;
    }

    /// Fills the struct that a step takes. It sees the object alone, so the pointers around it are hidden.
    bool read_struct(std::size_t step, object_load& old) {
        old.step = step;
        link_hooks* const links = std::exchange(r_.links, nullptr);
        ++r_.open_structs;
        const bool done = r_.without_fast_links([&] { return produce(step, old); });
        --r_.open_structs;
        r_.links = links;
        return done;
    }

    KEEPSAKE_NOINLINE bool absorb(const result<void>& said) {
        for (const warning& note : said.warnings()) r_.notes.warn(start_, note);
        return said || r_.fail(start_, said.error());
    }

    /// Writing at every level of a deep tree would cost its size times its depth. So deep inside other old structs all
    /// are moved: the outer ones are written, with these in them.
    bool hand_on(const next_version& made, destination& to) {
        if (made.type != nullptr && made.type->table == to.type && r_.options.arena == nullptr &&
            (!made.origin || r_.open_structs >= 3) &&
            !(made.may_hold_ids && (r_.follows_references || to.type->operations.has_links))) {
            if (r_.follows_references && to.step == no_index) r_.references->replace(now_, {});
            if (made.origin) r_.old_structs.push_back(made.origin);
            return made.move(to.blank(), made.object), true;
        }
        const read_options& options = r_.options;
        // The ids in an object must differ from all others in the save.
        write_options how{.dialect = options.caller.style.dialect,
                          .enums = options.caller.style.enums,
                          .context = options.context,
                          .limits = options.limits,
                          .caller = {true, object_ != nullptr ? ++r_.steps_run << 32U : 0, options.caller.made_it_up}};
        if (const auto said = r_.input.write_like(made, r_.weight(start_, r_.depth), how, written_))
            return absorb(*said);
        std::string json;
        if (!absorb(made.write(json, made.object, how))) return false;
        // The unity dialect has a bare NaN.
        const auto text = std::make_shared<text_source>(std::move(json), true, options.limits.max_depth);
        written_ = {text, {text.get(), 0, 0}};
        return !text->index() || r_.fail(start_, *no_memory());
    }

    [[nodiscard]] const read_options& options() const { return r_.options; }

private:
    /// Gives `to` what the first `count` steps make.
    bool produce(std::size_t count, destination& to) {
        while (count != 0 && !steps_[count - 1]) --count;
        if (count == 0) {
            r_.at = start_;
            return read_into(to) && (after_ = r_.at, r_.is_whole(start_));
        }
        if (steps_[count - 1].edit != nullptr) return edit(count, to);
        // A struct that could not be moved to `to` has been written, and is gone by the time that it is read back.
        return steps_[count - 1].convert(*this, count - 1, to) &&
               (written_.owner ? read_made(std::exchange(written_, {}), false, to) : turn_to(to.step));
    }

    bool read_into(destination& to) {
        turn_to(to.step);
        if (to.step == no_index) return to.read(r_);
        static constexpr std::string_view id = "$id";
        const settled_keys with_id{{&id, object_ != nullptr && object_->has_id ? 1U : 0U}, about_.settled};
        return r_.with({.tag_key = about_.tag_key, .settled = &with_id}, [&] { return to.read(r_); });
    }

    /// Edits that follow each other share one `value`.
    KEEPSAKE_NOINLINE bool edit(std::size_t count, destination& to) {
        std::size_t first = count;
        while (first != 0 && steps_[first - 1].convert == nullptr) --first;
        auto tree = r_.spare_tree ? std::move(r_.spare_tree) : std::make_shared<tree_source>();
        value& json = tree->own;
        const auto open = [&] { return r_.at.in->read_level(r_.at, json); };
        callback_destination input(nullptr, nullptr, open);
        for (input.step = first; !steps_[input.step];) ++input.step;
        r_.input.take_repeated_keys([](const place& /*of_a_failed_read*/) {});
        if (!produce(first, input)) return false;
        const bool was_flat = is_flat(json);
        if (!run_edits(json, input.step, count) ||
            !read_made({tree, tree->place_of(json, 0)}, was_flat && is_flat(json), to))
            return false;
        if (tree.use_count() == 1) json = nullptr, r_.spare_tree = std::move(tree);
        return true;
    }

    KEEPSAKE_NOINLINE bool run_edits(value& json, std::size_t first, std::size_t count) {
        std::optional<value> id = take_bookkeeping(json);
        bool may_go_on = true;
        for (std::size_t i = first; i != count && may_go_on; ++i)
            may_go_on = !steps_[i] || (turn_to(i) && absorb(steps_[i].edit(json)));
        r_.input.take_repeated_keys([&](const place& key) { may_go_on = may_go_on && r_.repeated_key(key); });
        if (object_ != nullptr && object_->is_base && json.as_object() != nullptr) {
            json[object_->known.key] = object_->known.current;
            if (object_->has_id) json.erase("$id");
            if (id) json["$id"] = std::move(*id);
        }
        return may_go_on;
    }

    /// A step sees neither its object's mark nor its id, and only a base's step sees the tag. Gives the id.
    std::optional<value> take_bookkeeping(value& json) const {
        std::optional<value> id;
        if (object_ == nullptr) return id;
        value::object& members = *json.as_object();
        if (value* const given = object_->has_id ? members.find("$id") : nullptr)
            id = std::move(*given), members.erase("$id");
        if (!object_->is_base && !about_.tag_key.empty()) members.erase(about_.tag_key);
        if (object_->is_base && !about_.tag_key.empty() && !about_.row_tag.empty() && !members.contains(about_.tag_key))
            members[about_.tag_key] = about_.row_tag;
        std::string_view mark = object_->known.key;
        if (object_->odd_mark.in != nullptr) r_.text_at(object_->odd_mark, mark);
        members.erase(mark);
        return id;
    }

    /// Whether no reference can lead into it, as none is followed or it holds no list or object.
    [[nodiscard]] bool is_flat(const value& json) const {
        const auto is_scalar = [](const value::member& member) { return member.value.type() < value::kind::array; };
        return !r_.follows_references ||
               (json.as_object() != nullptr && std::ranges::all_of(*json.as_object(), is_scalar));
    }

    /// Reads what a step has made, as a view of the object. The view is kept only if something may lead into it.
    KEEPSAKE_INLINE bool read_made(opened_source&& made, bool has_no_ids, destination& to) {
        if (object_ != nullptr && peek(made.root) != token::object) return refuse_non_object();
        const std::size_t number = made.root.view = r_.views.size() + 1;
        const std::size_t warnings = r_.notes.warnings.size();
        const bool stays =
            r_.follows_references && (!has_no_ids || (to.type != nullptr && to.type->operations.has_links));
        if (stays) r_.references->replace(std::exchange(now_, made.root), made.root);
        r_.at = made.root;
        r_.views.push_back({start_, std::move(made)});
        if (!read_into(to)) return false;
        if (!stays && r_.views.size() == number && r_.notes.warnings.size() == warnings) r_.views.pop_back();
        return true;
    }

    KEEPSAKE_COLD bool refuse_non_object() {
        return r_.fail(start_, make_diagnostic(errc::type_mismatch, "the step must leave an object"));
    }

    /// Names the present step in its warnings, and goes on to another. Always true.
    bool turn_to(std::size_t step) {
        for (; named_ < r_.notes.warnings.size(); ++named_) name_step(r_.notes.warnings[named_].what);
        step_ = step;
        return true;
    }

    /// What is read last of an object is read as any other, but a root's may not be what the steps should have made.
    KEEPSAKE_COLD bool name_step(diagnostic& note) const {
        if (from_ == 0 || (step_ == no_index && object_ != nullptr)) return false;
        const int from = from_ + static_cast<int>(step_ == no_index ? steps_.size() - 1 : step_);
        note.detail = concat({step_ == no_index ? "after" : "in", " the migration from version ", std::to_string(from),
                              " to ", std::to_string(from + 1), note.detail.empty() ? "" : ": ", note.detail});
        return true;
    }

    /// Salvage must still see which errors it may not pass over, and `.drop_unknown()` which it may.
    KEEPSAKE_COLD void blame(diagnostic& failure) const {
        const bool keeps_code = object_ != nullptr
                                    ? !is_fault_of_value(failure.code) || failure.code == errc::unknown_name
                                    : failure.code == errc::out_of_memory || failure.code == errc::too_new;
        if (name_step(failure) && !keeps_code) failure.code = errc::migration_failed;
    }

    reader& r_;
    std::span<const erased_step> steps_;
    int from_;
    const marked_object* object_;
    const surroundings& about_;
    /// The value as it was met, the place after that, and the latest form in which references find it.
    place start_, after_{start_}, now_;
    opened_source written_;
    std::size_t step_ = no_index;
    std::size_t named_ = r_.notes.warnings.size();
};

KEEPSAKE_ONCE bool migrate_root(reader& r, const input& from, destination& to) {
    // Only the guard runs the steps of a `.versioned()` type on a root.
    const settled_keys marks{from.steps[0].marks, nullptr};
    return r.with({.settled = &marks},
                  [&] { return migration(r, {from.steps, from.step_count}, from.version, nullptr).run(to); });
}

KEEPSAKE_ONCE bool read_plain_struct(migration& run, std::size_t step, const root_reader& old, void* holder) {
    object_load load(old, holder, run.options().context);
    return run.read_struct(step, load);
}

KEEPSAKE_ONCE bool read_linked_struct(migration& run, std::size_t step, const root_reader& old, void* holder) {
    const auto load = std::make_unique<full_load>(old, holder, run.options(), read_goal());
    return run.read_struct(step, *load) && run.absorb(load->finish()) && (load->hand_out(), true);
}

/// The objects stay reachable, so a leak checker does not report them.
KEEPSAKE_ONCE void keep_for_ever(std::shared_ptr<void> object) {
    struct kept {
        std::shared_ptr<void> object;
        const kept* earlier;
    };
    static std::atomic<const kept*> last{nullptr};
    kept* const added = new kept{std::move(object), nullptr};
    added->earlier = last.exchange(added);
}

KEEPSAKE_ONCE bool hand_on(migration& run, const next_version& made, destination& to) { return run.hand_on(made, to); }

KEEPSAKE_ONCE const context& context_of(const migration& run) { return run.options().context; }

KEEPSAKE_ONCE bool absorb(migration& run, const result<void>& said) { return run.absorb(said); }

// Records that are `.versioned()`, or have a base that is. Each version stands in the object under a key: its mark.

KEEPSAKE_COLD inline bool refuse_version(reader& r, const type_version& known, int version) {
    const bool is_new = version > known.current;
    diagnostic why =
        make_diagnostic(is_new ? errc::too_new : errc::migration_failed,
                        concat({"the object is of version ", std::to_string(version),
                                is_new ? ", and this build knows it up to " : ", and this build's migrations start at ",
                                std::to_string(is_new ? known.current : known.oldest)}));
    append_pointer_key(why.path, known.key);
    return r.fail(r.at, std::move(why));
}

/// `version` is that of an object with no mark, until it has been read. `key` gets the place of a mark in another
/// letter case.
KEEPSAKE_NOINLINE inline bool read_version(reader& r, const type_version& known, int& version, place& key) {
    if (member_place mark; r.at.in->find(r.at, known.key, true, mark)) {
        if (!is_key(mark.key, known.key)) key = mark.key;
        std::string_view text;
        std::uint64_t number = 0;
        if (r.text_at(mark.value, text) != token::number || !integer_in(text, {1, 0x7FFFFFFF}, number))
            return r.reject(mark.value, errc::type_mismatch, "a version number");
        version = static_cast<int>(number);
    }
    return (version >= known.oldest && version <= known.current) || refuse_version(r, known, version);
}

/// Brings the object up to date for each mark among the fields from `first` up to `last`, and has `to` read it. A class
/// lists its own mark ahead of its bases', and those are migrated first. With `once` it stops at the first that is old.
inline bool migrate_marks(reader& r, const read_table& type, std::size_t first, std::size_t last, destination& to,
                          bool once = false) {
    const auto is_due = [&](std::size_t field) {
        return type.flags[field].is_version && !r.about->has_settled(type.part(field).version->key);
    };
    last = (std::min)(last, type.operations.last_mark + 1);
    while (last > first && !is_due(last - 1)) --last;
    if (last-- <= first) return to.read(r);
    const type_version& known = *type.part(last).version;
    marked_object object{known, {}, last != 0 || !type.has_own_version, false};
    int version = !object.is_base && r.about->version != 0 ? r.about->version : known.unmarked;
    if (!read_version(r, known, version, object.odd_mark)) return false;
    const settled_keys mark{{&known.key, 1}, r.about->settled};
    surroundings about = *r.about;
    about.settled = &mark;
    const auto go_on = [&r, &type, &to, first, last, once] { return migrate_marks(r, type, first, last, to, once); };
    const std::span steps(type.part(last).operations.steps + (version - known.oldest),
                          static_cast<std::size_t>(known.current - version));
    if (std::ranges::none_of(steps, &erased_step::operator bool)) return r.with(about, go_on);
    if (r.links != nullptr && !r.links->may_migrate()) return false;
    callback_destination rest(&type, nullptr, go_on);
    // Newtonsoft gives ids to objects of any type.
    object.has_id = type.has_identity || (r.options.lenient && type.names->find("$id") == name_table::none);
    return r.with(about,
                  [&] { return migration(r, steps, version, &object).run(!object.is_base || once ? to : rest); });
}

KEEPSAKE_ONCE bool read_versioned(reader& r, const read_table& type, void* out, read_function read) {
    const auto read_fields = [&] { return read(r, type, out); };
    callback_destination to(&type, out, read_fields);
    return r.peek() == token::object ? migrate_marks(r, type, 0, type.part_count, to) : read_fields();
}

KEEPSAKE_ONCE bool migrate_base(reader& r, const read_table& type, std::size_t first, callback<bool()> read) {
    callback_destination to(&type, nullptr, read);
    return r.peek() == token::object ? migrate_marks(r, type, first, type.part_count, to, true) : read();
}

}  // namespace keepsake::detail
