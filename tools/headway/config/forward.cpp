// `[lanes.NAME.forward]`
#include <algorithm>

#include <fmt/format.h>

#include "store/base/text.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

worker::idle_probe read_idle_probe(section& table) {
  worker::idle_probe probe;
  assign(probe.url, table.url("url"));
  assign(probe.busy, table.pointer("busy"));
  assign(probe.closing, table.pointer("closing"));
  assign(probe.interval, table.span("interval", duration{1}));
  assign(probe.timeout, table.span("timeout", duration{1}));
  table.finish({"url", "busy"});
  return probe;
}

header_list read_headers(section& table, settings& loaded) {
  const auto fits_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  header_list headers;
  for (const std::string& name : table.keys()) {
    const std::string folded = lower_case(name);
    if (name.empty() || !std::ranges::all_of(name, fits_name)) table.fail(name, "is no name of a header");
    if (folded == "host" || folded == "connection" || folded == "content-length" ||
        folded == "transfer-encoding")
      table.fail(name, "is set by Headway itself");
    if (http::find_header(headers, name)) table.fail(name, "is given twice");
    headers.emplace_back(name, read_one_secret(table, name, loaded));
    if (has_control_character(headers.back().second))
      table.fail(name, "has a line break or a control character, which a header cannot carry");
  }
  return headers;
}

std::set<int> read_statuses(section& table, std::string_view key) {
  std::set<int> statuses;
  for (const auto& each : table.has(key) ? table.values(key) : decltype(table.values(key)){}) {
    const std::string* text = std::get_if<std::string>(&each);
    const int status = text ? whole_number<int>(*text).value_or(0) : 0;
    if (status < 300 || status > 599) table.fail(key, "must list statuses from 300 to 599, as in [403]");
    statuses.insert(status);
  }
  return statuses;
}

}  // namespace

worker::forward_settings read_forward(section& table, settings& loaded) {
  worker::forward_settings forward;
  assign(forward.url, table.url("url"));
  assign(forward.concurrency, table.count("concurrency", {1, worker::max_concurrency}));
  assign(forward.timeout, table.span("timeout", duration{1}));
  assign(forward.hold, table.span("hold"));
  assign(forward.ca_file, table.ca_file("ca_file"));
  if (auto idle = table.table("idle")) forward.idle = read_idle_probe(*idle);
  forward.secret = read_one_secret(table, "secret", loaded);
  if (auto headers = table.table("headers")) forward.headers = read_headers(*headers, loaded);
  forward.fail_on = read_statuses(table, "fail_on");
  forward.retry_on = read_statuses(table, "retry_on");
  table.finish({"url"});
  for (const int status : forward.fail_on)
    if (forward.retry_on.contains(status))
      table.fail("retry_on", fmt::format("lists {}, and so does fail_on", status));
  return forward;
}

}  // namespace headway::config
