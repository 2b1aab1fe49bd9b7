#include "http/forges/github/credentials.hpp"

#include <fmt/format.h>

#include "http/base/pause.hpp"
#include "http/forges/github/app_key.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// An installation's token lasts an hour.
constexpr std::chrono::minutes token_use{50};
/// Those who waited for a token share the failure to get it.
constexpr std::chrono::seconds failure_use{2};

std::string owner_in(const std::string& subject) {
  const std::size_t start = subject.find('/', 1) + 1;
  return lower_case(subject.substr(start, subject.find('/', start) - start));
}

}  // namespace

task<api_result<api_token>> github_credentials::token_for(std::string subject, std::stop_token abandoned,
                                                          bool moved) {
  if (!is_app()) co_return api_token{settings_.token};
  if (subject == "/app")
    co_return api_token{app_jwt(settings_.app_id, settings_.private_key, wall_time()).value_or("")};

  const std::string owner = owner_in(subject);
  std::unique_lock lock{mutex_};
  for (;; lock.lock()) {
    std::erase_if(known_, [](const auto& each) { return each.second.good_until <= wall_time(); });
    const auto known = known_.find(moved || known_.contains(subject) ? subject : owner);
    if (known != known_.end()) co_return known->second.outcome;
    if (!minting_) break;
    const std::stop_token over = minting_->get_token();
    lock.unlock();
    co_await pause_until(never, over);
  }
  const std::stop_source mine = minting_.emplace();
  lock.unlock();

  minted made = co_await mint(subject, abandoned);
  if (made.owner.empty()) made.owner = owner;
  made.good_until = wall_time() + (made.outcome ? duration{token_use} : failure_use);
  lock.lock();
  // A 404 is about this repository, and the owner's others may well have the App.
  if (made.outcome || (made.outcome.error().status != 404 && !abandoned.stop_requested()))
    known_[moved || made.owner != owner ? subject : owner] = made;
  minting_.reset();
  lock.unlock();
  mine.request_stop();
  co_return made.outcome;
}

task<github_credentials::minted> github_credentials::mint(std::string subject, std::stop_token abandoned) {
  const api_token proof{app_jwt(settings_.app_id, settings_.private_key, wall_time()).value_or("")};
  const page_query asked{.abandoned = std::move(abandoned)};
  const auto field = [](const response& reply, std::string_view pointer) {
    const auto document = json_view::parse(reply.body);
    return document ? document->text_at(pointer) : "";
  };

  std::string path = subject + "/installation";
  const auto found = co_await calls_.call("GET", path, proof, asked);
  if (!found) co_return minted{std::unexpected{found.error()}};
  const auto installation = whole_number(field(*found, "/id"));
  if (!installation) co_return minted{unusable(path + " named no installation")};

  path = fmt::format("/app/installations/{}/access_tokens", *installation);
  const auto granted = co_await calls_.call("POST", path, proof, asked);
  minted made{api_token{granted ? field(*granted, "/token") : "", installation}};
  made.owner = lower_case(field(*found, "/account/login"));
  if (made.outcome->secret.empty())
    made.outcome = granted ? unusable(path + " gave no token") : std::unexpected{granted.error()};
  co_return made;
}

void github_credentials::forget(const std::string& secret) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(
      known_, [&](const auto& each) { return each.second.outcome && each.second.outcome->secret == secret; });
}

}  // namespace headway::http
