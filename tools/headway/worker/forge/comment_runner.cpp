#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/page/comment.hpp"
#include "store/base/text.hpp"
#include "tools/headway/worker/forge/write_runner.hpp"

namespace headway::worker {
namespace {

bool are_different_forges(const http::source& one, const http::source& other) {
  return one.provider != other.provider || (one.api && other.api && one.api->url != other.api->url);
}

/// The note that says whose the credentials are, since some find that out only by posting.
std::string author_note(const http::api_settings& api) {
  return "author:" + http::uuid_of(fmt::format("{} {} {}", api.url, api.app_id, api.token));
}

std::string_view what_was_done(http::comment_change change) {
  if (change == http::comment_change::made) return "The comment is made.\n";
  if (change == http::comment_change::edited) return "The comment is edited.\n";
  return change == http::comment_change::as_it_was ? "The comment says so already.\n"
                                                   : "There is no comment to edit.\n";
}

class comment_runner final : public write_runner {
public:
  comment_runner(std::shared_ptr<const page_access> access, lane_name lane, std::vector<std::string> post_to)
      : write_runner{std::move(access), std::move(lane)}, post_to_{std::move(post_to)} {}

private:
  task<report> write(queued_write& asked) override {
    report said{outcome::failed};
    const auto look = [&](store::view& stored) { return facts_of_result(stored, *asked.leased); };
    const item_facts facts = from_store(co_await access().queue.read(look));
    const page_source* const to = source_for(facts.source);
    const auto markdown = asked.payload.string().or_else([&] { return asked.payload.string_at("/body"); });
    if (!markdown)
      said.error = R"(a comment's payload must be Markdown, as a JSON string or as in {"body": "..."})";
    else if (!facts.number)
      said.error = "it is about no pull request";
    else if (!to)
      said.error = facts.source.empty()
                       ? "post_to names several sources, and it has no from_item to choose by"
                       : fmt::format("it is about a pull request of source {}, which post_to does not name",
                                     facts.source);
    if (!said.error.empty()) co_return said;

    const write_place at{to->settings.name, facts.repository, to->forge->rules().for_comments};
    if (auto wait = troubles().reason_to_wait(at)) co_return *wait;
    const std::string note = author_note(*to->settings.api);
    const auto recall = [&](store::view& stored) { return stored.find_note(note).value_or(""); };
    const std::string last_author = from_store(co_await access().queue.read(recall));
    const http::wanted_comment wanted{
        {{facts.repository, facts.source == at.source ? facts.repository_id : ""}, *facts.number},
        facts.subject,
        facts.head,
        *markdown,
        asked.payload.boolean_at("/create").value_or(true),
        last_author};
    const auto change =
        co_await http::keep_comment(*to->forge, *to->settings.writes_as, wanted, asked.abandoned);
    if (const store::note_change learnt{note, *to->settings.writes_as->get()};
        !learnt.text.empty() && learnt.text != last_author)
      std::ignore = co_await access().queue.save(learnt);  // If it fails, the next comment saves it.
    if (!change) co_return troubles().note_failure(at, change.error());
    troubles().note_success(at);
    if (asked.doubt && asked.doubt->own_only && change == http::comment_change::as_it_was)
      asked.doubt.reset();
    asked.printed->add(what_was_done(*change));
    said.result = outcome::completed;
    co_return said;
  }

  /// One that came by the API has only what its producer said, and the item that made it knows the rest.
  static item_facts facts_of_result(store::view& stored, const item& x) {
    item_facts facts = x.facts;
    const item_ptr made_by =
        facts.source.empty() && facts.from_item ? stored.find_item(*facts.from_item) : nullptr;
    if (!made_by) return facts;
    facts.source = made_by->facts.source;
    if (facts.head.empty()) facts.head = made_by->head();
    if (lower_case(facts.repository) == lower_case(made_by->facts.repository))
      facts.repository_id = made_by->facts.repository_id;
    return facts;
  }

  const page_source* source_for(const std::string& origin) const {
    const auto& all = access().sources;
    if (std::ranges::count(post_to_, origin) > 0) return &all.at(origin);
    if (post_to_.size() != 1) return nullptr;
    const page_source& only = all.at(post_to_.front());
    const auto other = all.find(origin);
    return other != all.end() && are_different_forges(other->second.settings, only.settings) ? nullptr
                                                                                             : &only;
  }

  std::vector<std::string> post_to_;
};

}  // namespace

std::unique_ptr<runner> make_comment_runner(std::shared_ptr<const page_access> access, lane_name lane,
                                            std::vector<std::string> post_to) {
  return std::make_unique<comment_runner>(std::move(access), std::move(lane), std::move(post_to));
}

}  // namespace headway::worker
