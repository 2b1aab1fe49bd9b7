#include "http/recovery/push_finder.hpp"

#include <algorithm>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>

#include "http/forges/payload_facts.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// How soon it is noticed that another branch has become the default.
constexpr std::chrono::minutes description_use{5};
constexpr int max_branch_pages = 200;

std::string branch_path(const forge_feed& feed, const std::string& branch) {
  const auto plain = boost::urls::unreserved_chars + (feed.escapes_slashes ? '-' : '/');
  return fmt::format("{}/{}", feed.branches_path, boost::urls::encode(branch, plain));
}

}  // namespace

task<api_result<void>> push_finder::look(poll_context& at) {
  api_result<void> outcome;
  if (repository_.empty() || described_at_ + description_use <= at.now) outcome = co_await describe(at);
  if (outcome && !stored_) outcome = co_await load(at);
  if (!outcome) co_return outcome;
  const std::set<std::string> wanted = wanted_by(at);
  api_result<heads> found = co_await list(at, wanted);
  if (!found) co_return std::unexpected{found.error()};

  const auto is_gone = [&](const auto& each) { return !found->contains(each.first); };
  // A branch also gets a 404 while its whole repository is hidden from the credentials.
  if (std::ranges::any_of(heads_, is_gone)) outcome = co_await describe(at);
  if (!outcome) co_return outcome;
  std::erase_if(heads_, is_gone);
  std::erase_if(awaited_, [&](const std::string& branch) { return !found->contains(branch); });
  if (std::exchange(wanted_, wanted) != wanted) heads_.insert(found->begin(), found->end());
  for (const auto& [branch, head] : *found) {
    if (heads_.contains(branch) && heads_.at(branch) == head) continue;
    const api_result<bool> dealt_with = co_await offer(at, branch, head);
    if (!dealt_with) outcome = std::unexpected{dealt_with.error()};
    if (!dealt_with.value_or(false)) continue;
    heads_[branch] = head;
    awaited_.erase(branch);
  }

  std::string note = serialize(boost::json::object{{"wanted", boost::json::value_from(wanted_)},
                                                   {"heads", boost::json::value_from(heads_)}});
  if (note == stored_) co_return outcome;
  if (const api_result<void> saved = co_await at.remember(note_name_, note); !saved) co_return saved;
  stored_ = std::move(note);
  co_return outcome;
}

task<api_result<void>> push_finder::load(poll_context& at) {
  const api_result<std::string> note = co_await at.recall(note_name_);
  if (!note) co_return std::unexpected{note.error()};
  stored_ = *note;
  const auto kept = json_view::parse(*note);
  if (const auto noted = kept ? kept->at("/heads") : std::nullopt) {
    for (const auto& [branch, head] : noted->members()) heads_[branch] = head.string().value_or("");
    for (std::string& pattern : strings_in(*kept, "/wanted", "")) wanted_.insert(std::move(pattern));
  }
  co_return api_result<void>{};
}

task<api_result<void>> push_finder::describe(poll_context& at) {
  const page_query asked{.etag = repository_etag_};
  api_result<response> reply = co_await at.get("", asked);
  if (!reply) co_return std::unexpected{reply.error()};
  if (reply->status != 304) {
    const auto described = json_view::parse(reply->body);
    if (!described || described->kind() != json_kind::object)
      co_return unusable("the reply is no repository");
    default_branch_ = string_or_empty(*described, "/default_branch");
    const std::string id = name_at(*described, "/id");
    note_name_ = (id.empty() ? at.repository : id) + ":branches";
    repository_ = described->text();
    repository_etag_ = optional_header(reply->headers, "ETag");
  }
  described_at_ = at.now;
  co_return api_result<void>{};
}

std::set<std::string> push_finder::wanted_by(const poll_context& at) const {
  std::set<std::string> wanted;
  for (const job_shaping* job : at.jobs()) {
    if (!job->on.contains(occasion::push)) continue;
    wanted.insert(job->written_branches.begin(), job->written_branches.end());
    if (job->written_branches.empty() && !default_branch_.empty()) wanted.insert(default_branch_);
  }
  return wanted;
}

