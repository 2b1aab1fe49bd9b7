#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include "http/json/writer.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/input.hpp"
#include "tools/headway/client/blocking.hpp"
#include "tools/headway/worker/process/stdio.hpp"

namespace headway::commands {
namespace {

struct publish_options {
  client::flags server;
  std::string file;
  std::string lane = "publications";
  std::string repository;
  std::optional<std::int64_t> number;
  std::optional<std::int64_t> lease_revision;
  std::optional<std::int64_t> claim_generation;
  std::string run_id;
  std::optional<std::int64_t> run_attempt;
  std::string delivery_id;
  std::vector<std::string> subjects;  ///< A list, so that an empty one differs from none.
  bool text = false;
  bool json = false;
};

std::optional<std::int64_t> number_in_variable(const char* name) {
  const auto text = environment_variable(name);
  if (!text) return std::nullopt;
  if (const auto value = whole_number(*text)) return value;
  throw cli::failure{fmt::format("{} must be a whole number, not \"{}\"", name, *text)};
}

template <class T>
T part_of_tuple(std::optional<T> value, std::string_view flag, std::string_view variable) {
  if (value) return *std::move(value);
  if (environment_variable("HEADWAY_RESULTS"))
    throw cli::usage_error{fmt::format("a batch has no one item to take {} from; give {}", variable, flag)};
  if (environment_variable("HEADWAY_ID"))
    throw cli::usage_error{fmt::format(
        "this item is about no pull request, so {} is empty; skip its event, or give {}", variable, flag)};
  throw cli::usage_error{fmt::format("give {} or set {}, as `headway work` does", flag, variable)};
}

void add_origin(boost::json::object& fields, const publish_options& given) {
  const auto add = [&](const char* field, const char* variable) {
    if (const auto value = environment_variable(variable)) fields[field] = *value;
  };
  if (given.subjects.empty())
    add("subject", "HEADWAY_SUBJECT");
  else if (!given.subjects.back().empty())
    fields["subject"] = given.subjects.back();
  if (given.lease_revision) return;
  add("from_item", "HEADWAY_ID");
  add("head", "HEADWAY_HEAD");
}

boost::json::object publication_fields(const publish_options& given) {
  boost::json::object fields;
  const auto add_number = [&](const char* field, std::optional<std::int64_t> value, const char* flag,
                              const char* variable) {
    fields[field] = part_of_tuple(value ? value : number_in_variable(variable), flag, variable);
  };
  fields["repository"] =
      part_of_tuple(given.repository.empty() ? environment_variable("HEADWAY_REPOSITORY") : given.repository,
                    "--repository", "HEADWAY_REPOSITORY");
  add_number("number", given.number, "--number", "HEADWAY_NUMBER");
  add_number("lease_revision", given.lease_revision, "--lease-revision", "HEADWAY_LEASE_REVISION");
  add_number("claim_generation", given.claim_generation, "--claim-generation", "HEADWAY_CLAIM_GENERATION");

  if (const auto run = given.run_id.empty() ? environment_variable("GITHUB_RUN_ID") : given.run_id)
    fields["run_id"] = *run;
  if (const auto attempt = given.run_attempt ? given.run_attempt : number_in_variable("GITHUB_RUN_ATTEMPT"))
    fields["run_attempt"] = *attempt;
  if (!given.delivery_id.empty()) fields["delivery_id"] = given.delivery_id;
  add_origin(fields, given);
  return fields;
}

/// The payload as JSON, with its bytes untouched if that is what it is.
std::string publication_payload(const publish_options& given) {
  if (given.file.empty() && isatty(STDIN_FILENO) == 1)
    throw cli::usage_error{"name the result's FILE, or pipe the result in"};
  if (given.file.empty() && worker::reads_payload())
    throw cli::usage_error{
        "standard input is the item's own payload; name the result's FILE, or pipe the result in"};
  const std::string file = given.file.empty() ? "-" : given.file;
  const std::string origin = cli::input_name(file);
  const std::string bytes = cli::read_input(file);

  // A step before this one that failed usually leaves nothing, and a result is published only once.
  if (is_blank(bytes)) throw cli::failure{origin + " is empty, so there is nothing to publish"};
  if (given.text) return serialize(boost::json::value(valid_utf8(bytes)));
  const auto parsed = http::json_view::parse(bytes);
  if (!parsed)
    throw cli::failure{fmt::format("{}: {}; for plain text, add --text", origin, parsed.error().detail)};
  return std::string{parsed->text()};
}

/// Inside a worker's command that is the worker, unless the command brings a server of its own.
client::endpoint publication_endpoint(const client::flags& given) {
  const auto relay = environment_variable("HEADWAY_PUBLISH_URL");
  if (!relay || !given.api.empty() || !given.data.empty() || environment_variable("HEADWAY_TOKEN"))
    return client::find_endpoint(given);
  return {*relay, environment_variable("HEADWAY_PUBLISH_TOKEN").value_or(""),
          "HEADWAY_PUBLISH_TOKEN is good only while the worker's command runs"};
}

std::string_view meaning_of(std::string_view status, std::string_view artifact) {
  if (status == "queued") return "waits to be published";
  if (status == "deduplicated" && artifact == "kept")
    return "already has this review, whose result this fresher one replaces";
  if (status == "deduplicated" && artifact == "standing_by")
    return "is publishing this review now; this fresher result is used only if that fails";
  if (status == "deduplicated")
    return "already has this review, so this result is dropped; a greater --run-attempt replaces one that is "
           "not yet published";
  if (status == "superseded") return "has a newer result, so this one is not published";
  if (status == "duplicate") return "already has this delivery id";
  if (status == "reopened") return "had failed, and is tried again with this result";
  return "was accepted";
}

int publish_result(const publish_options& given) {
  const boost::json::object fields = publication_fields(given);
  const std::string request = http::with_raw(fields, "payload", publication_payload(given));
  client::blocking api{publication_endpoint(given.server)};
  const client::document reply = api.post_patiently(client::lane_path(given.lane, "/publications"), request);

  const auto field = [&](std::string_view pointer) {
    return printable(reply->string_at(pointer).value_or(""));
  };
  if (given.json) {
    fmt::print("{}\n", reply->text());
  } else {
    fmt::print("{}: {} {} (item {})\n", field("/status"), field("/key"),
               meaning_of(field("/status"), field("/artifact")), field("/id"));
  }
  return 0;
}

}  // namespace

cli::command publish_command() {
  const auto given = std::make_shared<publish_options>();
  return {.name = "publish",
          .group = "Send and work",
          .summary =
              "Enqueue a review's result, to be published once\n\n"
              "Inside `headway work` it needs no options and no token. Sending a result again is harmless.\n"
              "A command that writes to HEADWAY_PUBLISH_FILE instead cannot publish and then run again.",
          .examples =
              "./review.sh >\"$result\" && headway publish \"$result\"    # in a worker's command\n"
              "headway publish --text --repository acme/app --number 7 \\\n"
              "  --lease-revision 3 --claim-generation 1 plan.txt",
          .options = client::with_api_options(
              given->server,
              {{"file", "FILE", "The result, as JSON (default: standard input)", &given->file},
               {"--text", "", "The result is plain text; send it as one JSON string", &given->text},
               {"--lane", "NAME", "A publication lane (default: publications)", &given->lane},
               {"--repository", "OWNER/REPO", "Default: HEADWAY_REPOSITORY", &given->repository},
               {"--number", "N", "The pull request (default: HEADWAY_NUMBER)", &given->number},
               {"--lease-revision", "N", "Default: HEADWAY_LEASE_REVISION", &given->lease_revision},
               {"--claim-generation", "N", "Default: HEADWAY_CLAIM_GENERATION", &given->claim_generation},
               {"--subject", "TEXT",
                "Results of other subjects never supersede it (default: HEADWAY_SUBJECT)", &given->subjects},
               {"--run-id", "DIGITS", "The run that made it (default: GITHUB_RUN_ID, or 0)", &given->run_id},
               {"--run-attempt", "N", "Default: GITHUB_RUN_ATTEMPT, or 1", &given->run_attempt},
               {"--delivery-id", "ID", "Makes a later request with this id a duplicate", &given->delivery_id},
               {"--json", "", "Print the server's reply", &given->json}}),
          .run = [given] { return publish_result(*given); }};
}

}  // namespace headway::commands
