#include "http/page/status.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "http/wire/url.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

bool is_meant(const item& x, const status_order& order) {
  const item_facts& facts = x.facts;
  const bool by_id = !facts.repository_id.empty() && !order.repository_id.empty();
  return facts.source == order.source && facts.on_branch == order.of_branch &&
         (by_id ? facts.repository_id == order.repository_id
                : lower_case(facts.repository) == lower_case(order.repository));
}

check_state check_state_of(rules::standing shown) {
  using enum rules::standing;
  if (shown == running) return check_state::running;
  if (shown == queued || shown == parked) return check_state::queued;
  if (shown == untrusted) return check_state::waiting;
  if (shown == passed || shown == skipped || shown == off_paths) return check_state::success;
  return shown == failed ? check_state::failure : check_state::unchecked;
}

/// An old name is redirected or refused, and under one that another repository has the commit is unknown.
bool may_have_moved(const api_error& why) {
  return why.cause == api_error::gone || (why.cause == api_error::unusable && why.status != 401);
}

}  // namespace

rules::testimony present_testimony(store::view& stored, const status_order& order) {
  std::vector<rules::testimony> all;
  for (const item_ptr& x : stored.of_commit(order.lane, order.head))
    if (auto said = is_meant(*x, order) ? rules::testimony_of(*x) : std::nullopt)
      all.push_back(std::move(*said));
  if (std::ranges::count(all, order.said.item, &rules::testimony::item) == 0) {
    all.push_back(order.said);
    // It has been moved to another lane.
    if (!is_at_rest(order.said.says)) all.back().says = rules::standing::cancelled;
  }
  return rules::deciding(all);
}

commit_check check_for(const status_order& order, const rules::testimony& deciding, bool of_job,
                       std::string_view console_url) {
  commit_check shown{.head = order.head,
                     .branch = order.branch,
                     .name = fmt::format("headway/{}{}", order.lane.value, order.of_branch ? "/push" : ""),
                     .state = check_state_of(deciding.says),
                     .description = rules::describe(deciding.says, order.head, of_job)};
  if (parse_url(deciding.url.substr(0, deciding.url.find('#'))))
    shown.url = deciding.url;
  else if (!console_url.empty())
    shown.url = fmt::format("{}/#/item?id={}", console_url, to_string(deciding.item));
  return shown;
}

task<api_result<void>> show_status(forge_writer& forge, repository_ref in, commit_check shown,
                                   std::stop_token abandoned) {
  const api_result<void> written = co_await forge.set_status(in, shown, abandoned);
  if (written || !may_have_moved(written.error())) co_return written;
  const api_result<repository_ref> present = co_await forge.locate(in, abandoned);
  if (!present) co_return std::unexpected{present.error()};
  if (*present == in) co_return written;
  co_return co_await forge.set_status(*present, shown, abandoned);
}

}  // namespace headway::http