/// Branches that are named are asked for one by one, since a repository may have thousands of others.
task<api_result<push_finder::heads>> push_finder::list(poll_context& at, std::set<std::string> wanted) {
  if (std::ranges::any_of(wanted, [](const std::string& each) { return each.contains('*'); })) wanted = {""};
  const auto jobs = at.jobs();
  const auto is_taken = [&](const listed_branch& branch) {
    return std::ranges::any_of(jobs, [&](const job_shaping* job) {
      return job->on.contains(occasion::push) && job->takes_branch(branch.name, default_branch_);
    });
  };
  heads found;
  std::map<std::string, known_page> used;
  for (const std::string& branch : wanted) {
    std::string query;
    for (int pages = 0; pages == 0 || (!query.empty() && pages < max_branch_pages); ++pages) {
      api_result<known_page> page = co_await read(at, branch, query);
      if (!page) co_return std::unexpected{page.error()};
      std::erase_if(page->rows, std::not_fn(is_taken));
      for (const listed_branch& each : page->rows) found[each.name] = each.head;
      used[branch + query] = *page;
      query = page->next;
    }
  }
  pages_ = std::move(used);
  co_return found;
}

/// One branch, or without one a page of all.
task<api_result<push_finder::known_page>> push_finder::read(poll_context& at, std::string branch,
                                                            std::string query) {
  const forge_feed& feed = at.feed();
  known_page known = pages_.contains(branch + query) ? pages_.at(branch + query) : known_page{};
  const std::string path = branch.empty() ? fmt::format("{}{}", feed.branches_path, feed.branches_query)
                                          : branch_path(feed, branch);
  const page_query asked{query, known.etag};
  const api_result<response> reply = co_await at.get(path, asked);
  if (!reply && reply.error().status == 404 && !branch.empty()) co_return known_page{};
  if (!reply) co_return std::unexpected{reply.error()};
  forge_time_ = facts_of_reply(*reply).sent_at;
  if (reply->status == 304) {
    // A last page that is full stays as it is when another comes after it.
    if (std::string next = next_page(*reply); !next.empty()) known.next = std::move(next);
    co_return known;
  }
  if (branch.empty()) {
    auto page = page_of<listed_branch>(reply, feed.read_branch);
    if (!page) co_return std::unexpected{page.error()};
    co_return known_page{page->etag, page->next, std::move(page->rows)};
  }
  const auto document = json_view::parse(reply->body);
  const auto one = document ? feed.read_branch(*document) : std::nullopt;
  if (!one) co_return unusable("the reply is no branch");
  co_return known_page{optional_header(reply->headers, "ETag"), "", std::vector{*one}};
}

task<api_result<bool>> push_finder::offer(poll_context& at, std::string branch, std::string head) {
  // The list may lack the commit's message, and may be out of date by now.
  const api_result<known_page> live = co_await read(at, branch, "");
  if (!live) co_return std::unexpected{live.error()};
  if (live->rows.empty() || live->rows.front().head != head) co_return false;

  const std::string before = heads_.contains(branch) ? heads_.at(branch) : fmt::format("{:040}", 0);
  webhook told = at.feed().push_event(json_view::parse(repository_).value(), live->rows.front(), before);
  told.delivery_id = fmt::format("{}{}", polled_push_prefix, random_hex(16));
  std::vector<delivery> made;
  for (delivery& each : at.for_jobs(std::move(told))) {
    const result<pull_standing> standing = co_await at.queue.standing_of(each.lane, *each.key, head);
    if (!standing) co_return not_stored(standing.error());
    if (standing->current) continue;
    // One push of ours for several of theirs could not be put in order with webhooks that are on their way.
    if (standing->has_webhooks && awaited_.insert(branch).second) co_return false;
    // GitHub's time for a push is the repository's, which was read a while ago.
    if (each.facts.version) each.facts.version = timestamp_of(forge_time_);
    made.push_back(std::move(each));
  }
  const api_result<void> taken =
      co_await at.enqueue(std::move(made), fmt::format("a push of {} to {}@{}", head, at.repository, branch));
  if (!taken) co_return std::unexpected{taken.error()};
  co_return true;
}

}  // namespace headway::http
