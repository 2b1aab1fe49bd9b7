#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>

#include <caf/policy/work_sharing.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/protocol.hpp"

namespace headway::actors {

/// CAF's policy for which actor runs next. A batch wakes hundreds of lineages at once, so a lineage that has
/// nothing urgent to do runs behind the other actors.
///
/// All threads share the queues. CAF's default steals work by polling, which burns a quarter of a core on a
/// quiet server.
class arrivals_first : public caf::policy::unprofiled {
public:
  struct coordinator_data {
    explicit coordinator_data(caf::scheduler::abstract_coordinator* /*unused*/) {}

    std::mutex lock;
    std::condition_variable filled;
    std::deque<caf::resumable*> ahead;
    std::deque<caf::resumable*> behind;
    std::size_t turns = 0;  ///< Those for which both queues had a job.
  };
  using worker_data = caf::policy::work_sharing::worker_data;

  void central_enqueue(auto* scheduler, caf::resumable* job) {
    coordinator_data& jobs = d(scheduler);
    auto& queue = can_wait(job) ? jobs.behind : jobs.ahead;
    {
      const std::scoped_lock lock{jobs.lock};
      queue.push_back(job);
    }
    jobs.filled.notify_one();
  }

  void external_enqueue(auto* worker, caf::resumable* job) { central_enqueue(worker->parent(), job); }
  void internal_enqueue(auto* worker, caf::resumable* job) { central_enqueue(worker->parent(), job); }
  void resume_job_later(auto* worker, caf::resumable* job) { central_enqueue(worker->parent(), job); }

  caf::resumable* dequeue(auto* worker) {
    coordinator_data& jobs = d(worker->parent());
    std::unique_lock lock{jobs.lock};
    jobs.filled.wait(lock, [&] { return !jobs.ahead.empty() || !jobs.behind.empty(); });
    const bool behind =
        jobs.ahead.empty() || (!jobs.behind.empty() && ++jobs.turns % turn_of_those_behind == 0);
    auto& queue = behind ? jobs.behind : jobs.ahead;
    caf::resumable* job = queue.front();
    queue.pop_front();
    return job;
  }

  void foreach_resumable(auto* /*worker*/, auto /*visit*/) {}

  void foreach_central_resumable(auto* scheduler, auto visit) {
    for (auto* queue : {&d(scheduler).ahead, &d(scheduler).behind})
      for (; !queue->empty(); queue->pop_front()) visit(queue->front());
  }

private:
  /// Every fourth turn is theirs, so that nothing starves.
  static constexpr std::size_t turn_of_those_behind = 4;

  /// No thread runs an actor that is being scheduled, so its mailbox may be read.
  static bool can_wait(caf::resumable* job) {
    auto* lineage = dynamic_cast<lineage_actor::pointer>(job);
    const caf::mailbox_element* next = lineage ? lineage->peek_at_next_mailbox_element() : nullptr;
    return next && !next->mid.is_urgent_message();
  }
};

}  // namespace headway::actors
