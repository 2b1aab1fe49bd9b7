#include "tests/actors/simulation/world/history.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace headway::sim {

habits any_habits(dice& roll) {
  habits has{.branch = roll.one_in(3),
             .like_gitea = roll.one_in(3),
             .crowded = roll.one_in(3),
             .goes_back = roll.one_in(2),
             .own_work = roll.one_in(3)};
  has.timeless = has.branch && (has.like_gitea || roll.one_in(2));
  return has;
}

timestamp history::stamp(std::int64_t now) {
  const bool full = events_at_that_time_ >= (has_.crowded ? 6 : 1);
  const std::int64_t time = std::max(now, updated_at_ + (full ? 1 : 0));
  events_at_that_time_ = std::exchange(updated_at_, time) == time ? events_at_that_time_ + 1 : 1;
  ambiguous_ = ambiguous_ || (events_at_that_time_ > 1 && !has_.timeless);
  misleading_ = misleading_ || (events_at_that_time_ > 2 && !has_.timeless);
  return {time};
}

std::string history::move_head() {
  const std::size_t back = has_.goes_back ? roll_->one_of({0, 0, 0, 2, 2, 3}) : 0;
  const bool returns = back > 0 && back <= heads_.size() && heads_[heads_.size() - back] != heads_.back();
  ambiguous_ = ambiguous_ || (returns && has_.timeless);
  heads_.push_back(returns ? heads_[heads_.size() - back] : fmt::format("c{}", heads_.size()));
  return heads_.back();
}

item_facts history::event(std::int64_t now) {
  item_facts facts{.role = item_role::replaceable,
                   .event = has_.branch ? "push" : "pull_request",
                   .on_branch = has_.branch,
                   .base = base_,
                   .tells_state = !has_.branch};
  const timestamp time = stamp(now);
  if (!has_.timeless) facts.version = time;
  ++events_;
  facts.number = has_.crowded || has_.timeless || has_.like_gitea ? 0 : events_;
  return facts;
}

void history::open(item_facts& facts) {
  // A branch may be older than its webhook.
  if (has_.branch && heads_.empty() && roll_->one_in(2)) facts.before = "older";
  facts.reopens = has_.branch ? facts.before.empty() : !heads_.empty();
  made_ = made_ || facts.reopens;
  facts.push = has_.branch;
  if (has_.own_work && !has_.branch) facts.work = facts.reopens ? "reopening" : "opening";
  ambiguous_ = ambiguous_ || (has_.timeless && !heads_.empty());
  facts.head = has_.branch || heads_.empty() ? move_head() : heads_.back();
  open_ = true;
}

void history::close(item_facts& facts) {
  facts.role = item_role::closing;
  if (!has_.branch) facts.head = heads_.back();
  if (has_.branch && !has_.like_gitea) facts.before = heads_.back();
  ambiguous_ = ambiguous_ || (has_.timeless && (has_.like_gitea || made_));
  open_ = false;
}

/// Bitbucket tells of that as of a push, and GitHub names the old base.
void history::retarget(item_facts& facts) {
  facts.push = roll_->one_in(2);
  if (!facts.push) facts.base_before = base_;
  facts.head = heads_.back();
  facts.base = base_ = fmt::format("base{}", events_);
}

void history::push(std::vector<item_facts>& told, std::int64_t now) {
  item_facts& facts = told.back();
  const bool gitea_pull = has_.like_gitea && !has_.branch;
  facts.push = true;
  facts.closed = !open_;
  facts.time_lags = gitea_pull;
  facts.several_refs = has_.timeless && roll_->one_in(10);
  if (!gitea_pull) facts.before = heads_.back();
  facts.head = move_head();
  if (gitea_pull && roll_->one_in(8)) {
    facts.version = timestamp{updated_at_ - roll_->between(1, 3)};
    misleading_ = true;
  }
  if (gitea_pull && roll_->one_in(3)) {
    // A second push came before the first one's webhook was built.
    item_facts second = facts;
    second.head = facts.head = move_head();
    second.version = stamp(now);
    told.push_back(std::move(second));
  }
}

std::vector<item_facts> history::change(std::int64_t now) {
  if (!open_ && !heads_.empty() && has_.branch && !has_.goes_back) return {};
  std::vector<item_facts> told{event(now)};
  const bool gitea_pull = has_.like_gitea && !has_.branch;
  if (heads_.empty() || (!open_ && !(gitea_pull && roll_->one_in(3)))) {
    open(told.back());
  } else if (open_ && roll_->one_in(6)) {
    close(told.back());
  } else if (!has_.branch && !has_.like_gitea && roll_->one_in(8)) {
    retarget(told.back());
  } else {
    push(told, now);
  }
  if (told.back().push && !told.back().reopens && roll_->one_in(8)) told.push_back(told.back());
  latest_ = told.back();
  past_.push_back({true_head(), to_time_point({updated_at_})});
  return told;
}

std::optional<item_facts> history::polled() const {
  if (has_.branch || heads_.empty() || latest_.closed || misleading_) return std::nullopt;
  return item_facts{.role = open_ ? item_role::replaceable : item_role::closing,
                    .event = latest_.event,
                    .number = latest_.number,
                    .version = latest_.version,
                    .head = latest_.head,
                    .before = "0000",
                    .push = open_,
                    .time_lags = open_ && has_.like_gitea,
                    .base = base_,
                    .tells_state = true};
}

live_pull history::live(std::size_t lag) const {
  return past_.empty() ? live_pull{} : past_[past_.size() - 1 - std::min(lag, past_.size() - 1)];
}

item_facts history::command(std::int64_t now) {
  item_facts facts{.role = item_role::barrier, .event = "comment"};
  if (!has_.timeless && !roll_->one_in(4)) facts.version = stamp(now);
  return facts;
}

}  // namespace headway::sim
