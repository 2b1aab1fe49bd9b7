// Workers send heartbeats and report.
#include <chrono>
#include <utility>

#include <boost/json/array.hpp>
#include <fmt/core.h>

#include "http/api/fields.hpp"
#include "http/api/routes.hpp"
#include "http/api/work.hpp"
#include "http/engine/item_json.hpp"

namespace headway::http {
namespace {

constexpr duration max_retry_in = std::chrono::days{365};

/// A long output is cut, so that the report is not refused.
progress progress_in(const call& asked, const fields& in) {
  constexpr std::int64_t max_offset = std::int64_t{1} << 53U;
  progress said{.text = in.text("output", std::numeric_limits<std::size_t>::max()).value_or(""),
                .offset = in.integer("output_offset", 0, max_offset),
                .url = in.text("url", max_url_size).value_or("")};
  if (asked.lane->keep_output > 0) said.size = std::ssize(said.text);
  said.text = said.text.substr(said.text.size() - std::min(said.text.size(), asked.lane->keep_output));
  return said;
}

boost::json::array ids_json(const std::vector<item_id>& ids) {
  boost::json::array out;
  for (const item_id id : ids) out.emplace_back(to_string(id));
  return out;
}

task<response> post_heartbeat(call& asked) {
  const fields in{asked.message.body, {"wait_ms", "output", "output_offset", "url", "id"}};
  const poll_wait wait{asked, in};
  const heartbeat_request beat{
      asked.lane->name, {asked.path.at("lease")}, wait.get(), progress_in(asked, in), in.id("id")};
  const heartbeat_reply heard = must(co_await ask<heartbeat_reply>(
      [&](auto answer) { asked.api.queue().heartbeat(beat, std::move(answer)); }));
  boost::json::object out{{"expires_in_ms", heard.expires_in.count()}};
  out["stale"] = ids_json(heard.stale);
  out["cancelled"] = ids_json(heard.cancelled);
  if (!heard.closed.empty()) out["closed"] = ids_json(heard.closed);
  co_return ok(out);
}

rules::reported_result result_in(const call& asked, const json_view& given) {
  const fields in{given, {"lane", "payload", "subject", "repository", "number"}};
  must(asked.caller.require(scope::enqueue));
  const lane_policy& lane = asked.lane_named({required("lane", in.text("lane"))});
  expect_configured(lane);
  if (lane.kind != lane_kind::publication)
    throw refused{refusal_code::wrong_lane_kind,
                  fmt::format("lane {} is no publication lane, so it takes no result", lane.name.value)};
  return {lane.name, std::string{required("payload", in.raw("payload")).text()}, in.text("subject"),
          in.text("repository", max_lineage_key_size), in.integer("number", 0)};
}

member_report report_in(const call& asked, const fields& in, std::optional<std::string> id) {
  member_report said{std::move(id), required("outcome", in.choice<outcome>("outcome")), in.error_text(),
                     in.span("retry_in_ms", {}, max_retry_in), in.choice<hold_scope>("hold")};
  if (said.hold && (!said.retry_in || (said.reported != outcome::retry && said.reported != outcome::release)))
    fields::reject("hold", "goes with the outcome release or retry, and retry_in_ms");
  if (const auto result = in.given("publish")) {
    if (said.reported != outcome::completed && said.reported != outcome::failed &&
        said.reported != outcome::skipped)
      fields::reject("publish", "goes with the outcome completed, failed or skipped");
    said.result = result_in(asked, *result);
  }
  if (const auto found = in.choice<verdict>("verdict")) {
    if (said.reported != outcome::completed) fields::reject("verdict", "goes with the outcome completed");
    said.found = *found;
  }
  said.skipped_for = in.choice<skip_reason>("reason");
  if (said.skipped_for && said.reported != outcome::skipped)
    fields::reject("reason", "goes with the outcome skipped");
  said.last_words = progress_in(asked, in);
  return said;
}

std::vector<member_report> reports_in(const call& asked) {
  const fields in{asked.message.body,
                  {"outcome", "verdict", "reason", "error", "retry_in_ms", "hold", "publish", "output",
                   "output_offset", "url", "results"}};
  const auto results = in.given("results");
  if (!results) return {report_in(asked, in, std::nullopt)};
  const auto is_given = [&in](const char* name) { return in.given(name).has_value(); };
  if (std::ranges::any_of(std::array{"outcome", "verdict", "reason", "error", "retry_in_ms", "hold",
                                     "publish", "output", "url"},
                          is_given))
    fields::reject("results", "cannot be combined with one report for all members");

  std::vector<member_report> reports;
  for (const json_view& each : results->elements(max_batch_items + 1)) {
    const fields one{each,
                     {"id", "outcome", "verdict", "reason", "error", "retry_in_ms", "hold", "publish",
                      "output", "output_offset", "url"}};
    reports.push_back(report_in(asked, one, required("id", one.text("id", max_lineage_key_size))));
    if (reports.back().id->contains("@publish:")) asked.expect_legacy_window();
  }
  if (reports.empty() || reports.size() > max_batch_items)
    fields::reject("results", fmt::format("must be an array of 1 to {} reports", max_batch_items));
  return reports;
}

task<response> post_finish(call& asked) {
  finish_request finish{asked.lane->name, {asked.path.at("lease")}, reports_in(asked)};
  const std::vector<member_result> results = must(co_await send_reports(asked.api, finish));
  if (std::ranges::none_of(results, [](const member_result& x) { return x.state.has_value(); }))
    throw refused{results.front().state.error()};

  boost::json::array shown;
  for (const auto& [id, state] : results)
    shown.push_back(state ? boost::json::object{{"id", id}, {"state", name_of(*state)}}
                          : boost::json::object{{"id", id},
                                                {"code", name_of(state.error().code)},
                                                {"detail", state.error().detail}});
  co_return ok({{"results", std::move(shown)}});
}

}  // namespace

task<result<std::vector<member_result>>> send_reports(const async_engine& api, finish_request& asked) {
  return ask<std::vector<member_result>>(
      [&](auto answer) { api.queue().finish(std::move(asked), std::move(answer)); });
}

void add_work_routes(std::vector<route>& routes) {
  add_claim_route(routes);
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/leases/{lease}/heartbeat",
                    .needs = scope::work,
                    .run = post_heartbeat,
                    .repeatable = true,
                    .long_poll = true});
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/leases/{lease}/finish",
                    .needs = scope::work,
                    .run = post_finish,
                    .repeatable = true});
}

}  // namespace headway::http
