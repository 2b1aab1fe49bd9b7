#include "http/wire/admission.hpp"

#include <utility>

#include "http/wire/address.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/refused.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

std::string_view without_port(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  return colon == std::string_view::npos || authority.ends_with(']') ? authority : authority.substr(0, colon);
}

}  // namespace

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

result<void> check_local(const header_list& headers) {
  const std::string host = lower_case(find_header(headers, "Host").value_or("localhost"));
  if (!is_loopback(without_port(host)))
    return refuse(refusal_code::forbidden,
                  "an open server answers only under a loopback name, such as localhost");
  if (const auto origin = find_header(headers, "Origin"); origin && lower_case(*origin) != "http://" + host)
    return refuse(refusal_code::forbidden, "an open server does not answer pages of other sites");
  return {};
}

}  // namespace headway::http
