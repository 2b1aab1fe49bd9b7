#include "tools/headway/worker/job/fetcher.hpp"

#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/forges/provider.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/job/on_thread.hpp"

namespace headway::worker {
namespace {

template <class T>
T answer_of_forge(http::api_result<T> said, std::string_view what) {
  if (!said) throw git_failure{git_failure::remote, fmt::format("cannot {}: {}", what, said.error().detail)};
  return *std::move(said);
}

/// By its id, so that it outlasts a rename, and another repository of that name gets nothing of it.
std::string mirror_name(const http::source& from, const job_event& event) {
  constexpr std::size_t digits = 16;
  const std::string which = event.repository_id.empty() ? lower_case(event.repository) : event.repository_id;
  return from.name + '-' + to_hex(http::sha256(from.api->url + ' ' + which)).substr(0, digits);
}

}  // namespace

fetcher::fetcher(const boost::asio::any_io_executor& executor, http::source from)
    : from_{std::move(from)},
      forge_{http::provider_named(from_.provider).api->connect(executor, *from_.api)} {}

http::task<bool> fetcher::fill(run_folder& folder, const git& tool, const job_settings& settings,
                               job_event& event, secret_mask& mask) const {
  if (!is_whole_commit(event.head))
    throw git_failure{git_failure::unfit, "its head is not a commit's whole hash"};
  if (!http::is_plain_path(event.repository, event.repository.size()))
    throw git_failure{git_failure::unfit, "its repository has no name that could be fetched"};
  wanted_commit wanted{
      .mirror = mirror_name(from_, event), .commit = event.head, .checkout = settings.checkout};
  if (event.on != http::occasion::close) wanted.paths = settings.paths;
  wanted.base = co_await base_of(event, tool.stop());

  bool touched = false;
  const std::function<void()> fill_it = [&] { touched = folder.fill(tool, wanted); };
  std::exception_ptr refused;
  try {
    wanted.from = co_await remote_of(event.repository, tool.stop(), mask);
    co_await on_own_thread(fill_it);
    co_return touched;
  } catch (const git_failure& failure) {
    if (failure.cause != git_failure::remote && failure.cause != git_failure::missing) throw;
    refused = std::current_exception();
  }

  // Git follows no redirect here, so the API has to tell of a rename.
  const http::repository_ref known{event.repository, event.repository_id};
  const auto now = co_await forge_->writer().locate(known, tool.stop());
  if (!now || now->name == known.name || !http::is_plain_path(now->name, now->name.size()))
    std::rethrow_exception(refused);
  wanted.from = co_await remote_of(now->name, tool.stop(), mask);
  co_await on_own_thread(fill_it);
  co_return touched;
}

http::task<git_remote> fetcher::remote_of(std::string repository, std::stop_token stop,
                                          secret_mask& mask) const {
  const http::git_login login =
      answer_of_forge(co_await forge_->git_access(repository, stop), "get a token to fetch with");
  const std::string encoded = http::to_base64(login.user + ':' + login.token);
  mask.add(login.token);
  mask.add(encoded);
  git_remote remote{fmt::format("{}/{}.git", login.site, repository), "Basic " + encoded, from_.api->ca_file};
  if (!remote.ca_file.empty()) remote.ca_file = absolute(remote.ca_file);
  co_return remote;
}

http::task<std::string> fetcher::base_of(job_event& event, std::stop_token stop) const {
  if (event.on == http::occasion::push)
    co_return is_whole_commit(event.last_completed_head) ? event.last_completed_head : "";
  if (event.base.empty() && event.number) {
    const http::pull_state pull = answer_of_forge(
        co_await forge_->pull(event.repository, *event.number, stop), "find the pull request's base");
    if (pull.event) event.base = base_in(from_, pull.event->event, pull.event->payload);
  }
  co_return event.base.empty() ? "" : "refs/heads/" + event.base;
}

}  // namespace headway::worker
