#include "http/webhooks/job_shape.hpp"

#include "store/base/text.hpp"

namespace headway::http {
namespace {

job_choice left_out_by(std::string_view setting) {
  return {{.chosen = {.ignore = true}}, "the job's " + std::string{setting}};
}

/// For what starts no command, and so needs no lock.
job_choice taken_as(item_role role) {
  return {{.chosen = {.ignore = false, .role = role}}};
}

job_choice run_as(item_role role, const job_shaping& job) {
  job_choice choice = taken_as(role);
  choice.how.take(job.rule.sets);
  return choice;
}

job_choice run_if_it_fits(const job_shaping& job, event_view& event) {
  if (job.rule.fits(event)) return run_as(item_role::replaceable, job);
  job_choice choice = left_out_by("`when` or `unless`");
  choice.how.shaped_by = {job.rule.name};
  return choice;
}

job_choice choose_for_comment(const job_shaping& job, const source& from, const item_facts& facts,
                              event_view& event) {
  const event_details& details = event.details();
  if (!details.new_comment || facts.origin == head_origin::none) return left_out_by("`trigger`");
  const comment_call call = call_in(details.text.value_or(""));
  if (call.word == allowing_word) {
    job_choice choice = taken_as(item_role::plain);
    choice.how.chosen.writers_only = true;
    choice.order = comment_order::allow;
    choice.ordered_head = within(max_name_size, call_in(call.arguments).word);
    return choice;
  }
  if (call.word.empty() || call.word != job.trigger) return left_out_by("`trigger`");
  job_choice choice = run_as(item_role::replaceable, job);
  choice.how.chosen.work = provider_named(from.provider).api->pull_event;
  choice.how.chosen.writers_only = true;
  choice.order = comment_order::run;
  return choice;
}

job_choice choose_for_branch(const job_shaping& job, const item_facts& facts, event_view& event) {
  if (!job.on.contains(occasion::push)) return left_out_by("`on`");
  const std::vector<std::string>& branch = event.values_of(fact::branch);
  if (branch.empty() || !job.takes_branch(branch.front(), event.details().default_branch))
    return left_out_by("`branches`");
  return facts.push ? run_if_it_fits(job, event) : taken_as(item_role::closing);
}

/// It is opened, reopened, pushed to, marked as ready or given another base.
bool has_new_work(const parsed_webhook& read) {
  const item_facts& facts = read.facts;
  return facts.tells_state && ((facts.role == item_role::replaceable && read.may_cover) || read.marks_ready ||
                               !facts.base_before.empty());
}

}  // namespace

job_choice choose_for_job(const job_shaping& job, const source& from, const parsed_webhook& read,
                          event_view& event) {
  const item_facts& facts = read.facts;
  if (!job.takes(from.name, facts.repository, event.asked_as)) return left_out_by("`repositories`");
  if (facts.on_branch) return choose_for_branch(job, facts, event);
  if (!job.is_for_pull_requests()) return left_out_by("`on`");
  if (facts.role == item_role::closing)
    return job.on.contains(occasion::close) ? run_as(item_role::closing, job) : taken_as(item_role::closing);
  if (facts.commenter && !facts.tells_state) return choose_for_comment(job, from, facts, event);

  const bool of_merge_queue = facts.event == "merge_group";
  if (!job.on.contains(occasion::pull_request) || !(of_merge_queue || has_new_work(read)))
    return left_out_by("`on`");
  return facts.stage == run_stage::ended ? taken_as(item_role::replaceable) : run_if_it_fits(job, event);
}

void add_job_facts(item_facts& facts, const job_choice& chosen, const parsed_webhook& read,
                   event_view& event) {
  facts.marks_ready = read.marks_ready;
  facts.order = chosen.order;
  facts.ordered_head = chosen.ordered_head;
  // A replay and a poll have other deliveries' ids for the same comment.
  if (facts.order != comment_order::none && !event.details().new_comment->empty())
    facts.delivery_id = within(max_name_size, "comment-" + *event.details().new_comment);
}

}  // namespace headway::http
