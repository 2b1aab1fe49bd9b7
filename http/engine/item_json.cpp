#include "http/engine/item_json.hpp"

#include <algorithm>

#include <boost/json/array.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>

#include "http/wire/problem.hpp"
#include "store/base/overloaded.hpp"

namespace headway::http {
namespace {

namespace json = boost::json;

void add_text(json::object& to, std::string_view name, std::string_view text) {
  if (!text.empty()) to[name] = text;
}

json::object transition_json(const transition& x) {
  json::object out{{"at", format_time(x.at)}, {"state", name_of(x.state)}, {"cause", name_of(x.why)}};
  add_text(out, "worker", x.worker);
  add_text(out, "note", x.note);
  if (x.by) out["by"] = to_string(*x.by);
  return out;
}

void add_facts(json::object& to, const item_facts& facts) {
  add_text(to, "source", facts.source);
  add_text(to, "delivery_id", facts.delivery_id);
  add_text(to, "event", facts.event);
  add_text(to, "action", facts.action);
  add_text(to, "repository", facts.repository);
  if (facts.number) to["number"] = *facts.number;
  add_text(to, "before", facts.before);
  add_text(to, "base", facts.base);
  add_text(to, "sender", facts.sender);
  if (facts.ordered()) add_text(to, "work", facts.work_name());
  if (!facts.shaped_by.empty()) to["rules"] = json::value_from(facts.shaped_by);
  add_text(to, "group", facts.group);
  add_text(to, "lock", facts.lock);
  if (facts.once) to["once"] = true;
  if (facts.priority != duration::zero()) to["priority_ms"] = facts.priority.count();
  if (facts.version)
    std::visit(overloaded{[&](timestamp time) { to["version"] = format_time(time); },
                          [&](std::int64_t number) { to["version"] = number; }},
               *facts.version);
}

void add_code(json::object& to, const item& x) {
  add_text(to, "head", x.head());
  if (const auto in_fork = x.in_fork(); in_fork && !x.payload.made_by) to["fork"] = *in_fork;
  // A close that runs on the last allowed head must not lead to a later one.
  if (x.facts.closes_a_fork() && x.learnt) return;
  add_text(to, "ref", x.facts.ref);
  add_text(to, "clone_url", x.facts.clone_url);
}

void add_provenance(json::object& to, const item& x) {
  if (const auto tuple = x.publishes ? x.publishes : x.issued) {
    to["lease_revision"] = tuple->lease_revision;
    to["claim_generation"] = tuple->claim_generation;
  }
  if (const auto& run = x.payload.made_by) {
    to["run_id"] = run->run_id;
    to["run_attempt"] = run->run_attempt;
  } else {
    to["role"] = name_of(x.facts.role);
  }
  if (x.issued) to["overtaken"] = x.overtaken;
  if (x.issued && x.facts.role == item_role::barrier) to["unseen"] = x.unseen;
  if (x.after_close) to["after_close"] = true;
  add_text(to, "last_completed_head", x.last_completed_head);
  if (x.standby)
    to["standby"] = {{"run_id", x.standby->made_by->run_id},
                     {"run_attempt", x.standby->made_by->run_attempt}};
  if (x.absorbed > 0) to["absorbed"] = x.absorbed;
  add_text(to, "legacy_key", x.legacy_key);
  add_text(to, "subject", x.facts.subject);
  if (x.facts.from_item) to["from_item"] = to_string(*x.facts.from_item);
  if (x.result_in) to["result_in"] = {{"lane", x.result_in->lane.value}, {"key", x.result_in->key.value}};
}

}  // namespace

json::object item_json(const item& x) {
  json::object out{{"id", to_string(x.id)},
                   {"lane", x.lane.value},
                   {"key", x.key.value},
                   {"state", name_of(x.state)},
                   {"attempts", x.attempts},
                   {"received_at", format_time(x.received_at)},
                   {"changed_at", format_time(x.changed_at)},
                   {"size", x.payload.size}};
  add_facts(out, x.facts);
  add_code(out, x);
  add_provenance(out, x);
  add_text(out, "error", x.error);
  if (x.not_before) out["not_before"] = format_time(*x.not_before);
  if (x.done() && !x.publishes) out["verdict"] = name_of(x.found);
  if (x.forced) out["forced"] = true;
  if (x.cancelled()) out["cancelled"] = true;
  add_text(out, "url", x.url);
  if (!x.outputs.empty()) {
    json::array& attempts = out["output_attempts"].emplace_array();
    for (const output_ref& each : x.outputs)
      if (std::ranges::count(attempts, json::value(each.attempt)) == 0) attempts.emplace_back(each.attempt);
  }
  if (x.lease) add_text(out, "worker", x.lease->worker);
  if (x.superseded_by) out["superseded_by"] = to_string(*x.superseded_by);
  if (x.skipped_for) out["reason"] = name_of(*x.skipped_for);
  if (x.reason) out["reason"] = name_of(*x.reason);
  if (x.untrusted) out["reason"] = "untrusted";
  json::array& history = out["history"].emplace_array();
  for (const transition& each : x.history) history.push_back(transition_json(each));
  return out;
}

json::object tuple_json(const review_tuple& tuple) {
  return {{"lease_revision", tuple.lease_revision}, {"claim_generation", tuple.claim_generation}};
}

json::object answer_json(const rules::answer& decided) {
  json::object out{{"status", name_of(decided.status)},
                   {"id", to_string(*decided.id)},
                   {"lane", decided.lane.value},
                   {"key", decided.key.value}};
  if (decided.fence) {
    out["fence"] = tuple_json(*decided.fence);
    out["artifact"] = name_of(decided.artifact);
  }
  return out;
}

response accepted(const rules::answer& decided) {
  return json_response(202, json::serialize(answer_json(decided)));
}

response ok(const json::object& body) {
  return json_response(200, json::serialize(body));
}

}  // namespace headway::http
