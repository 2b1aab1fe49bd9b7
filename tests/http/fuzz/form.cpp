#include "http/json/payload.hpp"
#include "store/base/ensure.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {

void form(std::string_view input) {
  const auto field = http::form_payload(input);
  ensure(field.has_value() == (input.starts_with("payload=") || input.contains("&payload=")),
         "the field is found exactly if it is there");
  ensure(!field || field->size() < input.size(), "decoding makes nothing longer");
  ensure(http::form_payload(http::as_form(input)) == input, "any bytes survive a form");
  ensure(http::form_payload("a=1&" + http::as_form(input) + "&payload=2") == input,
         "other fields do not change it");
}

}  // namespace headway::fuzz
