// What follows from the last replaceable or closing item that a lineage handed out.
#pragma once

#include <optional>

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// Makes a replaceable or closing item the last run.
void begin_run(lineage_edit& next, const item& x);
void complete_run(lineage_edit& next, const item& x);

/// That of an item's own work. What is no work on a head of its own, such as a comment, gets that of the
/// pushes.
[[nodiscard]] std::string last_completed_head(const lineage_record& record, const item_facts& of);

/// For a waiting item whose turn has come: it need not run if it repeats a run that completed.
[[nodiscard]] std::optional<retirement> repetition_of(const lineage& state, const item_ptr& x);
void skip_repeat(lineage_edit& next, const retirement& why);

/// If the last run was of something older than an item that had completed, that item runs again.
void come_to_rest(lineage_edit& next);

}  // namespace headway::rules
