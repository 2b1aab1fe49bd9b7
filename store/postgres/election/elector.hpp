#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "store/postgres/election/leader_lock.hpp"
#include "store/postgres/election/leadership.hpp"

namespace headway::store::postgres {

/// How often a node looks at the leader lock, and renews it if it has it.
inline constexpr duration round_interval{200};

/// What a node knows of the others.
struct election_view {
  members latest;                                 ///< From the last round that reached the database.
  std::chrono::steady_clock::time_point read_at;  ///< When that was, or else when the node started.
  std::string trouble;                            ///< Why the rounds since then have failed, if they have.
};

/// A node's part in choosing the active one. It has a thread of its own, so that nothing else that the
/// node does can delay a renewal. Any thread may call it.
class elector {
public:
  using listener = std::function<void(const election_view&)>;

  /// Makes the first round. Throws `failure` if the database is up and will not have this node; if it is
  /// down, keeps trying. `on_round` is called after every round, and must not wait.
  elector(database at, member self, listener on_round = {});

  /// Ends the leadership, if there is one, and releases the leader lock.
  ~elector();
  elector(const elector&) = delete;
  elector& operator=(const elector&) = delete;

  /// Takes the leader lock as soon as that is free, or returns null once stopped. The leader lock is then
  /// renewed until the leadership is ended, by the caller or by a round that fails. It must have ended before
  /// the next call.
  [[nodiscard]] std::shared_ptr<leadership> win(const std::stop_token& stop);

  [[nodiscard]] election_view current() const;

private:
  void keep_going(const std::stop_token& stop);
  void make_round();
  void try_to_take();
  void note_trouble(const std::string& cause);
  void publish(election_view now);

  database database_;
  member self_;
  listener on_round_;

  // Only the thread uses these.
  std::optional<leader_lock> table_;  ///< Nothing while the database is away.
  std::shared_ptr<leadership> held_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  election_view standing_{.read_at = std::chrono::steady_clock::now()};
  bool wanted_ = false;  ///< A caller waits in `win`.
  bool hurry_ = false;   ///< The next round is due at once.
  std::shared_ptr<leadership> won_;

  std::jthread thread_;
};

}  // namespace headway::store::postgres
