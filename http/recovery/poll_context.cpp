#include "http/recovery/poll_context.hpp"

#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

std::string note_name(const poll_context& at, const std::string& name) {
  return fmt::format("poll:{}:{}", at.from.name, lower_case(name));
}

}  // namespace

const forge_feed& poll_context::feed() const {
  return *provider_named(from.provider).api->feed;
}

std::vector<const job_shaping*> poll_context::jobs() const {
  std::vector<const job_shaping*> taking;
  for (const auto& [lane, how] : *from.shaping)
    if (how.job && how.job->takes(from.name, repository)) taking.push_back(&*how.job);
  return taking;
}

task<api_result<response>> poll_context::get(std::string path, page_query asked) {
  if (!is_plain_path(repository, repository.size())) co_return unusable("that is no name of a repository");
  asked.abandoned = stop;
  const api_caller calls = forge.calls();
  api_result<response> reply =
      co_await calls.page(repository, feed().repository_path(repository) + path, std::move(asked));
  if (reply) pace.note(repository, facts_of_reply(*reply), now);
  co_return reply;
}

std::vector<delivery> poll_context::for_jobs(webhook told) const {
  std::vector<delivery> made = deliveries_of(from, std::move(told), now, repository);
  std::erase_if(made, [this](const delivery& each) {
    const auto how = from.shaping->find(each.lane);
    return each.ignored || !each.key || how == from.shaping->end() || !how->second.job;
  });
  for (delivery& each : made) queue.follow_repository(each);
  return made;
}

task<api_result<void>> poll_context::enqueue(std::vector<delivery> made, std::string what) {
  const api_result<void> go_on;
  if (made.empty()) co_return go_on;
  if (from.head_reconciler->report_only) {
    spdlog::warn("source {}: found {}; report_only is set", from.name, what);
    co_return go_on;
  }
  if (const result<void> taken = co_await queue.enqueue(std::move(made)); !taken)
    co_return not_stored(taken.error());
  spdlog::info("source {}: found {}", from.name, what);
  ++enqueued;
  co_return go_on;
}

task<api_result<std::string>> poll_context::recall(std::string name) const {
  result<std::string> found = co_await queue.load_note(note_name(*this, name));
  if (!found) co_return not_stored(found.error());
  co_return std::move(*found);
}

task<api_result<void>> poll_context::remember(std::string name, std::string text) const {
  const result<void> saved = co_await queue.store_note(note_name(*this, name), std::move(text));
  if (!saved) co_return not_stored(saved.error());
  co_return api_result<void>{};
}

timestamp timestamp_of(time_point time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return {second.time_since_epoch().count(),
          static_cast<std::int32_t>(std::chrono::nanoseconds{time - second}.count())};
}

}  // namespace headway::http
