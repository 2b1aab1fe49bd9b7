#include "actors/rules/handover.hpp"

#include <catch2/catch.hpp>

namespace headway::test {

TEST_CASE(
    "a run that is cut short brings back its head's outcome, also while another item of the head waits") {
  const auto of_head = [](serial id, item_state state, std::optional<review_tuple> issued) {
    return std::make_shared<const item>(item{.id = {id},
                                             .facts = {.role = item_role::replaceable, .head = "A"},
                                             .state = state,
                                             .issued = issued});
  };
  const item_ptr passed = of_head(1, item_state::completed, review_tuple{1, 1});
  const item_ptr cut_short = of_head(2, item_state::superseded, review_tuple{2, 1});
  const item_ptr waiting = of_head(3, item_state::pending, std::nullopt);
  CHECK(rules::subject_of_notice(*cut_short, std::vector{passed, cut_short, waiting}).value().id ==
        passed->id);
  CHECK(!rules::subject_of_notice(*cut_short, std::vector{cut_short, waiting}));
}

TEST_CASE("a run that began in another lane may have been told of last, whatever its tuple") {
  const item_facts facts{.role = item_role::replaceable, .head = "A"};
  const item passed{.id = {2}, .facts = facts, .state = item_state::completed, .issued = {{2, 1}}};
  item cut_short{.id = {1}, .facts = facts, .state = item_state::superseded, .issued = {{1, 2}}};
  const std::vector same_head{std::make_shared<const item>(passed), std::make_shared<const item>(cut_short)};
  CHECK(!rules::subject_of_notice(cut_short, same_head));
  cut_short.history.push_back({.why = cause::moved});
  CHECK(rules::subject_of_notice(cut_short, same_head).value().id == passed.id);
}

}  // namespace headway::test
