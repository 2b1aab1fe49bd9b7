#include "http/cluster/status.hpp"

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "http/api/item_json.hpp"

namespace headway::http {
namespace {

task<response> list_nodes(store::postgres::roll latest) {
  boost::json::array nodes;
  for (const store::postgres::node& each : latest.nodes) {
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

prometheus::MetricFamily node_counter(std::string name, std::string help, std::uint64_t value) {
  prometheus::MetricFamily family{std::move(name), std::move(help), prometheus::MetricType::Counter};
  family.metric.emplace_back().counter.value = static_cast<double>(value);
  return family;
}

}  // namespace

route nodes_route(std::function<store::postgres::roll()> latest) {
  return {"GET", "/v1/nodes", scope::read,
          [latest = std::move(latest)](call&) { return list_nodes(latest()); }};
}

std::string node_metrics(node_role role, std::uint64_t takeovers, std::uint64_t passed) {
  prometheus::MetricFamily roles{"headway_node_role", "1 for the role that this node has.",
                                 prometheus::MetricType::Gauge};
  for (const auto& [each, name] : enumerators<node_role>) {
    prometheus::ClientMetric& sample = roles.metric.emplace_back();
    sample.label = {{"role", std::string{name}}};
    sample.gauge.value = each == role ? 1 : 0;
  }
  return prometheus::TextSerializer{}.Serialize(
      {std::move(roles),
       node_counter("headway_node_takeovers_total", "Times that this node became the active one.", takeovers),
       node_counter("headway_node_passed_on_total", "Requests that it had another node answer.", passed)});
}

}  // namespace headway::http
