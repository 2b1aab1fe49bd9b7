#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/engine.hpp"
#include "tests/actors/simulation/world/dice.hpp"

namespace headway::sim {

/// What a forge leaves out of its webhooks, or gets wrong.
struct habits {
  bool branch = false;    ///< The subject is a branch, and not a pull request.
  bool timeless = false;  ///< A branch's pushes have no time.
  bool like_gitea =
      false;             ///< No `before` in a pull request's push or a deletion; heads read late; old times.
  bool crowded = false;  ///< Many events may share a second.
  bool goes_back = false;  ///< Heads come back, and a deleted branch is made again.
  bool own_work = false;   ///< A rule gives an opening and a reopening work of their own.
};

[[nodiscard]] habits any_habits(dice& roll);

/// What really happens to one pull request or branch, and the webhooks that tell of it.
/// An event's `number` is its true place in the history, while the payloads allow that to be known.
class history {
public:
  history(dice& roll, habits has) : roll_{&roll}, has_{has} {}

  /// Something happens, at that second or later.
  [[nodiscard]] std::vector<item_facts> change(std::int64_t now);
  /// Somebody gives a command.
  [[nodiscard]] item_facts command(std::int64_t now);

  /// What polling makes up for a pull request's present state, unless its times mislead.
  [[nodiscard]] std::optional<item_facts> polled() const;

  /// Empty while it is closed or deleted.
  [[nodiscard]] std::string true_head() const { return open_ ? heads_.back() : ""; }

  /// What the API says, which may be from that many changes ago.
  [[nodiscard]] live_pull live(std::size_t lag) const;

  [[nodiscard]] const std::string& true_base() const { return base_; }

  /// Whether the payloads tell the true state if they come in their order, or in any and more than once.
  [[nodiscard]] bool can_be_ordered(bool shuffled) const { return !misleading_ && !(shuffled && ambiguous_); }

private:
  [[nodiscard]] item_facts event(std::int64_t now);
  void open(item_facts& facts);
  void close(item_facts& facts);
  void retarget(item_facts& facts);
  void push(std::vector<item_facts>& told, std::int64_t now);
  [[nodiscard]] std::string move_head();
  [[nodiscard]] timestamp stamp(std::int64_t now);

  dice* roll_;
  habits has_;
  bool open_ = false;
  std::vector<std::string> heads_;  ///< The last is the present one.
  std::vector<live_pull> past_;     ///< As each change left it.
  item_facts latest_;               ///< What told of the last change.
  std::string base_ = "main";
  std::int64_t updated_at_ = 0;
  int events_at_that_time_ = 0;
  std::int64_t events_ = 0;
  bool made_ = false;  ///< A making that is swapped with the deletion looks like making it again.
  bool ambiguous_ = false;
  bool misleading_ = false;
};

}  // namespace headway::sim
