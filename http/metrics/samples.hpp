// Series whose values are read at a scrape, and so need no registry.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <prometheus/metric_family.h>

namespace headway::http {

using label_list = std::vector<prometheus::ClientMetric::Label>;

/// Adds a sample to the family of that name, which it starts if need be. A `_total` is a counter.
void add_sample(std::vector<prometheus::MetricFamily>& to, const std::string& name, const char* help,
                label_list labels, auto value) {
  using prometheus::MetricType;
  auto family = std::ranges::find(to, name, &prometheus::MetricFamily::name);
  if (family == to.end())
    family =
        to.insert(family, {name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge});
  prometheus::ClientMetric& sample = family->metric.emplace_back();
  sample.label = std::move(labels);
  sample.counter.value = sample.gauge.value = static_cast<double>(value);
}

}  // namespace headway::http
