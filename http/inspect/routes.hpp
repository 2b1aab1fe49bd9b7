// The routes that the consoles and Prometheus look through. None of them wakes an actor.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <boost/json/array.hpp>

#include "http/api/call.hpp"
#include "http/forges/source.hpp"
#include "http/metrics/metrics.hpp"

namespace headway::http {

/// `counted` must be the engine's observer.
void add_metrics_routes(std::vector<route>& routes, std::shared_ptr<const metrics> counted);

/// `sources` are their names, with which the keys of webhooks begin.
void add_lineage_routes(std::vector<route>& routes, std::vector<std::string> sources,
                        std::shared_ptr<const metrics> counted);

void add_actor_routes(std::vector<route>& routes);

/// What a newcomer needs to know to send a first webhook.
struct server_facts {
  std::string version;
  std::uint16_t webhook_port = 0;
  bool open = false;
  std::vector<source> sources;
  std::map<std::string, std::string> secret_places;  ///< By source: a file or a variable, never the secret.
  std::map<lane_name, std::string> workers;          ///< Those inside the server: `command` or `forward`.
  /// By source: why its forge refuses to say who may push, or nothing.
  std::map<std::string, std::function<std::string()>> writers_refused;
};
void add_server_routes(std::vector<route>& routes, server_facts facts,
                       std::shared_ptr<const metrics> counted);

/// The latest few since that time.
[[nodiscard]] boost::json::array downtime_json(const metrics& counted, time_point since);

}  // namespace headway::http
