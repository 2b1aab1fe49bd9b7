#include "http/wire/admission.hpp"

#include <utility>

#include "http/wire/problem.hpp"
#include "http/wire/refused.hpp"

namespace headway::http {

admission admit_all(handler respond) {
  return [respond = std::move(respond)](const request&) { return respond; };
}

handler answer_with(response known) {
  return [known = std::move(known)](const request&) {
    return [](response answer) -> task<response> { co_return answer; }(known);
  };
}

task<response> respond(result<handler> admitted, request message) {
  if (!admitted) co_return problem(admitted.error());
  try {
    co_return co_await (*admitted)(std::move(message));
  } catch (const refused& thrown) {
    co_return problem(thrown.why);
  }
}

}  // namespace headway::http
