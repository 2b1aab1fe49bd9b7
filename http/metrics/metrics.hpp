#pragma once

#include <memory>
#include <vector>

#include "actors/observer.hpp"
#include "http/metrics/chronicle.hpp"
#include "http/metrics/ignored_log.hpp"
#include "http/metrics/turned_away.hpp"
#include "store/model/policy.hpp"
#include "store/model/refusal.hpp"

namespace prometheus {
struct MetricFamily;  // NOLINT(readability-identifier-naming): the library's name.
}

namespace headway::http {

/// Counts what happens from the server's start. Labels take their values from the lanes and from
/// enumerations, and every series exists from the start, so that its first event shows as an increase.
class metrics final : public observer {
public:
  metrics();
  ~metrics() override;
  metrics(const metrics&) = delete;
  metrics& operator=(const metrics&) = delete;

  /// Starts the series of a lane, unless it has them. Until then its events are not counted.
  void add_lane(const lane_policy& lane);

  void synced(const commit_sample& commit) override;
  void committed(const store::lineage_change& change) override;
  void failed_open(const lane_name& lane) override;
  void restarted(const lane_name& lane) override;

  /// A request on either port was answered with this code.
  void refused(refusal_code code);

  [[nodiscard]] time_point started_at() const;
  [[nodiscard]] std::vector<prometheus::MetricFamily> collect() const;

  // What is kept for people, and not for Prometheus.
  chronicle history;
  turned_away webhooks_turned_away;
  ignored_log webhooks_ignored;

private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace headway::http
