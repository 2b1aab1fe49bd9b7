#pragma once

#include <map>
#include <optional>
#include <string>

#include "http/forges/reply_facts.hpp"

namespace headway::http {

/// Slows the reconciler down before a rate limit. Once half of the limit is spent, its laps are spread so
/// that the rest lasts until the limit is renewed. The last tenth is left to statuses, comments and other
/// programs.
class pacing {
public:
  /// With `by_owner`, each owner's repositories have a limit of their own.
  explicit pacing(bool by_owner) : by_owner_{by_owner} {}

  void note(const std::string& repository, const reply_facts& reply, time_point now);
  void end_lap(time_point now);

  [[nodiscard]] bool holds(const std::string& repository, time_point now) const;
  /// Nothing unless some repository is held.
  [[nodiscard]] std::optional<time_point> slowed_until(time_point now) const;

private:
  struct budget {
    std::int64_t spent = 0;         ///< In this lap.
    std::optional<allowance> left;  ///< As this lap last heard.
    time_point renewed_at;
    time_point not_before;
  };

  [[nodiscard]] std::string budget_name(const std::string& repository) const;

  bool by_owner_;
  std::map<std::string, budget> budgets_;
};

}  // namespace headway::http
