#pragma once

// What the loads of old saves said, as problems and warnings, each of them once.

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/guard/report.hpp>

namespace keepsake::detail::guard {

/// A JSON Pointer with `*` for each index.
inline std::string any_element(std::string_view pointer) {
    std::string path;
    while (!pointer.empty()) {
        const std::string_view step = pointer.substr(0, pointer.find('/', 1));
        path += std::all_of(step.begin() + 1, step.end(), is_digit) ? "/*" : step;
        pointer.remove_prefix(step.size());
    }
    return path;
}

/// Sorts what a load said. A key that is dropped from each of a thousand units is one problem.
inline void judge_load(guard_report& report, const result<void>& loaded) {
    if (!loaded) report.problems.push_back(loaded.error());
    std::set<std::pair<errc, std::string>> seen;
    for (const warning& note : loaded.warnings()) {
        if (!seen.emplace(note.code, concat({any_element(note.path), " ", note.found})).second) continue;
        const bool lost = note.code == errc::unknown_key || note.code == errc::dropped_value ||
                          note.code == errc::unknown_name || note.code == errc::duplicate_key ||
                          note.code == errc::lossy_value;
        diagnostic& added = (lost ? report.problems : report.warnings).emplace_back(note);
        if (note.code == errc::unknown_key) added.detail += "; add an alias, or erase the key in a migration";
    }
}

/// Sorts what the loads of a world's parts said. A fault that a thousand chunks have is one problem.
class world_findings {
public:
    void add(guard_report& report, const result<void>& loaded) {
        ++parts_;
        guard_report own;
        judge_load(own, loaded);
        merge(report.warnings, own.warnings);
        merge(report.problems, own.problems);
    }

    /// Says of each finding how many more parts have it.
    void finish() {
        for (const auto& [name, fault] : faults_) {
            if (fault.others == 0) continue;
            diagnostic& note = (*fault.list)[fault.index];
            note = with_remark(note, concat({"the same in ", std::to_string(fault.others),
                                             fault.others == 1 ? " more part" : " more parts"}));
        }
    }

    [[nodiscard]] std::size_t parts() const { return parts_; }

private:
    struct finding {
        std::vector<diagnostic>* list;
        std::size_t index;
        std::size_t last_part;
        std::size_t others = 0;
    };

    /// The values and the keys of maps differ from part to part, so only the end of the path counts.
    static std::string name_of(const diagnostic& note) {
        const std::string path = any_element(note.path);
        const std::size_t field = path.rfind('/', path.find_last_not_of("/*"));
        return concat({std::to_string(static_cast<int>(note.code)), " ",
                       field != std::string::npos ? path.substr(field) : "", " ", note.expected, " ",
                       note.code == errc::unknown_name ? note.found : ""});
    }

    void merge(std::vector<diagnostic>& list, const std::vector<diagnostic>& notes) {
        for (const diagnostic& note : notes) {
            const auto [at, is_new] = faults_.try_emplace(name_of(note), finding{&list, list.size(), parts_});
            if (is_new) list.push_back(note);
            if (std::exchange(at->second.last_part, parts_) != parts_) ++at->second.others;
        }
    }

    std::map<std::string, finding> faults_;
    std::size_t parts_ = 0;
};

}  // namespace keepsake::detail::guard
