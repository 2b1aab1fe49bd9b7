#include "actors/rules/explain.hpp"

#include <map>
#include <random>

#include <catch2/catch.hpp>

#include "actors/rules/decide.hpp"
#include "store/format/body.hpp"

namespace headway::rules {

using namespace std::chrono_literals;

namespace {

/// One lineage under the real rules. Items are numbered from 1 as they arrive.
class told_story {
public:
  lane_policy policy{.name = {"webhooks"}};
  lane_situation lane{.now = time_point{std::chrono::days{20'000}}};

  item_id push(std::string head, std::optional<item_version> version,
               item_facts facts = {item_role::replaceable}, duration delay = {}) {
    facts.head = std::move(head);
    facts.version = version;
    return *act(enqueue{std::move(facts), pack_body("{}"), delay}, static_cast<serial>(items_.size()) + 1).id;
  }

  item_id review(review_tuple tuple) {
    return *act(publish{.body = pack_body("{}"), .tuple = tuple}, static_cast<serial>(items_.size()) + 1).id;
  }

  item_ptr take() { return act(claim{{.token = {"t"}, .worker = "plan-1"}}).item; }

  void finish(item_id id, outcome reported) {
    act(report{.token = {"t"}, .id = id, .reported = reported, .next_attempt_in = 40s});
  }

  answer act(const command& asked, std::optional<serial> fresh = {}) {
    const auto decided = decide(state_, asked, {lane.now, fresh.value_or(other_serials_ += 10), {all()}});
    REQUIRE(decided);
    state_ = decided->next;
    if (decided->change)
      for (const store::item_change& each : decided->change->items) items_[each.after->id] = each.after;
    return decided->reply;
  }

  std::vector<item_ptr> all() const {
    std::vector<item_ptr> found;
    found.reserve(items_.size());
    for (const auto& [id, each] : items_) found.push_back(each);
    return found;
  }

  item_ptr operator[](item_id id) const { return items_.at(id); }
  explanation why(item_id id) const { return explainer{state_, all(), lane}.why(items_.at(id)); }

  std::string kept(item_id id) const {
    const auto found = explainer{state_, all(), lane}.why_kept(items_.at(id));
    return found ? found->text : "";
  }

private:
  lineage state_{policy, {"key"}};
  std::map<item_id, item_ptr> items_;
  serial other_serials_ = 1000;
};

}  // namespace

TEST_CASE("the newest push does not wait for those that the claim will supersede") {
  told_story story;
  const item_id a = story.push("A", 1);
  const item_id b = story.push(std::string(40, 'b'), 2);
  story.lane.now += 90s;
  CHECK(story.why(a).text == "Will be superseded by item 2 (bbbbbbb), which has a newer version.");
  CHECK(story.why(b).text ==
        "Ready for 1m 30s, but no worker has asked this lane for work since the server started.");
  story.take();
  story.lane.now += 5s;
  CHECK(story.why(a).text == "Superseded by item 2 (bbbbbbb), which has a newer version.");
  CHECK(story.why(b).text == "Running on plan-1 for 5s, attempt 1 of 5.");
  story.finish(b, outcome::completed);
  CHECK(story.why(b).text == "Completed by plan-1 in 5s.");
}

TEST_CASE("a ready item tells busy workers from polling ones and from none") {
  told_story story;
  const item_id a = story.push("A", 1);
  story.lane.last_claim = story.lane.now;
  story.lane.now += 10s;
  CHECK(story.why(a).code == explanation_code::next_claim);
  story.lane.now += 50s;
  CHECK(story.why(a).text == "Ready for 1m, but no worker has asked this lane for work in 1m.");
  story.lane.running = 3;
  CHECK(story.why(a).text == "Ready for 1m, and waits for a free worker: the lane has 3 items running.");
  story.lane.paused = true;
  CHECK(story.why(a).code == explanation_code::paused);
}

TEST_CASE("a push behind a lease names the holder, which learns that it is stale") {
  told_story story;
  const item_id a = story.push("A", 1);
  story.take();
  const item_id b = story.push("B", 2);
  CHECK(story.why(b).text == "Waits for item 1 (A) to finish: a lineage runs one item at a time.");
  CHECK(story.why(a).code == explanation_code::stale);
  CHECK(story.why(a).other == b);
}

TEST_CASE("a delay says how long is left and whose it is, and holds back what follows") {
  told_story story;
  const item_id comment = story.push("", {}, {item_role::plain}, 20s);
  const item_id a = story.push("A", 1);
  CHECK(story.why(comment).text == "Waits 20s more, as its sender asked.");
  CHECK(story.why(a).text == "Waits for item 1, which is before it.");
  story.lane.now += 20s;
  story.take();
  story.finish(comment, outcome::retry);
  story.lane.now += 10s;
  CHECK(story.why(comment).text == "Waits 30s more to be retried, after attempt 1 of 5 failed.");
  CHECK(story.why(comment).until == story.lane.now + 30s);

  story.act(park{comment});
  CHECK_THAT(story.why(comment).text, Catch::StartsWith("Parked by an operator."));
  CHECK(story.why(a).code == explanation_code::no_worker);
  story.act(cancel{comment});
  CHECK_THAT(story.why(comment).text, Catch::StartsWith("Cancelled by an operator."));
}

TEST_CASE("a debounce says how long is left") {
  told_story story;
  story.policy.debounce = 15s;
  const item_id a = story.push("A", 1);
  story.lane.now += 5s;
  CHECK(story.why(a).text == "Waits 10s more for the debounce, in case another push follows.");
}

TEST_CASE("a push waits for an older close that was delivered late") {
  told_story story;
  const item_id a = story.push("A", 5);
  story.push("", 4, {item_role::closing});
  CHECK(story.why(a).text == "Waits for item 2, which arrived later but is older, and so goes first.");
}

TEST_CASE("items that cannot be ordered say so, also after they have run") {
  told_story story;
  const item_id a = story.push("A", 1);
  const item_id b = story.push("B", GENERATE(std::optional<item_version>{1}, std::optional<item_version>{}));
  const std::string grounds = story[b]->facts.version ? "they have the same version" : "cannot be compared";
  for (const item_id next : {a, b}) {
    CHECK_THAT(story.kept(a), Catch::Contains("against item 2 (B)") && Catch::Contains(grounds));
    CHECK_THAT(story.kept(b), Catch::Contains("against item 1 (A)"));
    REQUIRE(story.take()->id == next);
    story.finish(next, outcome::completed);
  }
}

TEST_CASE("pushes that their commits order are not called unordered once the mark has moved on") {
  told_story story;
  for (const auto& [head, before, version] : {std::tuple{"A", "", 1}, {"B", "A", 1}, {"C", "B", 2}}) {
    const item_id id = story.push(head, version, {.role = item_role::replaceable, .before = before});
    story.take();
    story.finish(id, outcome::completed);
    story.lane.now += 1s;
  }
  for (const item_ptr& each : story.all()) CHECK(story.kept(each->id).empty());
}

TEST_CASE("a push kept by a barrier or by force says which") {
  told_story story;
  const item_id a = story.push("A", 1);
  const item_id apply = story.push("", {}, {item_role::barrier});
  story.push("B", 2);
  CHECK(story.kept(a) == "Kept although item 3 (B) is newer: item 2, a barrier between them, needs it.");
  story.act(cancel{apply});
  CHECK(story.kept(a).empty());
  story.take();
  story.act(retry{a, true});
  CHECK(story.kept(a) == "Kept whatever is newer, since an operator forced it.");
}

TEST_CASE("a publication is superseded by a later review, or published") {
  told_story story;
  story.policy.kind = lane_kind::publication;
  const item_id first = story.review({1, 1});
  const item_id second = story.review({2, 1});
  CHECK(story.why(first).text == "Superseded by item 2, which is the result of a later review.");
  story.take();
  story.lane.now += 2s;
  story.finish(second, outcome::completed);
  CHECK(story.why(second).text == "Published by plan-1 in 2s.");
}

TEST_CASE("a claim hands out the item that was called ready, and supersedes those called covered") {
  std::mt19937 random{GENERATE(range(1U, 200U))};
  const auto pick = [&](int count) { return static_cast<int>(random() % static_cast<unsigned>(count)); };
  constexpr std::array roles{item_role::replaceable, item_role::replaceable, item_role::replaceable,
                             item_role::closing,     item_role::plain,       item_role::barrier};
  told_story story;
  story.policy.debounce = pick(2) * 5s;
  for (int round = 0; round < 8; ++round) {
    for (int count = pick(4); count > 0; --count)
      story.push(std::to_string(pick(4)), round + pick(3),
                 {.role = roles.at(pick(6)), .before = std::to_string(pick(4))}, pick(4) == 0 ? 10s : 0s);
    story.lane.now += pick(30) * 1s;
    std::map<item_id, explanation> said;
    for (const item_ptr& each : story.all())
      if (each->waiting()) said.emplace(each->id, story.why(each->id));

    const item_ptr taken = story.take();
    for (const auto& [id, expected] : said) {
      INFO(to_string(id) << ": " << expected.text);
      CHECK((expected.code == explanation_code::no_worker) == (story[id]->state == item_state::processing));
      CHECK((expected.code == explanation_code::covered) == (story[id]->state == item_state::superseded));
    }
    if (taken)
      story.finish(taken->id, std::array{outcome::completed, outcome::retry, outcome::failed}.at(pick(3)));
  }
}

}  // namespace headway::rules
