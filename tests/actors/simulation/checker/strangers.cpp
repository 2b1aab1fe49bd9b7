#include "tests/actors/simulation/checker/strangers.hpp"

namespace headway::sim {
namespace {

void check_allowing(findings& out, const item& before, const item& after, bool guests_word) {
  if (after.facts.order == comment_order::allow) {
    out.require(!guests_word, "no stranger allows a head", after);
  } else {
    out.require(before.untrusted == distrust::head, "an /ok reopens only what waited for it", after);
    out.saw("an /ok reopened a head");
  }
}

}  // namespace

void check_strangers(findings& out, lineage_model& lineage, const item& before, const item& after) {
  const bool guests_code = after.facts.fork_owner.name == "guest" ||
                           (after.learnt && after.learnt->fork_of && after.learnt->fork_of->name == "guest");
  if (last_cause_is(after, cause::forced) && before.history != after.history) {
    lineage.forced_items.insert(after.id);
    if (guests_code) lineage.forced_heads.insert(after.head());
  }
  const bool forced = lineage.forced_items.contains(after.id);
  const bool guests_word = after.facts.commenter && after.facts.commenter->name == "guest" && !forced;

  if (last_cause_is(after, cause::allowed) && before.history != after.history)
    check_allowing(out, before, after, guests_word);
  if (before.facts.order == comment_order::allow && !guests_word && !after.untrusted &&
      after.head() == after.facts.ordered_head)
    lineage.forced_heads.insert(after.head());

  if (after.untrusted && !before.untrusted) {
    const bool can_ask = after.facts.source == verified_source;
    out.require(before.waiting() && (guests_word || guests_code || !can_ask),
                "only a stranger's item is untrusted", after);
  }
  if (!after.lease || before.lease) return;
  out.require(!after.learnt || !after.learnt->fork_of ||
                  !lineage.any([](const item& x) { return x.facts.origin == head_origin::own; }),
              "a comment learns whose code its pull request has", after);
  out.require(after.facts.order != comment_order::allow, "an /ok is never handed out", after);
  if (after.lease->worker != careful_worker) return;
  out.require(!guests_word, "no run starts for a stranger's comment", after);
  out.require(forced || after.in_fork().has_value(), "no run starts on code whose origin is unknown", after);
  out.require(!guests_code || lineage.forced_heads.contains(after.head()) || (forced && after.head().empty()),
              "no run starts on a stranger's head that nobody has allowed", after);
  if (after.in_fork() == true) out.saw("a fork ran");
}

}  // namespace headway::sim
