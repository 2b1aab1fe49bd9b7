// A worker claims, and gets its items with their payloads.
#include <utility>

#include <boost/json/array.hpp>

#include "actors/rules/result_keys.hpp"
#include "actors/rules/strangers/admission.hpp"
#include "http/api/work.hpp"
#include "http/engine/item_json.hpp"
#include "http/json/payload.hpp"
#include "http/json/writer.hpp"
#include "http/wire/problem.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

struct loaded_batch {
  std::string reply;
  std::vector<member_report> unreadable;
};

void append_item(json_writer& out, const item& x, const lane_policy& lane, body stored) {
  boost::json::object shown = item_json(x);
  if (const std::string subject = x.issued ? rules::subject_of(x, lane) : ""; !subject.empty())
    shown["subject"] = subject;
  if (!lane.subject.empty()) shown["lane_subject"] = lane.subject;
  boost::json::object& headers = shown["headers"].emplace_object();
  for (const auto& [name, value] : stored.headers) headers[name] = valid_utf8(value);
  out.object(shown).name("payload").raw(payload_of(std::move(stored))).end();
}

std::size_t payload_bytes(const grant& granted) {
  std::size_t bytes = 0;
  for (const item_ptr& x : granted.items) bytes += x->payload.size;
  return bytes;
}

boost::json::object with_untrusted(boost::json::object reply, const grant& granted) {
  if (granted.untrusted.empty()) return reply;
  boost::json::array& shown = reply["untrusted"].emplace_array();
  for (const item_ptr& x : granted.untrusted)
    shown.push_back({{"id", to_string(x->id)}, {"key", x->key.value}, {"why", rules::why_untrusted(*x)}});
  return reply;
}

loaded_batch load_batch(store::view& stored, const lane_policy& lane, const grant& granted) {
  constexpr std::size_t usual_item_size = 2048;
  json_writer reply{payload_bytes(granted) + usual_item_size * granted.items.size()};
  reply.object(with_untrusted({{"lease", granted.token.value},
                               {"expires_in_ms", granted.expires_in.count()},
                               {"lease_ms", granted.period.count()},
                               {"keep_output", lane.keep_output}},
                              granted));
  reply.name("items").array();
  loaded_batch out;
  for (const item_ptr& x : granted.items) {
    try {
      std::optional<body> found = stored.find_body(*x->payload.body);
      if (!found) throw store::damaged{"the body is missing"};
      append_item(reply, *x, lane, std::move(*found));
    } catch (const store::damaged& cause) {
      spdlog::error("item {} fails: {}", to_string(x->id), cause.what());
      out.unreadable.push_back({to_string(x->id), outcome::failed, cause.what()});
    }
  }
  out.reply = reply.finish();
  return out;
}

task<response> post_claim(call& asked) {
  expect_configured(*asked.lane);
  const fields in{asked.message.body,
                  {"worker", "max_items", "lease_ms", "grace_ms", "wait_ms", "claim_id", "strangers"}};
  const poll_wait wait{asked, in};
  request_room* const room = asked.message.room;
  const claim_request claim{asked.lane->name,
                            in.text("worker").value_or(""),
                            in.text("claim_id").value_or(""),
                            static_cast<std::size_t>(in.integer("max_items", 1, max_batch_items).value_or(1)),
                            in.span("lease_ms", min_lease, max_lease),
                            wait.get(),
                            [room](std::size_t bytes) { return !room || room->promise_reply(bytes); },
                            in.span("grace_ms", {}, max_grace).value_or(duration{}),
                            in.choice<stranger_handling>("strangers").value_or(stranger_handling::run)};
  if (claim.wait.limit > duration::zero() && room && !room->begin_idling())
    throw refused{refusal_code::unavailable,
                  "too many claims are waiting; try again, or raise max_connections"};
  // An item whose body cannot be read is failed, and must not pass for an empty lane.
  for (;;) {
    const grant granted =
        must(co_await ask<grant>([&](auto answer) { asked.api.queue().claim(claim, std::move(answer)); }));
    if (granted.items.empty())
      co_return ok(with_untrusted(
          {{"lease", nullptr}, {"expires_in_ms", nullptr}, {"items", boost::json::array{}}}, granted));

    // A claim that is repeated gets its lease again, and has set nothing aside for that.
    if (!claim.make_room(payload_bytes(granted))) throw refused{no_room_for_reply().error()};
    loaded_batch batch = must(co_await asked.api.read(
        [&](store::view& stored) { return load_batch(stored, *asked.lane, granted); }));
    const bool any_readable = batch.unreadable.size() < granted.items.size();
    if (!batch.unreadable.empty()) {
      finish_request failures{claim.lane, granted.token, std::move(batch.unreadable)};
      must(co_await send_reports(asked.api, failures));
    }
    if (any_readable) co_return json_response(200, std::move(batch.reply));
  }
}

}  // namespace

void add_claim_route(std::vector<route>& routes) {
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/claim",
                    .needs = scope::work,
                    .run = post_claim,
                    .repeatable_with = "/claim_id",
                    .long_poll = true});
}

}  // namespace headway::http
