#include "tests/system/durability/steps.hpp"

#include <fmt/core.h>

namespace headway::test {

int effort() {
  const std::string asked = worker::current_environment()["HEADWAY_EFFORT"];
  return asked.empty() ? 1 : std::stoi(asked);
}

std::string noise(std::size_t size, std::mt19937& luck) {
  std::string text(size + 2, '"');
  for (std::size_t n = 1; n <= size; ++n) text[n] = static_cast<char>('#' + luck() % ('\\' - '#'));
  return text;
}

reply enqueue(const server& to, std::string_view payload, std::string_view key) {
  const std::string field = key.empty() ? "" : fmt::format(R"("key":"{}",)", key);
  return to.post("/v1/lanes/webhooks/items", fmt::format(R"({{{}"payload":{}}})", field, payload));
}

reply publish(const server& to, int number, int revision, int run_id) {
  return to.post(
      "/v1/lanes/publications/publications",
      fmt::format(R"({{"repository":"acme/app","number":{0},"lease_revision":{1},"claim_generation":1,)"
                  R"("run_id":{2},"delivery_id":"p{0}.{1}.{2}","payload":{{"run":{2}}}}})",
                  number, revision, run_id));
}

reply claim(const server& from, std::string_view lane, int max_items) {
  return from.post(fmt::format("/v1/lanes/{}/claim", lane),
                   fmt::format(R"({{"worker":"w","max_items":{},"lease_ms":3600000}})", max_items));
}

reply finish(const server& at, const reply& claimed, std::string_view outcome) {
  return at.post(
      fmt::format("/v1/lanes/{}/leases/{}/finish", claimed.text("/items/0/lane"), claimed.text("/lease")),
      fmt::format(R"({{"outcome":"{}"}})", outcome));
}

run_result on_store(const server& of, std::vector<std::string> arguments, run_options options) {
  arguments.insert(arguments.end(), {"--config", "headway.toml"});
  options.variables["GITHUB_WEBHOOK_SECRET"] = hook_secret;
  return of.run(std::move(arguments), std::move(options));
}

std::filesystem::path data_file(const server& of) {
  return of.folder() / "data" / "data.mdb";
}

void require_sound(const server& of) {
  const run_result checked = on_store(of, {"check"});
  INFO(checked.out << checked.err);
  REQUIRE(checked.status == 0);
}

}  // namespace headway::test
