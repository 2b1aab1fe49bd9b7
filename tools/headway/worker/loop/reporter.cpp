#include "tools/headway/worker/loop/reporter.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "http/json/writer.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr duration report_again{250};

bool leaves_it_leased(const refusal& why) {
  return why.code != refusal_code::lease_lost && why.code != refusal_code::not_in_lease &&
         why.code != refusal_code::already_finished;
}

boost::json::object fields_of(const std::string& id, const report& said, boost::json::object fields,
                              bool may_quote) {
  fields["id"] = id;
  fields["outcome"] = name_of(said.result);
  if (said.found && said.result == outcome::completed) fields["verdict"] = name_of(*said.found);
  if (said.skipped_for && said.result == outcome::skipped) fields["reason"] = name_of(*said.skipped_for);
  if (!said.url.empty()) fields["url"] = said.url;
  std::string error = said.error;
  if (!said.quoted.empty() && may_quote) error += (error.empty() ? "" : "\n") + said.quoted;
  if (!error.empty()) fields["error"] = valid_utf8(error);
  if (said.retry_in) fields["retry_in_ms"] = said.retry_in->count();
  const bool comes_back = said.result == outcome::retry || said.result == outcome::release;
  if (said.hold && said.retry_in && comes_back) fields["hold"] = name_of(*said.hold);
  return fields;
}

}  // namespace

task<client::document> lease_routes::post(std::string_view action, std::string body,
                                          std::stop_token abandoned) const {
  return client::call(api, {.method = "POST",
                            .target = fmt::format("{}/{}", path, action),
                            .body = std::move(body),
                            .abandoned = std::move(abandoned)});
}

std::string name_of_item(const http::json_view& item) {
  return fmt::format("item {} ({})", item.text_at("/id"), item.text_at("/key"));
}

boost::json::object output_fields(const progress& piece) {
  if (piece.empty()) return {};
  return {{"output", piece.text}, {"output_offset", *piece.offset}};
}

task<std::vector<std::string>> reporter::send(std::vector<report> results) {
  std::vector<entry> together;
  for (std::size_t i = 0; i < results.size(); ++i) {
    entry own{work_.items[i].text_at("/id"), std::move(results[i])};
    if (own.said.publish.empty()) {
      together.push_back(std::move(own));
      continue;
    }
    // A result travels alone, so that one which is refused takes no other report with it.
    std::vector<entry> alone(1, own);
    const refusals refused = co_await finish(std::move(alone));
    if (refused.empty() || !leaves_it_leased(refused.front().why)) continue;
    // Another run would only be refused again.
    const std::string cause = "its result was refused: " + refused.front().why.detail;
    spdlog::warn("{}: item {} fails, since {}", work_.lane, own.id, cause);
    own.said.lose_result(outcome::failed, cause);
    together.push_back(std::move(own));
  }

  const refusals refused = co_await finish(std::move(together));
  std::vector<entry> instead;
  for (const auto& [id, why] : refused) {
    if (why.code != refusal_code::not_covered) continue;
    // If work that was not stopped reports this, it costs an attempt, or it could loop for ever.
    const bool cancelled = work_.cancelled.stop_requested();
    spdlog::info("{}: item {} is {}, since nothing covers it now", work_.lane, id,
                 cancelled ? "released" : "tried again");
    instead.push_back(
        {id, cancelled ? report{outcome::release}
                       : report{outcome::retry, "it was reported superseded, but nothing newer covers it"}});
  }
  co_await finish(std::move(instead));
  co_return std::move(failed_);
}

std::string reporter::body_for(const std::vector<entry>& entries) const {
  const boost::json::object printed = output_fields(with_output_ ? work_.printed->unsent(true) : progress{});
  http::json_writer out;
  out.object().name("results").array();
  for (const auto& [id, said] : entries) {
    out.object(fields_of(id, said, printed, work_.printed->keeps_any()));
    if (!said.publish.empty()) out.name("publish").raw(said.publish);
    out.end();
  }
  return out.finish();
}

reporter::refusals reporter::refused_in(const http::json_view& reply) {
  refusals refused;
  for (const http::json_view& result : reply.elements_at("/results")) {
    if (const auto code = result.string_at("/code").and_then(enum_named<refusal_code>))
      refused.push_back({result.text_at("/id"), {*code, result.text_at("/detail")}});
    if (result.string_at("/state") == name_of(item_state::failed)) failed_.push_back(result.text_at("/id"));
  }
  return refused;
}

task<reporter::refusals> reporter::finish(std::vector<entry> entries) {
  refusals refused;
  if (entries.empty()) co_return refused;
  refusal why;
  try {
    const client::document reply = co_await insist("finish", body_for(entries));
    co_return refused_in(*reply);
  } catch (const client::error& failed) {
    // A proxy's refusal has only its status.
    why = {
        failed.status == 413 ? refusal_code::too_large : failed.code.value_or(refusal_code::invalid_request),
        failed.what()};
    const bool expected = why.code == refusal_code::not_covered || why.code == refusal_code::too_large ||
                          (why.code == refusal_code::lease_lost && work_.cancelled.stop_requested());
    if (!expected)
      spdlog::warn("{}: cannot report on {}: {}", work_.lane, name_of_item(work_.items.front()), why.detail);
    if (failed.transient()) co_return refused;
  }
  if (why.code == refusal_code::too_large) co_return co_await finish_in_parts(std::move(entries), why);
  // When every entry is refused, the reply gives the one code instead of a list.
  for (const entry& each : entries) refused.push_back({each.id, why});
  co_return refused;
}

task<reporter::refusals> reporter::finish_in_parts(std::vector<entry> entries, refusal why) {
  refusals refused;
  if (std::exchange(with_output_, false) && work_.printed->has_news()) {
    co_await send_output_ahead();
  } else if (entries.size() > 1) {
    std::vector<entry> first(entries.begin(), entries.begin() + std::ssize(entries) / 2);
    entries.erase(entries.begin(), entries.begin() + std::ssize(first));
    refused = co_await finish(std::move(first));
  } else if (std::exchange(entries.front().said.quoted, {}).empty()) {
    refused.push_back({entries.front().id, std::move(why)});
    co_return refused;
  }
  const refusals rest = co_await finish(std::move(entries));
  refused.insert(refused.end(), rest.begin(), rest.end());
  co_return refused;
}

task<> reporter::send_output_ahead() {
  for (progress piece; !(piece = work_.printed->next_piece(true)).empty();) {
    try {
      std::string body = serialize(output_fields(piece));
      co_await insist("heartbeat", std::move(body));
      work_.printed->was_sent(piece);
    } catch (const client::error& failed) {
      if (failed.status != 413 || !work_.printed->was_too_large(piece)) co_return;
    }
  }
}

task<client::document> reporter::insist(std::string action, std::string body) {
  for (bool warned = false;; warned = true) {
    try {
      co_return co_await routes_.post(action, body, out_of_time_);
    } catch (const client::error& failed) {
      if (!failed.transient() || out_of_time_.stop_requested()) throw;
      if (!warned)
        spdlog::warn("{}: cannot report on {} yet: {}", work_.lane, name_of_item(work_.items.front()),
                     failed.what());
    }
    co_await pause_until(from_now(report_again), out_of_time_);
  }
}

}  // namespace headway::worker
