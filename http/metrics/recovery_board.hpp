#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "store/base/enums.hpp"
#include "store/base/time.hpp"

namespace headway::http {

/// What a chore asks a forge for.
BOOST_DEFINE_ENUM_CLASS(recovery_kind, deliveries, heads)

struct pass_outcome {
  std::int64_t recovered = 0;
  std::int64_t unrecoverable = 0;  ///< The forge has not kept them whole.
  std::string error;               ///< The last, if anything went wrong.
  std::optional<duration> took;
  std::optional<time_point> slowed_until;  ///< It rests for longer than usual, to stay within a rate limit.
};

/// Where each source's chores say how they fare. Safe on any thread.
class recovery_board {
public:
  struct entry {
    std::int64_t recovered = 0;  ///< Since the server started.
    std::int64_t unrecoverable = 0;
    std::optional<time_point> succeeded_at;
    std::optional<time_point> failing_since;
    std::string error;
    std::optional<duration> took;  ///< These two are of the last pass.
    std::optional<time_point> slowed_until;
  };
  using listing = std::map<std::pair<std::string, recovery_kind>, entry>;

  /// These are the chores from now on. Those that go on keep their entries.
  void keep(listing chores) {
    const std::scoped_lock lock{mutex_};
    for (auto& [which, fresh] : chores)
      if (entries_.contains(which)) fresh = entries_.at(which);
    entries_ = std::move(chores);
  }

  void note(const std::string& source, recovery_kind kind, const pass_outcome& pass, time_point now) {
    const std::scoped_lock lock{mutex_};
    const auto found = entries_.find({source, kind});
    if (found == entries_.end()) return;
    entry& it = found->second;
    it.recovered += pass.recovered;
    it.unrecoverable += pass.unrecoverable;
    it.error = pass.error;
    it.took = pass.took;
    it.slowed_until = pass.slowed_until;
    if (pass.error.empty()) it.succeeded_at = now;
    it.failing_since = pass.error.empty() ? std::nullopt : std::optional{it.failing_since.value_or(now)};
  }

  [[nodiscard]] listing read() const {
    const std::scoped_lock lock{mutex_};
    return entries_;
  }

private:
  mutable std::mutex mutex_;
  listing entries_;
};

}  // namespace headway::http
