#include "actors/storage/writer.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>

#include "actors/runtime/fatal.hpp"
#include "actors/runtime/timing.hpp"
#include "actors/storage/change_log.hpp"

namespace headway::actors {
namespace {

/// A commit takes no more once it has this many changes, so that the first in it does not wait too long.
constexpr std::size_t max_group = 1024;
constexpr std::size_t max_recent_commits = 120;

class writer {
public:
  writer(writer_actor::pointer self, context_ptr shared)
      : self_{self}, shared_{std::move(shared)}, activity_{self} {}

  caf::typed_response_promise<msg::committed> add(msg::commit& asked) {
    auto promise = self_->make_response_promise<msg::committed>();
    join_group(std::move(asked),
               [promise](msg::committed done) mutable { promise.deliver(std::move(done)); });
    return promise;
  }

  void add(msg::save& asked) {
    msg::commit one;
    one.transactions.push_back(std::move(asked.changes));
    join_group(std::move(one), [answer = std::move(asked.answer)](const msg::committed& done) {
      answer(status_of(done.results.front()));
    });
  }

  void tick() {
    ticking_ = false;
    flush();
  }

  writer_reading read() const {
    writer_reading out{activity_.read(), commits_, decisions_, {recent_.begin(), recent_.end()}};
    out.actor.mailbox += callers_.size();
    return out;
  }

private:
  using answer_to = std::move_only_function<void(msg::committed)>;

  struct caller {
    answer_to answer;
    std::size_t count;
  };

  void join_group(msg::commit asked, answer_to answer) {
    activity_.count();
    callers_.push_back({std::move(answer), asked.transactions.size()});
    for (store::transaction& each : asked.transactions) {
      changes_ += each.size();
      group_.push_back(std::move(each));
    }
    // The tick goes behind all that is in the mailbox, which so shares the commit.
    if (changes_ >= max_group)
      flush();
    else if (!std::exchange(ticking_, true))
      self_->send(self_, msg::tick{});
  }

  void flush() {
    std::vector<store::commit_result> results =
        failure_ ? std::vector(group_.size(), *failure_) : commit_group();
    auto next = std::make_move_iterator(results.begin());
    for (caller& each : callers_) {
      const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(each.count));
      each.answer(msg::committed{{first, next}});
    }
    callers_.clear();
    group_.clear();
    changes_ = 0;
  }

  std::vector<store::commit_result> commit_group() {
    if (group_.empty()) return {};
    const steady_time began = self_->clock().now();
    std::vector<store::commit_result> results = shared_->ledger->commit(group_);
    commit_sample sample{.at = shared_->now(),
                         .took = std::chrono::floor<std::chrono::microseconds>(self_->clock().now() - began)};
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
  std::vector<store::transaction> group_;
  std::vector<caller> callers_;  ///< Each owns the next `count` of the group.
  std::size_t changes_ = 0;      ///< In the group.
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
  return {[state](msg::commit& asked) { return state->add(asked); },
          [state](msg::save& asked) { state->add(asked); }, [state](msg::tick) { state->tick(); },
          [state](const inspect_writer& asked) { asked.answer(state->read()); }};
}

result<void> status_of(const store::commit_result& written) {
  return written.status == store::commit_status::done ? result<void>{} : refusal_for(written);
}

std::unexpected<refusal> refusal_for(const store::commit_result& failed) {
  const bool full = failed.status == store::commit_status::refused;
  return refuse(full ? refusal_code::store_full : refusal_code::unavailable, failed.detail);
}

}  // namespace headway::actors
