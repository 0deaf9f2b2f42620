#include "world_survey.hpp"

#if defined(KEEPSAKE_WITH_SQLITE)

#include <algorithm>
#include <cstdlib>

namespace savetool {
namespace {

class surveyor {
public:
    explicit surveyor(sql::connection& db) : db_(db) {}

    ks::result<world_survey> run() {
        // A pair leaves no trace in the table only if both its rows are lost.
        const std::int64_t last_above = walk_rows(1);
        const std::int64_t last_gap = (std::min)(last_above, walk_rows(-1));
        walk_keys();
        world::part_table table(db_);
        for (auto& [key, part] : found_.parts) {
            const auto indexed = table.pairs_of({key.second, key.first});
            const bool is_read = is_undamaged(indexed.status());
            if (is_read) part.pairs.insert(indexed->begin(), indexed->end());
            const bool is_complete = is_read && !indexed->empty() && indexed->size() == part.pairs.size();
            part.may_lack_pair = !is_complete && !part.pairs.empty() && *part.pairs.rbegin() < last_gap;
            index_is_whole_ = index_is_whole_ && is_complete;
        }
        found_.may_lack_keys = !index_is_whole_ && last_gap != 0;
        return {failure_, std::move(found_)};
    }

private:
    using key_type = std::pair<bool, std::string>;

    static key_type key_in(const sql::row& at) { return {!at.is_text(0), std::string(at.text(0))}; }

    bool is_undamaged(const ks::result<void>& outcome) {
        if (!outcome && outcome.error().code != ks::errc::damaged && outcome.error().code != ks::errc::too_large)
            failure_ = outcome;
        return static_cast<bool>(outcome);
    }

    /// Walks from the id 0 upwards or downwards, and seeks past what cannot be read. Returns the number of the last
    /// pair that it may have missed, or 0.
    std::int64_t walk_rows(std::int64_t sign) {
        std::int64_t last_read = 0;
        std::int64_t last_gap = 0;
        for (std::int64_t from = 1; from < world::row_pair::most && failure_;) {
            const std::int64_t start = from;
            bool is_in_order = true;
            // Pages that form a loop must not keep this going.
            const auto take = [&](const sql::row& at) {
                const std::int64_t id = std::clamp(at.integer(1), -world::row_pair::most, world::row_pair::most);
                is_in_order = id * sign >= from && id * sign < world::row_pair::most;
                if (!is_in_order) return false;
                last_read = id * sign;
                from = last_read + 1;
                found_.parts[key_in(at)].pairs.insert(last_read);
                return true;
            };
            const std::string_view statement =
                sign > 0 ? "SELECT key, id FROM parts NOT INDEXED WHERE id >= ? ORDER BY id"
                         : "SELECT key, id FROM parts NOT INDEXED WHERE id <= ? ORDER BY id DESC";
            if (is_undamaged(db_.query(statement, take, start * sign)) && is_in_order) break;
            // Nothing says where the ids end, so the steps grow with the gap. The index may have what they pass over.
            from += 1 + (from - last_read) / 1024;
            last_gap = from - 1;
        }
        return last_gap;
    }

    /// Adds the keys that only the index still has. Each known key leads to its neighbours, on both sides of a gap.
    void walk_keys() {
        const auto add = [&](std::string_view statement, const key_type& beside, int side) {
            const auto take = [&](const sql::row& at) {
                const key_type key = key_in(at);
                const bool is_in_order = side == 0 || (side > 0 ? beside < key : key < beside);
                if (is_in_order) found_.parts.try_emplace(key);
                index_is_whole_ = index_is_whole_ && is_in_order;
                return false;
            };
            if (!is_undamaged(db_.query(statement, take, sql::bytes{beside.second, beside.first})))
                index_is_whole_ = false;
        };
        add("SELECT key FROM parts INDEXED BY parts_by_key WHERE key >= ? ORDER BY key", {}, 0);
        for (const auto& [key, part] : found_.parts)
            add("SELECT key FROM parts INDEXED BY parts_by_key WHERE key > ? ORDER BY key", key, 1);
        for (auto at = found_.parts.end(); !index_is_whole_ && at != found_.parts.begin();)
            add("SELECT key FROM parts INDEXED BY parts_by_key WHERE key < ? ORDER BY key DESC", (--at)->first, -1);
    }

    sql::connection& db_;
    world_survey found_;
    bool index_is_whole_ = true;
    ks::result<void> failure_;
};

}  // namespace

ks::result<world_survey> survey_world(sql::connection& db) { return surveyor(db).run(); }

}  // namespace savetool

#endif
