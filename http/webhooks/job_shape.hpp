// A job's settings as the rules of its lane.
#pragma once

#include "http/forges/provider.hpp"
#include "http/shaping/job.hpp"

namespace headway::http {

struct job_choice {
  shaping how;             ///< It settles `ignore` and `role`, so the source's settings have no say.
  std::string ignored_by;  ///< For people, if it is ignored.
  comment_order order = comment_order::none;
  std::string ordered_head;
};

[[nodiscard]] job_choice choose_for_job(const job_shaping& job, const source& from,
                                        const parsed_webhook& read, event_view& event);

/// Adds what no rule can set, to the facts of an event that the job has taken.
void add_job_facts(item_facts& facts, const job_choice& chosen, const parsed_webhook& read,
                   event_view& event);

}  // namespace headway::http
