// The routes that the consoles and Prometheus look through. None of them wakes an actor.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "http/api/call.hpp"
#include "http/metrics/metrics.hpp"

namespace headway::http {

/// `counted` must be the engine's observer.
void add_metrics_routes(std::vector<route>& routes, std::shared_ptr<const metrics> counted);

/// `sources` are their names, with which the keys of webhooks begin.
void add_lineage_routes(std::vector<route>& routes, std::vector<std::string> sources);

void add_actor_routes(std::vector<route>& routes);

}  // namespace headway::http
