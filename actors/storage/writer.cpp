#include "actors/storage/writer.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <numeric>

#include "actors/runtime/fatal.hpp"
#include "actors/runtime/timing.hpp"
#include "actors/storage/change_log.hpp"
#include "actors/storage/commit_share.hpp"

namespace headway::actors {
namespace {

constexpr std::size_t max_recent_commits = 120;

class writer {
public:
  writer(writer_actor::pointer self, context_ptr shared)
      : self_{self}, shared_{std::move(shared)}, activity_{self} {}

  caf::typed_response_promise<msg::committed> add(msg::commit& asked) {
    activity_.count();
    auto promise = self_->make_response_promise<msg::committed>();
    pending added{promise, std::move(asked.transactions)};
    if (is_urgent())
      join_group(std::move(added));
    else
      others_.push_back(std::move(added));
    commit_soon();
    if (group_.size() >= max_group) flush();
    return promise;
  }

  void hurry() {
    share_.hurry(self_->clock().now());
    commit_soon();
  }

  /// A tick goes behind the normal messages and then behind the urgent ones, so the commit can have all that
  /// was in the mailbox.
  void tick() {
    if (!is_urgent()) {
      self_->send<caf::message_priority::high>(self_, msg::tick{});
      return;
    }
    flush();
    ticking_ = false;
    if (others_.empty()) return;
    if (self_->clock().now() >= share_.rests_until())
      commit_soon();
    else
      alarm_.set(self_, share_.rests_until());
  }

  writer_reading read() const {
    writer_reading out{activity_.read(), commits_, decisions_, {recent_.begin(), recent_.end()}};
    out.actor.mailbox += callers_.size() + others_.size();
    return out;
  }

private:
  struct pending {
    caf::typed_response_promise<msg::committed> promise;
    std::vector<store::transaction> transactions;

    [[nodiscard]] std::size_t changes() const {
      return std::transform_reduce(transactions.begin(), transactions.end(), 0UZ, std::plus{},
                                   std::ranges::size);
    }
  };

  struct caller {
    caf::typed_response_promise<msg::committed> promise;
    std::size_t count;
  };

  bool is_urgent() const { return self_->current_message_id().is_urgent_message(); }

  void commit_soon() {
    if (!std::exchange(ticking_, true)) self_->send(self_, msg::tick{});
  }

  void join_group(pending&& asked) {
    callers_.push_back({asked.promise, asked.transactions.size()});
    std::ranges::move(asked.transactions, std::back_inserter(group_));
  }

  void flush() {
    share_.begin(group_.size(), self_->clock().now());
    for (; !others_.empty() && share_.take(others_.front().changes()); others_.pop_front())
      join_group(std::move(others_.front()));
    if (others_.empty()) share_.clear();

    std::vector<store::commit_result> results =
        failure_ ? std::vector(group_.size(), *failure_) : commit_group();
    auto next = std::make_move_iterator(results.begin());
    for (caller& each : callers_) {
      const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(each.count));
      each.promise.deliver(msg::committed{{first, next}});
    }
    callers_.clear();
    group_.clear();
  }

  std::vector<store::commit_result> commit_group() {
    if (group_.empty()) return {};
    const steady_time began = self_->clock().now();
    std::vector<store::commit_result> results = shared_->ledger->commit(group_);
    commit_sample sample{.at = shared_->now(),
                         .took = std::chrono::floor<std::chrono::microseconds>(self_->clock().now() - began)};
    share_.end(self_->clock().now(), sample.took);
    msg::carry owed;
    for (std::size_t n = 0; n < results.size(); ++n) {
      if (results[n].status == store::commit_status::unknown) failure_ = results[n];
      if (results[n].status != store::commit_status::done) continue;
      sample.decisions += group_[n].size();
      for (store::change& each : group_[n])
        if (auto* decided = std::get_if<store::lineage_change>(&each)) {
          shared_->options.watcher->committed(*decided);
          log_change(*decided);
          std::ranges::move(decided->handovers, std::back_inserter(owed.committed));
        }
    }
    // The courier hears before any lineage does, so a report that waits for its result finds it there.
    if (!owed.committed.empty()) self_->send(shared_->courier, std::move(owed));
    if (sample.decisions > 0) record(sample);
    if (failure_) {
      shared_->failed = true;
      shared_->options.on_failure(failure_->detail);
    }
    return results;
  }

  void record(const commit_sample& sample) {
    ++commits_;
    decisions_ += sample.decisions;
    if (recent_.size() == max_recent_commits) recent_.pop_front();
    recent_.push_back(sample);
    shared_->options.watcher->synced(sample);
  }

  writer_actor::pointer self_;
  context_ptr shared_;
  activity activity_;
  std::vector<store::transaction> group_;  ///< Only arrivals, until its commit begins.
  std::vector<caller> callers_;            ///< Each owns the next `count` of the group.
  std::deque<pending> others_;
  commit_share share_;
  alarm alarm_;
  bool ticking_ = false;
  std::optional<store::commit_result> failure_;  ///< Once set, nothing is committed again.
  std::uint64_t commits_ = 0;
  std::uint64_t decisions_ = 0;
  std::deque<commit_sample> recent_;
};

}  // namespace

writer_actor::behavior_type writer_behavior(writer_actor::pointer self, context_ptr shared) {
  abort_if_it_throws(self);
  const auto state = std::make_shared<writer>(self, std::move(shared));
  return {[state](msg::commit& asked) { return state->add(asked); }, [state](msg::hurry) { state->hurry(); },
          [state](msg::tick) { state->tick(); },
          [state](const inspect_writer& asked) { asked.answer(state->read()); }};
}

std::unexpected<refusal> refusal_for(const store::commit_result& failed) {
  const bool full = failed.status == store::commit_status::refused;
  return refuse(full ? refusal_code::store_full : refusal_code::unavailable, failed.detail);
}

}  // namespace headway::actors
