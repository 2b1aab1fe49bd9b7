#include "actors/rules/explain.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/rules/explain_parts.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "actors/rules/schedule.hpp"
#include "actors/rules/strangers/admission.hpp"
#include "store/base/text.hpp"

namespace headway::rules {
namespace {

/// Behind more covered items than this, an item is said to wait for one of them.
constexpr std::size_t max_foreseen = 16 * max_step;

constexpr per<supersede_reason, std::string_view> what_the_successor_does{{
    "has a newer version",
    "arrived later",
    "closed the pull request or deleted the branch",
    "has the same version and head, and arrived later",
    "has a head that was pushed on top of this one",
    "is the result of a later review",
    "stands for the same result or delivery",
    "has just done the same work on the same head",
    "counts for more, since this one says that the pull request is closed",
    "reports a later state of the same run",
    "has the same version, and is what the forge says the pull request is now",
    "has the same version and head, and the base that replaced this one",
}};

std::string how_it_completed(const item& x, bool published) {
  const std::string_view done = published ? "Published" : "Completed";
  const transition* const claimed = latest_step(x, cause::claimed);
  if (!claimed) return fmt::format("{} before it was imported.", done);
  const transition* const forced = latest_step(x, cause::forced);
  const transition* const retried = latest_step(x, cause::retried);
  return fmt::format(
      "{}{} in {}{}.{}{}", done, claimed->worker.empty() ? "" : " by " + claimed->worker,
      format_duration(std::chrono::ceil<duration>(x.changed_at - claimed->at)),
      x.attempts > 1 ? fmt::format(", on attempt {}", x.attempts) : "",
      x.found == verdict::failed ? " Its verdict is failed: the work was done, and found fault." : "",
      forced && (!retried || retried < forced) ? " An operator had forced it." : "");
}

std::string how_it_failed(const lineage& state, const item& x) {
  if (came_by(x, cause::moved))
    return fmt::format("Moved to another lane, where it is item {}.",
                       to_string(x.history.back().by.value_or(x.id)));
  if (came_by(x, cause::lacked_lock))
    return fmt::format("Failed before it started: {}. Mend the rule, and have the event sent again.",
                       x.error);
  const std::string how = came_by(x, cause::cancelled) ? "Cancelled by an operator"
                                                       : "Failed after " + counted(x.attempts, "attempt");
  if (x.publishes && below_fence(state, *x.publishes))
    return how + ". It does not run again, since there is the result of a later review.";
  if (x.facts.once) return how + ". It starts at most once, so it runs again only if an operator retries it.";
  return how + ". It runs again only if it is retried or delivered again.";
}

/// The links between a review and its publication, and what became of that one's other deliveries.
std::string provenance_of(const item& x) {
  std::string text;
  if (x.result_in)
    text +=
        fmt::format(" Its result went to lane {}, as {}.", x.result_in->lane.value, x.result_in->key.value);
  if (x.facts.from_item) text += fmt::format(" It is the result of item {}.", to_string(*x.facts.from_item));
  if (x.absorbed > 0)
    text += fmt::format(" It absorbed {}, and has the artifact of {}.", counted(x.absorbed, "duplicate"),
                        describe(*x.payload.made_by));
  if (x.standby) text += fmt::format(" That of {} stands by.", describe(*x.standby->made_by));
  return text;
}

std::string why_skipped(const item& x) {
  if (came_by(x, cause::allowed))
    return fmt::format("A writer's `/ok`, which has no run of its own: {}.", x.history.back().note);
  return x.skipped_for == skip_reason::paths ? "Skipped: the change touches none of its lane's paths."
                                             : "Skipped: its worker found that there was nothing to do.";
}

}  // namespace

std::string short_head(std::string_view head) {
  return std::string{head.size() >= 12 && is_hash(head) ? head.substr(0, 7) : head};
}

explainer::explainer(lineage state, std::vector<item_ptr> neighbours, lane_situation lane)
    : state_{std::move(state)},
      swept_{state_},
      whole_{state_},
      neighbours_{std::move(neighbours)},
      lane_{std::move(lane)} {
  for (const retirement& each : retirements(state_, max_foreseen)) {
    // Its commits still order the others.
    auto retired = std::make_shared<item>(*each.retired);
    retired->state = item_state::superseded;
    swept_.drop(*each.retired);
    swept_.add(retired);
  }
  for (const item_ptr& each : neighbours_)
    if (!whole_.holds(*each)) whole_.add(each);
}

explanation explainer::why(const item_ptr& x) const {
  explanation said = why_in_state(x);
  said.text += provenance_of(*x);
  if (lane_.partly_known && x->waiting())
    said.text += " The lineage is long, so only its two ends were looked at.";
  if (const auto& names = x->facts.shaped_by; !names.empty())
    said.text += fmt::format(R"( Shaped by the rule{} "{}".)", names.size() > 1 ? "s" : "",
                             fmt::join(names, R"(", ")"));
  return said;
}

explanation explainer::why_in_state(const item_ptr& x) const {
  using enum explanation_code;
  if (x->waiting()) return why_waiting(x);
  if (x->state == item_state::processing) return why_running(x);
  if (x->state == item_state::completed) return {completed, how_it_completed(*x, state_.publishes())};
  if (x->state == item_state::failed) return {failed, how_it_failed(state_, *x)};
  if (x->untrusted) return {untrusted, "Skipped as untrusted: " + why_untrusted(*x)};
  if (x->state == item_state::skipped) return {skipped, why_skipped(*x)};
  if (x->state == item_state::parked && came_by(*x, cause::restored))
    return {parked,
            "Parked by a restore, since it starts at most once and may have run after the backup. Find out "
            "whether it did, and then retry or cancel it."};
  if (x->state == item_state::parked)
    return {parked, fmt::format("Parked by {}. It waits until it is retried, and holds nothing back.",
                                came_by(*x, cause::reported) ? "its worker" : "an operator")};
  const supersede_reason reason = x->reason.value_or(supersede_reason::below_fence);
  return {superseded, fmt::format("Superseded {}.", grounds(x->superseded_by, reason)), x->superseded_by};
}

explanation explainer::why_running(const item_ptr& x) const {
  const std::string text = fmt::format(
      "Running{} for {}, attempt {} of {}.", x->lease->worker.empty() ? "" : " on " + x->lease->worker,
      in_seconds(lane_.now - x->lease->since), x->attempts, x->facts.once ? 1 : state_.policy().max_attempts);
  if (x->ending == lease_ending::expired)
    return {explanation_code::expiring,
            fmt::format(
                "{} It is being stopped, since {}. Nothing else of its lineage starts until its worker has "
                "reported, or its grace of {} is over.",
                text, x->error, format_duration(x->lease->grace))};
  if (x->cancelled())
    return {explanation_code::cancelling, text +
                                              " An operator has cancelled it. It fails once its worker has "
                                              "stopped, or its lease and grace have run out."};
  const auto cover = staleness_of(state_, x);
  if (!cover) return {explanation_code::running, text};
  return {explanation_code::stale,
          fmt::format("{} Its worker may stop: it is covered {}.", text,
                      grounds(cover->successor, cover->reason)),
          cover->successor};
}

item_ptr explainer::the_one_that_counts() const {
  using enum explanation_code;
  item_ptr best;
  recency order{whole_};
  for (const item_ptr& x : neighbours_) {
    const bool ordered = x->facts.ordered();
    if (x->removed || !(ordered || x->publishes)) continue;
    if (const auto code = why(x).code; !x->done() && (code == superseded || code == covered || code == stale))
      continue;
    // A late, older push runs if the newer one has failed. The newer is still the one to show.
    if (!best || (ordered && order.newer(*x, *best))) best = x;
  }
  return best;
}

std::string explainer::name(item_id id) const {
  const auto found = std::ranges::find(neighbours_, id, &item::id);
  const std::string head = found == neighbours_.end() ? "" : short_head((*found)->facts.head);
  return fmt::format("item {}{}", to_string(id), head.empty() ? "" : " (" + head + ')');
}

std::string explainer::grounds(std::optional<item_id> successor, supersede_reason reason) const {
  if (!successor && reason == supersede_reason::closed) return "by the close of its pull request";
  if (!successor) return "by the fence, which stands at a later review";
  return fmt::format("by {}, which {}", name(*successor), what_the_successor_does[reason]);
}

}  // namespace headway::rules
