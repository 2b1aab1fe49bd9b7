// Producers other than a forge add items and publications.
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/publication/key.hpp"
#include "actors/rules/publication/legacy_key.hpp"
#include "http/api/fields.hpp"
#include "http/api/import_row.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/format/body.hpp"

namespace headway::http {
namespace {

constexpr duration max_enqueue_delay = std::chrono::days{365};

std::optional<item_version> version_in(const fields& in) {
  return in.given("version").transform([](const json_view& value) -> item_version {
    if (const auto number = value.integer()) return *number;
    if (const auto time = value.string().and_then(parse_time)) return *time;
    fields::reject("version", "must be a 64-bit whole number or an RFC 3339 time");
  });
}

void place_in_lane(const call& asked, const fields& in, const std::optional<lineage_key>& key,
                   item_facts& facts) {
  facts.priority = in.span("priority_ms", -max_priority, max_priority).value_or(duration{});
  facts.group = in.text("group").value_or("");
  if (facts.group.empty())
    facts.group = group_in(*asked.api.shaping(), asked.lane->name, key, facts,
                           required("payload", in.raw("payload")).text());
}

task<response> post_item(call& asked) {
  expect_open_to_items(*asked.lane);
  asked.expect_kind(lane_kind::coalescing);
  const fields in{asked.message.body,
                  {"key", "delivery_id", "version", "head", "before", "role", "delay_ms", "group",
                   "priority_ms", "lock", "once", "payload"}};
  std::optional<lineage_key> key;
  if (auto text = in.text("key", max_lineage_key_size)) key = {std::move(*text)};
  if (key && key->value.empty())
    fields::reject("key", "must not be empty; leave it out for an item that stands alone");

  rules::enqueue item{.facts = {.delivery_id = in.text("delivery_id").value_or(""),
                                .version = version_in(in),
                                .head = in.text("head").value_or(""),
                                .before = in.text("before").value_or("")},
                      .delay = in.span("delay_ms", {}, max_enqueue_delay).value_or(duration{})};
  item.facts.role =
      in.choice<item_role>("role").value_or(item.facts.version ? item_role::replaceable : item_role::plain);
  item.facts.lock = in.text("lock").value_or("");
  if (in.given("lock") && item.facts.lock.empty())
    fields::reject("lock", "must not be empty; leave it out for an item without one");
  item.facts.once = in.flag("once");
  place_in_lane(asked, in, key, item.facts);
  item.body = pack_body(required("payload", in.raw("payload")).text());
  co_return accepted(must(co_await asked.api.submit(asked.lane->name, std::move(key), std::move(item))));
}

/// A run id may be too long for any integer type, so even a number is read as its digits.
std::string run_id_in(const fields& in) {
  const auto value = in.given("run_id");
  if (!value) return producer{}.run_id;
  const auto digits = rules::parse_run_id(value->string().value_or(std::string{value->text()}));
  if (!digits) fields::reject("run_id", fmt::format("must be 1 to {} digits", rules::max_run_id_digits));
  return *digits;
}

rules::legacy_key origin_in(const fields& in) {
  rules::legacy_key origin{required("repository", in.text("repository", max_lineage_key_size)),
                           required("number", in.integer("number", 0)),
                           {run_id_in(in), in.integer("run_attempt", 0).value_or(1)}};
  if (!rules::is_repository(origin.repository))
    fields::reject("repository", "must have the form owner/name, in 512 bytes at most");
  return origin;
}

/// What is given beside a legacy key must agree with it.
rules::legacy_key legacy_origin_in(const fields& in) {
  rules::legacy_key origin = legacy_key_in(in);
  const rules::legacy_key beside{in.text("repository", max_lineage_key_size).value_or(origin.repository),
                                 in.integer("number", 0).value_or(origin.number),
                                 {in.given("run_id") ? run_id_in(in) : origin.made_by.run_id,
                                  in.integer("run_attempt", 0).value_or(origin.made_by.run_attempt)}};
  if (rules::spell(beside) != rules::spell(origin))
    fields::reject("legacy_key", "disagrees with the repository, number or run beside it");
  return origin;
}

/// The key that a report would have given the result, and the item that made it, if the store has that.
std::pair<lineage_key, item_ptr> provenance_of(store::view& stored, const lineage_key& spelled,
                                               std::optional<item_id> from_item) {
  const std::optional<store::result_row> owner = stored.result_owner(spelled);
  const std::vector<item_ptr> found = from_item ? stored.items({&*from_item, 1}) : std::vector<item_ptr>{};
  return {owner ? owner->leads_to.value_or(spelled) : spelled, found.empty() ? nullptr : found.front()};
}

task<response> post_publication(call& asked) {
  expect_configured(*asked.lane);
  asked.expect_kind(lane_kind::publication);
  const fields in{
      asked.message.body,
      {"repository", "number", "lease_revision", "claim_generation", "run_id", "run_attempt", "delivery_id",
       "legacy_key", "subject", "from_item", "head", "group", "priority_ms", "payload"}};
  const bool legacy = in.given("legacy_key").has_value();
  if (legacy) asked.expect_legacy_window();
  const rules::legacy_key origin = legacy ? legacy_origin_in(in) : origin_in(in);

  rules::publish result{.facts = {.delivery_id = in.text("delivery_id").value_or(""),
                                  .repository = origin.repository,
                                  .number = origin.number,
                                  .head = in.text("head").value_or(""),
                                  .subject = in.text("subject").value_or(""),
                                  .from_item = in.id("from_item")},
                        .tuple = required("lease_revision", in.tuple()),
                        .made_by = origin.made_by,
                        .legacy_key = legacy ? rules::spell(origin) : ""};
  result.body = pack_body(required("payload", in.raw("payload")).text());
  const lineage_key spelled = rules::publication_key(origin.repository, origin.number, result.facts.subject);
  auto [key, made_by] = must(co_await asked.api.read(
      [&](store::view& stored) { return provenance_of(stored, spelled, result.facts.from_item); }));
  place_in_lane(asked, in, key, result.facts);
  if (made_by && asked.caller.reaches(made_by->lane)) {
    if (result.facts.group.empty()) result.facts.group = made_by->claimed_in;
    if (!in.given("priority_ms")) result.facts.priority = made_by->facts.priority;
  }
  co_return accepted(must(co_await asked.api.submit(asked.lane->name, std::move(key), std::move(result))));
}

}  // namespace

void add_enqueue_routes(std::vector<route>& routes) {
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/items",
                    .needs = scope::enqueue,
                    .run = post_item,
                    .repeatable_with = "/delivery_id"});
  routes.push_back({.method = "POST",
                    .pattern = "/v1/lanes/{lane}/publications",
                    .needs = scope::enqueue,
                    .run = post_publication,
                    .repeatable_with = "/delivery_id"});
}

}  // namespace headway::http
