// How writers allow a fork's head by a comment, and are told that one waits for that.
#pragma once

#include <span>

#include "actors/rules/strangers/admission.hpp"

namespace headway::rules {

/// Whether an item was skipped since its head is not allowed, and its lineage has had no push or close since.
[[nodiscard]] bool is_waiting_fork(const item& x, std::span<const item_ptr> held);

/// Ends a writer's `/ok` whose head passes, and reopens the item that was skipped for want of it. If that one
/// is past its retention, the comment becomes an order to run in its place.
void take_allowance(lineage_edit& next, const item_ptr& comment, const admission& judged);

/// For an item that has just been skipped since its head is not allowed, in a lane that has `replies_to`. A
/// writer's order gets a reply with the line to post. For a push, that replaces its pull request's last
/// result.
void tell_that_head_waits(lineage_edit& next, item& skipped);

}  // namespace headway::rules
