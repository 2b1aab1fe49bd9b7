#include "tests/actors/simulation/checker/publishing.hpp"

namespace headway::sim::publishing {
namespace {

bool has_twin(const lineage_model& lineage, const item& x, const auto& matches) {
  return lineage.any([&](const item& y) { return y.id != x.id && y.publishes == x.publishes && matches(y); });
}

bool has_live_twin(const lineage_model& lineage, const item& x) {
  return has_twin(lineage, x, [](const item& y) { return y.live(); });
}

/// Lowering a fence lets a tuple be published again once its item has been removed.
bool must_not_be_published(const lineage_model& lineage, const item& x) {
  if (!lineage.fence_was_lowered) return lineage.published.contains(*x.publishes);
  return x.ever_completed ||
         has_twin(lineage, x, [](const item& y) { return y.ever_completed && !y.removed; });
}

void check_retiring(findings& out, const lineage_model& lineage, const item* before, const item& after) {
  const bool duplicate = !(before && before->lease) &&
                         (lineage.published.contains(*after.publishes) || has_live_twin(lineage, after));
  out.require(is_below_fence(lineage, after) || duplicate,
              "only a publication below the fence or a duplicate is superseded", after);
  out.require(after.superseded_by || !lineage.fences_asked_for.empty(),
              "a superseded item names its successor", after);
}

}  // namespace

bool is_below_fence(const lineage_model& lineage, const item& x) {
  return x.publishes && x.publishes < lineage.fence;
}

void move_fence(findings& out, lineage_model& lineage, const std::optional<lineage_record>& stored) {
  const auto to = stored && stored->greatest ? std::optional{stored->greatest->tuple} : std::nullopt;
  const bool is_forgotten = !stored && lineage.any([](const item& x) { return !x.facts.subject.empty(); });
  if (to < lineage.fence && !is_forgotten) {
    out.require(to && lineage.fences_asked_for.contains(*to), "only an operator lowers a fence");
    out.saw("a fence was lowered");
    lineage.fence_was_lowered = true;
  }
  lineage.fence = to;
}

void check_change(findings& out, const lineage_model& lineage, const item* before, const item& after) {
  const auto becomes = [&](item_state state) {
    return after.state == state && (!before || before->state != state);
  };
  if (!after.publishes) {
    out.require(after.state != item_state::superseded, "a row without a tuple is never superseded", after);
    return;
  }
  if (before)
    out.require(after.payload.made_by >= before->payload.made_by,
                "an artifact gives way only to a fresher one", after);
  else
    out.require(after.publishes <= lineage.fence, "the fence is the greatest tuple", after);
  if (!before && last_cause_is(after, cause::imported)) return;

  if (after.live() && (!before || !before->live()))
    out.require(!has_live_twin(lineage, after), "a tuple has one live item at most", after);
  if (becomes(item_state::superseded)) check_retiring(out, lineage, before, after);
  if (becomes(item_state::processing))
    out.require(!is_below_fence(lineage, after), "a tuple below the fence is not handed out", after);
  // An import may bring a second lease, or the news that a leased tuple is published already.
  if (becomes(item_state::processing) ||
      (becomes(item_state::completed) && !lineage.imported.contains(*after.publishes)))
    out.require(before && !must_not_be_published(lineage, *before), "no tuple is published twice", after);
}

void check_outcome(findings& out, const lineage_model& lineage, const lineage_key& key) {
  if (!lineage.fence || !lineage.fences_asked_for.empty()) return;
  const bool given_up = lineage.any(
      [&](const item& x) { return x.publishes == lineage.fence && x.state == item_state::failed; });
  out.require(
      given_up || lineage.skipped.contains(*lineage.fence) || lineage.published.contains(*lineage.fence),
      "the highest tuple is published unless it has failed", key.value);
}

}  // namespace headway::sim::publishing
