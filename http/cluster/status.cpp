#include "http/cluster/status.hpp"

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "http/engine/item_json.hpp"
#include "http/metrics/samples.hpp"

namespace headway::http {
namespace {

task<response> list_nodes(store::members latest) {
  boost::json::array nodes;
  for (const store::member& each : latest.nodes) {
    const bool active = each.id == latest.active.holder && !latest.active.expired;
    const std::string_view otherwise = each.present() ? name_of(node_role::standby) : "lost";
    nodes.push_back({{"advertise", each.advertise},
                     {"role", active ? name_of(node_role::active) : otherwise},
                     {"version", each.version},
                     {"started_at", format_time(each.started_at)},
                     {"seen_ms", each.unseen.count()}});
  }
  co_return ok({{"nodes", std::move(nodes)}, {"epoch", latest.active.epoch}});
}

}  // namespace

route nodes_route(std::function<store::members()> latest) {
  return {"GET", "/v1/nodes", scope::read,
          [latest = std::move(latest)](call&) { return list_nodes(latest()); }};
}

std::string node_metrics(node_role role, std::uint64_t takeovers, std::uint64_t passed) {
  std::vector<prometheus::MetricFamily> families;
  for (const auto& [each, name] : enumerators<node_role>)
    add_sample(families, "headway_node_role", "1 for the role that this node has.",
               {{"role", std::string{name}}}, each == role);
  add_sample(families, "headway_node_takeovers_total", "Times that this node became the active one.", {},
             takeovers);
  add_sample(families, "headway_node_passed_on_total", "Requests that it had another node answer.", {},
             passed);
  return prometheus::TextSerializer{}.Serialize(families);
}

}  // namespace headway::http
