#include "http/recovery/command_finder.hpp"

#include <algorithm>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "http/forges/payload_facts.hpp"
#include "store/backup/restore.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::chrono::hours oldest_command{1};
/// After a stop or an outage, the log names the commands that were missed this far back.
constexpr std::chrono::hours oldest_listed{24};
/// A comment may enter the forge's list this long after a later one, and update its pull request this late.
constexpr std::chrono::minutes listing_delay{2};
constexpr int max_listing_pages = 100;

time_point from_seconds(std::optional<std::int64_t> seconds) {
  return to_time_point({seconds.value_or(0)});
}

std::string comments_note(const poll_context& at) {
  return at.repository + ":comments";
}

/// Saves a request for each comment that can be no command.
bool may_be_command(const poll_context& at, const json_view& comment) {
  const std::string word = call_in(string_or_empty(comment, "/body")).word;
  return !word.empty() &&
         (word == allowing_word || std::ranges::any_of(at.jobs(), [&](const job_shaping* job) {
            return lower_case(job->trigger) == word;
          }));
}

}  // namespace

task<api_result<void>> command_finder::look(poll_context& at, time_point forge_time,
                                            std::optional<time_point> last_update) {
  if (read_at_ && last_update && *last_update + listing_delay < *read_at_) co_return api_result<void>{};
  if (!stored_)
    if (const api_result<void> loaded = co_await load(at); !loaded) co_return loaded;
  if (!begun_) floor_ = forge_time;
  // While all goes well the floor stays, and so does the address that the forge answers with a 304.
  if (!std::exchange(read_at_, std::nullopt)) forget_before(forge_time - oldest_listed);

  api_result<listing> listed = co_await list(at);
  if (!listed) co_return std::unexpected{listed.error()};
  std::ranges::sort(listed->comments, {}, &listed_comment::id);
  time_point latest = floor_;
  for (const listed_comment& each : listed->comments) {
    latest = std::max(latest, each.written);
    if (each.written < floor_ || seen_.contains(each.id)) continue;
    if (begun_ && each.number)
      if (const api_result<void> offered = co_await offer(at, each, forge_time); !offered) co_return offered;
    seen_[each.id] = each.written;
  }
  begun_ = true;
  etag_ = listed->etag;
  forget_before(std::min(latest, forge_time) - listing_delay);

  if (std::string note = as_note(); note != stored_) {
    if (const api_result<void> saved = co_await at.remember(comments_note(at), note); !saved) co_return saved;
    stored_ = std::move(note);
  }
  read_at_ = forge_time;
  co_return api_result<void>{};
}

task<api_result<void>> command_finder::load(poll_context& at) {
  const result<std::string> restore = co_await at.queue.load_note(std::string{store::restore_note});
  if (!restore) co_return not_stored(restore.error());
  const api_result<std::string> note = co_await at.recall(comments_note(at));
  if (!note) co_return std::unexpected{note.error()};
  stored_ = *note;
  restore_ = *restore;
  // A restored store does not know what has run since its backup.
  if (const auto kept = json_view::parse(*note); kept && kept->string_at("/restore") == restore_) {
    begun_ = true;
    floor_ = from_seconds(kept->integer_at("/floor"));
    for (const json_view& each : kept->elements_at("/seen"))
      seen_[each.integer_at("/0").value_or(0)] = from_seconds(each.integer_at("/1"));
  }
  co_return api_result<void>{};
}

task<api_result<command_finder::listing>> command_finder::list(poll_context& at) const {
  const forge_feed& feed = at.feed();
  const std::string path = feed.comments_path(floor_);
  listing all{.etag = etag_};
  page_query asked{.etag = etag_};
  for (int number = 1; number <= max_listing_pages; ++number) {
    const api_result<response> reply = co_await at.get(path, asked);
    auto page = page_of<listed_comment>(reply, feed.read_comment);
    if (!page) co_return std::unexpected{page.error()};
    if (page->unchanged) break;
    if (number == 1) all.etag = page->etag;
    const bool reached = page->rows.empty() || (feed.newest_first && page->rows.back().written < floor_);
    std::ranges::move(page->rows, std::back_inserter(all.comments));
    // Gitea names no next page here.
    if (page->next.empty() &&
        whole_number(optional_header(reply->headers, "X-Total-Count")) > std::ssize(all.comments))
      page->next = fmt::format("{}&page={}", path.substr(path.find('?')), number + 1);
    if (reached || page->next.empty()) break;
    asked = {.query = page->next};
  }
  co_return all;
}

task<api_result<void>> command_finder::offer(poll_context& at, listed_comment comment,
                                             time_point forge_time) {
  const json_view text = json_view::parse(comment.json).value();
  if (!may_be_command(at, text)) co_return api_result<void>{};
  if (comment.edited || comment.written + oldest_command < forge_time) {
    spdlog::warn("source {}: polling passes over the command in comment {} on {}#{}, since it {}",
                 at.from.name, comment.id, at.repository, *comment.number,
                 comment.edited ? "was edited" : "is over an hour old");
    co_return api_result<void>{};
  }
  const api_result<pull_state> pull = co_await at.forge.pull(at.repository, *comment.number, at.stop);
  if (!pull && pull.error().status != 404) co_return std::unexpected{pull.error()};
  if (!pull || !pull->event) co_return api_result<void>{};

  webhook told = at.feed().comment_event(text, json_view::parse(pull->event->payload).value());
  told.delivery_id = fmt::format("comment-{}", comment.id);
  std::vector<delivery> made = at.for_jobs(std::move(told));
  for (delivery& each : std::exchange(made, {})) {
    const result<std::set<lane_name>> known = co_await at.queue.lanes_with(each.facts.delivery_id);
    if (!known) co_return not_stored(known.error());
    if (known->contains(each.lane)) continue;
    const result<pull_standing> standing = co_await at.queue.standing_of(each.lane, *each.key, pull->head);
    if (!standing) co_return not_stored(standing.error());
    // A head that polling finds has the time of its pull request's last update, and would cover a command
    // from before that. One that cannot be undone keeps its time, since its author may not have seen the
    // head.
    if (!each.facts.once && standing->told_at > comment.written)
      each.facts.version = timestamp_of(*standing->told_at);
    made.push_back(std::move(each));
  }
  co_return co_await at.enqueue(std::move(made),
                                fmt::format("a command on {}#{}", at.repository, *comment.number));
}

void command_finder::forget_before(time_point time) {
  const time_point whole = std::chrono::floor<std::chrono::seconds>(time);
  if (whole <= floor_) return;
  floor_ = whole;
  std::erase_if(seen_, [this](const auto& each) { return each.second < floor_; });
}

std::string command_finder::as_note() const {
  boost::json::array seen;
  for (const auto& [id, written] : seen_)
    seen.emplace_back(boost::json::array{id, timestamp_of(written).seconds});
  return serialize(boost::json::object{
      {"restore", restore_}, {"floor", timestamp_of(floor_).seconds}, {"seen", std::move(seen)}});
}

}  // namespace headway::http
