#include "actors/rules/strangers/admission.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/rules/status/standing.hpp"
#include "actors/rules/strangers/pull_code.hpp"
#include "store/base/bounded.hpp"

namespace headway::rules {
namespace {

constexpr std::size_t max_allowed_heads = 32;

/// One judgement. Each step says whether the next may follow, and otherwise leaves the reason in `out`.
class judgement {
public:
  judgement(const lineage& state, const item& x, const claim& asked) : state_{state}, x_{x}, asked_{asked} {}

  bool author_passes() {
    if (!x_.facts.needs_writer() || x_.allowed) return true;
    if (is_careful()) return is_writer(*x_.facts.commenter) || refuse_for(distrust::author);
    // It runs whoever wrote it, but a stranger's must not set a status.
    if (state_.policy().status && counts_if_by_writer(x_)) out.by_stranger = !is_writer(*x_.facts.commenter);
    return !out.open && !out.trouble;
  }

  bool code_is_settled() {
    const item_facts& facts = x_.facts;
    code_ = code_told_by(facts);
    const bool untold = facts.origin == head_origin::untold;
    if (!untold && (!facts.head.empty() || facts.on_branch || (facts.ordered() && !facts.commenter)))
      return true;

    // What was learnt once stays, so that a retry runs on the head that its operator saw.
    std::optional<pull_code> found = x_.learnt;
    // An order is about the present head, whose webhook may not have come.
    if (!found && untold && facts.order != comment_order::none) found = code_from(question_kind::live_code);
    if (out.open || out.trouble) return false;
    if (!found) found = code_before(state_, x_);
    if (!found && untold) found = code_from(question_kind::stored_code);
    if (!found && untold && !out.open) found = code_from(question_kind::live_code);
    if (found && !facts.head.empty()) found->head = facts.head;
    if (found && code_) found->fork_of = code_->fork_of;
    if (found) code_ = out.learnt = found;
    if (!is_careful()) out.trouble.reset();
    if (out.open || out.trouble) return false;
    return code_ || !untold || !is_careful() || !facts.is_public || x_.allowed ||
           refuse_for(distrust::unknown_head);
  }

  bool head_passes() {
    if (!is_careful() || !code_ || !code_->fork_of) return true;
    const std::vector<std::string>& allowed = state_.record().allowed_heads;
    bool passes = code_->head.empty() ? x_.allowed : std::ranges::count(allowed, code_->head) > 0;
    const bool is_named = x_.facts.order == comment_order::allow && !code_->head.empty() &&
                          x_.facts.ordered_head == code_->head;
    if (!passes && (is_named || is_writer(*code_->fork_of))) {
      passes = true;
      out.allows = code_->head;
    }
    if (!x_.facts.closes_a_fork()) return passes || refuse_for(distrust::head);
    if (!passes && allowed.empty()) return refuse_for(distrust::never_allowed);
    out.learnt = pull_code{passes ? code_->head : allowed.back(), code_->fork_of};
    return true;
  }

  admission out;

private:
  /// An `/ok` holds for later claims too, so it is judged whoever asks.
  bool is_careful() const { return asked_.skips_strangers || x_.facts.order == comment_order::allow; }

  /// Null, with the question left open, if the claim has not asked it yet.
  const finding* answer_to(question_kind kind, const account& who = {}) {
    question open{kind, state_.latest(x_), who};
    const finding* const found = asked_.answer_to(open);
    if (found)
      out.trouble = found->trouble;
    else
      out.open = std::move(open);
    return found;
  }

  std::optional<pull_code> code_from(question_kind kind) {
    const finding* const found = answer_to(kind);
    return found ? found->code : std::nullopt;
  }

  bool is_writer(const account& who) {
    if ((who.writer && !who.by_settings) || who.name.empty()) return who.writer;
    const finding* const found = answer_to(question_kind::writer, who);
    return found && found->writer;
  }

  bool refuse_for(distrust why) {
    out.untrusted = why;
    return false;
  }

  const lineage& state_;
  const item& x_;
  const claim& asked_;
  std::optional<pull_code> code_;
};

std::string name_or(const account& who, std::string_view otherwise) {
  return who.name.empty() ? std::string{otherwise} : who.name;
}

}  // namespace

admission admit(const lineage& state, const item& x, const claim& asked) {
  if (state.publishes()) return {};
  judgement of{state, x, asked};
  if (of.author_passes() && of.code_is_settled()) of.head_passes();
  return std::move(of.out);
}

void allow_head(lineage_record& record, const std::string& head) {
  if (head.empty()) return;
  std::vector<std::string>& heads = record.allowed_heads;
  std::erase(heads, head);
  append_within(max_allowed_heads, heads, head);
}

void allow_by_hand(lineage_record& record, item& x) {
  x.allowed = true;
  if (x.in_fork() == true) allow_head(record, x.head());
}

std::string why_untrusted(const item& x) {
  const account owner = x.learnt && x.learnt->fork_of ? *x.learnt->fork_of : x.facts.fork_owner;
  const bool for_author = x.untrusted == distrust::author;
  const account& stranger = for_author ? *x.facts.commenter : owner;
  std::string why =
      fmt::format("its code is from {}, who is no writer, and {} allowed", name_or(owner, "somebody unknown"),
                  x.untrusted == distrust::never_allowed ? "no head of it was ever" : "its head is not");
  if (for_author)
    why = fmt::format("it was written by {}, who is no writer", name_or(stranger, "somebody unknown"));
  if (x.untrusted == distrust::unknown_head) why = "nothing shows whether its pull request is from a fork";
  if (x.untrusted == distrust::head && x.facts.order == comment_order::allow)
    why += ", nor named by this comment";
  const std::string note =
      x.history.empty() || x.history.back().note.empty() ? "" : ' ' + x.history.back().note;
  return fmt::format(
      "{}.{} To run it once you have read it: `headway retry {} --force`.{}", why, note, to_string(x.id),
      stranger.name.empty() ? ""
                            : fmt::format(" To allow all of theirs, add \"{}\" to `trusted` of source {}.",
                                          stranger.name, x.facts.source));
}

}  // namespace headway::rules
