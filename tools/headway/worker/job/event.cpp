#include "tools/headway/worker/job/event.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "http/webhooks/receive.hpp"

namespace headway::worker {
namespace {

item_facts facts_in(const http::source& from, const std::string& event, const http::json_view& payload) {
  auto read = http::read_facts(from, http::provider_named(from.provider).label(event, "again"), payload);
  if (!read) throw std::runtime_error{read.error().detail};
  return std::move(read->facts);
}

std::optional<http::occasion> occasion_for(const item_facts& facts) {
  using enum http::occasion;
  if (facts.commenter) return comment;
  if (facts.on_branch) return facts.push ? std::optional{push} : std::nullopt;
  if (facts.stage == run_stage::ended) return std::nullopt;
  return facts.role == item_role::closing ? close : pull_request;
}

}  // namespace

job_event read_job_event(const http::source& from, const http::json_view& item) {
  const std::optional<http::json_view> payload = item.at("/payload");
  if (!payload) throw std::runtime_error{"it has no payload"};
  const item_facts facts = facts_in(from, item.text_at("/event"), *payload);
  const auto text =
      facts.commenter ? http::provider_named(from.provider).read_details(facts, *payload).text : std::nullopt;
  const http::comment_call call = http::call_in(text.value_or(""));
  return {.on = occasion_for(facts),
          .arguments = call.word == http::allowing_word
                           ? ""
                           : boost::replace_all_copy(call.arguments, std::string(1, '\0'), "\uFFFD"),
          .repository = facts.repository,
          .repository_id = facts.repository_id,
          .number = facts.number,
          .head = item.text_at("/head"),
          .base = facts.base,
          .last_completed_head = item.text_at("/last_completed_head"),
          .once = item.boolean_at("/once") == true};
}

std::string base_in(const http::source& from, const std::string& event, std::string_view payload) {
  return facts_in(from, event, http::json_view::parse(payload).value()).base;
}

}  // namespace headway::worker
