// Carries a scenario's commands to the rules and the store. story_verbs.cpp has the language.
#include "tests/actors/rules/story.hpp"

#include <algorithm>
#include <sstream>

#include <catch2/catch.hpp>

#include "store/open.hpp"
#include "store/view.hpp"

namespace headway::test {

story_line::story_line(const std::string& text) {
  std::istringstream in{text};
  in >> verb;
  for (std::string word; in >> word;) {
    if (const auto equals = word.find('='); equals != std::string::npos)
      settings[word.substr(0, equals)] = word.substr(equals + 1);
    else
      words.push_back(word);
  }
}

std::optional<std::string> story_line::setting(const std::string& name) const {
  return settings.contains(name) ? std::optional{settings.at(name)} : std::nullopt;
}

bool story_line::has(const std::string& word) const {
  return std::ranges::count(words, word) > 0;
}

store::ledger& story::ledger() {
  if (!ledger_) {
    store_ = store::open({.folder = folder_.path(), .max_size = 64 << 20});
    ledger_.emplace(*store_, std::map{std::pair{policy_.name, policy_.kind}});
  }
  return *ledger_;
}

rules::lineage story::load() {
  ledger();
  return {policy_, key_, store::view{*store_}.lineage(policy_.name, key_)};
}

result<rules::answer> story::submit(rules::command asked) {
  const rules::lineage state = load();
  rules::decision_input at{now_, ledger().serials().draw(rules::serials_for(asked))};
  if (const auto wanted = rules::needs_of(state, asked)) {
    store::view stored{*store_};
    at.stored = {wanted->from_tuple
                     ? stored.from_tuple(policy_.name, key_, *wanted->from_tuple, wanted->tuple_limit)
                     : stored.items(wanted->items),
                 stored.imported_among(policy_.name, wanted->legacy_keys)};
  }
  const result<rules::decision> made = rules::decide(state, asked, at);
  if (!made) return std::unexpected{made.error()};
  if (!made->change) return made->reply;

  const store::transaction changes{*made->change};
  const store::commit_result written = ledger().commit({&changes, 1}).front();
  if (written.known) {
    if (auto* again = std::get_if<rules::enqueue>(&asked)) again->known = written.known;
    if (auto* again = std::get_if<rules::publish>(&asked)) again->known = written.known;
    return submit(std::move(asked));
  }
  REQUIRE(written.status == store::commit_status::done);
  const rules::lineage reloaded = load();
  REQUIRE(reloaded.record() == made->next.record());
  REQUIRE(reloaded.size() == made->next.size());

  for (const store::item_change& each : made->change->items)
    if (each.before && each.before->live() && each.after->state == item_state::superseded)
      superseded_.push_back(each.after);
  return made->unfinished ? submit(std::move(asked)) : made->reply;
}

/// Gives a new item its name, and says which item an enqueue led to if that has another.
std::string story::admit(const std::string& name, rules::command asked) {
  const rules::answer decided = submit(std::move(asked)).value();
  const std::string& known = names_.try_emplace(*decided.id, name).first->second;
  return std::string{name_of(decided.status)} + (known == name ? "" : " as " + known);
}

item_ptr story::named(const std::string& name) {
  const auto found = std::ranges::find(names_, name, [](const auto& each) { return each.second; });
  REQUIRE(found != names_.end());
  return store::view{*store_}.find_item(found->first);
}

std::string story::names_of(const std::vector<item_ptr>& items) const {
  std::string text;
  for (const item_ptr& each : items) text += (text.empty() ? "" : " ") + names_.at(each->id);
  return text.empty() ? "nothing" : text;
}

}  // namespace headway::test
