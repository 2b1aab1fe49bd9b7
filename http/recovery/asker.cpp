#include "http/recovery/asker.hpp"

#include <atomic>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/strand.hpp>

#include "actors/rules/strangers/pull_code.hpp"
#include "http/webhooks/receive.hpp"
#include "store/base/log.hpp"

namespace headway::http {
namespace {

/// While the forge is away, each claim would otherwise wait out the timeout.
constexpr std::chrono::seconds rest_after_fault{10};
/// With the time that a claim takes, an answer is used for less than a minute.
constexpr std::chrono::seconds writer_known_for{45};
constexpr std::size_t max_refusals = 100;

/// Is answered by the forge or by a stop, whichever is first.
template <class T>
class open_question {
public:
  open_question(reply<T> answer, const std::stop_token& stop)
      : answer_{std::move(answer)},
        on_stop_{stop, [this] { settle(refuse(refusal_code::unavailable, "the server is stopping")); }} {}

  void settle(result<T> said) {
    if (!settled_.test_and_set()) answer_(std::move(said));
  }

private:
  std::atomic_flag settled_;
  reply<T> answer_;
  std::stop_callback<std::function<void()>> on_stop_;
};

/// The forge has answered, and its answer is that it will not say, or knows no such thing.
bool declines(const api_error& why) {
  return why.status == 403 || why.status == 404;
}

}  // namespace

forge_lookup forge_asker::lookup_for(const source& from) {
  const auto self = shared_from_this();
  const auto settings = std::make_shared<const source>(from);
  forge_lookup lookup{
      .code = [self, settings](
                  const item& about,
                  auto answer) { self->ask(self->live_code(settings, about.facts), std::move(answer)); },
      .is_writer = [self](const item& about, const account& who,
                          reply<bool> answer) { self->ask_if_writer(about.facts, who, std::move(answer)); }};
  if (from.verify_head)
    lookup.head = [self, event = provider_named(from.provider).api->pull_event](const item& about,
                                                                                reply<live_pull> answer) {
      if (about.facts.number && about.facts.event.starts_with(event))
        self->ask(self->live_head(about.facts), std::move(answer));
      else
        answer(live_pull{});
    };
  return lookup;
}

template <class T>
void forge_asker::ask(task<api_result<T>> question, reply<T> answer) {
  if (const std::scoped_lock lock{mutex_}; wall_time() < resting_until_) {
    answer(refuse(refusal_code::unavailable, why_resting_));
    return;
  }
  boost::asio::co_spawn(
      boost::asio::make_strand(executor_), std::move(question),
      [self = shared_from_this(), open = std::make_shared<open_question<T>>(std::move(answer), stop_)](
          const std::exception_ptr& thrown, api_result<T> said) {
        if (thrown) return;  // A reply that is dropped refuses.
        if (!said && said.error().cause == api_error::away) {
          const std::scoped_lock lock{self->mutex_};
          self->resting_until_ = wall_time() + rest_after_fault;
          self->why_resting_ = said.error().detail;
        }
        open->settle(said ? result<T>{std::move(*said)}
                          : refuse(refusal_code::unavailable, said.error().detail));
      });
}

task<api_result<live_pull>> forge_asker::live_head(item_facts about) {
  const auto live = co_await forge_->pull(about.repository, *about.number, stop_);
  if (live) co_return live_pull{live->open ? live->head : "", live->updated};
  if (!stop_.stop_requested())
    spdlog::warn("source {}: cannot verify the head of {}#{}, so nothing is superseded: {}", about.source,
                 about.repository, *about.number, live.error().detail);
  co_return std::unexpected{live.error()};
}

task<api_result<std::optional<pull_code>>> forge_asker::live_code(std::shared_ptr<const source> from,
                                                                  item_facts about) {
  const std::optional<pull_code> unknown;
  if (!about.number || !is_plain_path(about.repository, about.repository.size())) co_return unknown;
  const auto live = co_await forge_->pull(about.repository, *about.number, stop_);
  if (!live && !declines(live.error())) co_return std::unexpected{live.error()};
  if (!live || !live->event) co_return unknown;
  // It is read as the webhook that would have told of it, so that there is one way to see a fork.
  const webhook& told = *live->event;
  const auto read = read_facts(*from, provider_named(from->provider).label(told.event, told.delivery_id),
                               json_view::parse(told.payload).value());
  co_return read ? rules::code_told_by(read->facts) : unknown;
}

void forge_asker::ask_if_writer(const item_facts& about, const account& who, reply<bool> answer) {
  std::unique_lock lock{mutex_};
  std::erase_if(writers_, [now = wall_time()](const auto& each) {
    return std::chrono::abs(now - each.second.asked_at) >= writer_known_for;
  });
  if (const auto known = writers_.find({about.repository, who.name}); known != writers_.end()) {
    answer(known->second.may_push);
    return;
  }
  lock.unlock();
  ask(may_push(about, who), std::move(answer));
}

task<api_result<bool>> forge_asker::may_push(item_facts about, account who) {
  const time_point asked_at = wall_time();
  const api_result<bool> said = co_await forge_->may_push(about.repository, who, stop_);
  const std::scoped_lock lock{mutex_};
  note_refusal(about, said);
  if (!said && !declines(said.error())) co_return said;
  writers_[{about.repository, who.name}] = {said.value_or(false), asked_at};
  co_return said.value_or(false);
}

void forge_asker::note_refusal(const item_facts& about, const api_result<bool>& said) {
  if (said) refusals_.erase(about.repository);
  if (said || (said.error().status != 401 && said.error().status != 403) || refusals_.size() == max_refusals)
    return;
  if (refusals_.insert_or_assign(about.repository, said.error().detail).second)
    spdlog::warn("source {}: the forge refuses to say who may push to {}: {}", about.source, about.repository,
                 said.error().detail);
}

std::string forge_asker::refusal_about_writers() const {
  const std::scoped_lock lock{mutex_};
  return refusals_.empty() ? "" : refusals_.begin()->second;
}

}  // namespace headway::http
