#include "actors/rules/orders.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/rules/handover.hpp"
#include "actors/rules/result_keys.hpp"

namespace headway::rules {
namespace {

item_ptr waiting_for(const lineage& state, const std::string& head) {
  const std::vector<item_ptr> latest = state.in_order().highest({trait::ordered}, state.size());
  auto found = std::ranges::find_if(
      latest, [&](const item_ptr& x) { return x->facts.head == head && is_waiting_fork(*x, latest); });
  // A trigger may be all that the lane has of the head. What starts at most once is not set off by another
  // comment.
  if (found == latest.end())
    found = std::ranges::find_if(latest, [&](const item_ptr& x) {
      return x->facts.order == comment_order::run && !x->facts.once && x->untrusted == distrust::head &&
             x->head() == head;
    });
  return found == latest.end() ? nullptr : *found;
}

/// It changes only facts that shaping gave. The other item has no payload to run with.
void stand_in_for(item& comment, const item_facts& gone) {
  item_facts& facts = comment.facts;
  facts.order = comment_order::run;
  facts.role = item_role::replaceable;
  facts.command = true;
  facts.work = gone.work_name();
  facts.lock = gone.lock;
  facts.once = gone.once;
  comment.joins_pushes = true;
}

}  // namespace

bool is_waiting_fork(const item& x, std::span<const item_ptr> held) {
  if (x.state != item_state::skipped || x.untrusted != distrust::head || !x.facts.tells_state) return false;
  return std::ranges::none_of(held, [&x](const item_ptr& y) {
    return y->facts.tells_state && y->arrival > x.arrival && y->state != item_state::superseded;
  });
}

void take_allowance(lineage_edit& next, const item_ptr& comment, const admission& judged) {
  item x = *comment;
  x.learnt = judged.learnt;
  allow_head(next.record(), judged.allows);
  const item_ptr waiting = judged.allows.empty() ? nullptr : waiting_for(next.state(), judged.allows);
  if (waiting && waiting->removed)
    stand_in_for(x, waiting->facts);
  else
    next.skip(x, cause::allowed,
              judged.allows.empty() ? "no head waited for it" : "it allows " + judged.allows);
  next.put(comment, std::move(x));
  if (!waiting || waiting->removed) return;

  item again = *waiting;
  next.reopen(again, cause::allowed, comment->id, "allowed by " + comment->facts.commenter->name);
  next.put(waiting, std::move(again));
}

void tell_that_head_waits(lineage_edit& next, item& skipped) {
  const std::optional<lane_name>& to = next.state().policy().replies_to;
  const std::string head = skipped.head();
  const bool is_order = skipped.facts.order != comment_order::none;
  if (!to || skipped.untrusted != distrust::head || !is_hash(head)) return;
  skipped.history.back().note = fmt::format("A writer allows it with the comment `/ok {}`.", head);
  if (!is_order && (!skipped.facts.ordered() || next.record().result_keys.empty())) return;

  // No claim has issued it a tuple.
  item about = skipped;
  about.issued = {next.draw(), 1};
  reported_result told{
      .lane = *to,
      .payload = fmt::format(
          R"({{"body":"This commit is from a fork, so nothing runs until a writer has read it and )"
          R"(posted this line:\n\n`/ok {}`","create":{}}})",
          head, is_order)};
  // Every lane that gets the comment has the same key for its reply, so there is one.
  if (is_order)
    told.subject = "reply-to-" + skipped.facts.delivery_id.substr(0, max_name_size / 2);
  else
    fix_result_key(next, about);
  if (!hand_over_result(next, about, told)) return;
  skipped.result_in = about.result_in;
  // The last run's result is gone from the page, so a push of its head is no repeat.
  if (auto& last = next.record().last_run; last && !is_order) last->completed = false;
}

}  // namespace headway::rules
