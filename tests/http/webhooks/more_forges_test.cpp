// Bitbucket Data Center, Azure DevOps, and what all providers must do alike.
#include <catch2/catch.hpp>
#include <openssl/evp.h>

#include "http/base/crypto.hpp"
#include "http/forges/provider.hpp"
#include "http/webhooks/inbox.hpp"
#include "store/format/body.hpp"
#include "store/open.hpp"
#include "tests/http/webhooks/delivering.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::http {
namespace {

std::string data_center_pull(std::string_view key, std::string_view more = "") {
  return fmt::format(
      R"({{"eventKey":"{}",{}"date":"2023-11-15T00:13:30+0200","actor":{{"name":"dev"}},"previousFromHash":"a",)"
      R"("pullRequest":{{"id":7,"state":"OPEN","updatedDate":1700000000250,"fromRef":{{"displayId":"topic","latestCommit":"b"}},)"
      R"("toRef":{{"displayId":"main","repository":{{"id":84,"slug":"app","project":{{"key":"ACME"}}}}}}}}}})",
      key, more);
}

std::string azure_event(std::string_view type, std::string_view resource) {
  return fmt::format(
      R"({{"id":"e1","eventType":"{}","createdDate":"2023-11-14T22:13:20.1234567Z","resource":{{{}}}}})",
      type, resource);
}

const std::string azure_repository = R"("repository":{"id":"4b","name":"app","project":{"name":"Acme"}})";

std::string azure_request(std::string_view status) {
  return fmt::format(
      R"("pullRequestId":7,"status":"{}","targetRefName":"refs/heads/main","lastMergeSourceCommit":{{"commitId":"b"}},{})",
      status, azure_repository);
}

TEST_CASE("Bitbucket Data Center's events have their roles, keys and times") {
  source from = source_of("bitbucket-dc");
  from.name = "dc";
  const auto read = [&](std::string_view key, std::string_view more = "") {
    return accepted(from, "", data_center_pull(key, more));
  };
  CHECK(summary(read("pr:from_ref_updated")) == "replaceable dc:acme/app#7 pr.from_ref_updated a>b");
  CHECK(summary(read("pr:opened")) == "replaceable dc:acme/app#7 pr.opened >b");
  CHECK(summary(read("pr:modified")) == "plain dc:acme/app#7 pr.modified >b");
  for (const char* key : {"pr:merged", "pr:declined", "pr:deleted"})
    CHECK(read(key).facts.role == item_role::closing);
  CHECK(read("pr:opened").facts.version == item_version{timestamp{1'700'000'000, 250'000'000}});
  CHECK(read("pr:opened").facts.repository_id == "84");

  CHECK(accepted(from, "pr:opened", R"({"pullRequest":{"updatedDate":"2023-11-14T22:13:20.250Z"}})")
            .facts.version == read("pr:opened").facts.version);

  from.barriers = {"pr.comment.added"};
  const delivery comment =
      read("pr:comment:added", R"("comment":{"text":"apply","createdDate":1700000005000},)");
  CHECK(comment.facts.role == item_role::barrier);
  CHECK(comment.facts.version == item_version{timestamp{1'700'000'005}});

  from.replaceable = {{"repo.refs_changed"}};
  const auto push = [&](std::string_view changes) {
    return accepted(
        from, "repo:refs_changed",
        fmt::format(R"({{"repository":{{"slug":"app","project":{{"key":"ACME"}}}},"changes":[{}]}})",
                    changes));
  };
  CHECK(summary(push(R"({"refId":"refs/heads/x","fromHash":"a","toHash":"000"})")) ==
        "closing dc:acme/app@refs/heads/x repo.refs_changed a>");
  CHECK(push(R"({"refId":"refs/tags/v1"},{"refId":"refs/heads/x","fromHash":"a","toHash":"b"})")
            .facts.several_refs);
}

TEST_CASE("Data Center's ping needs no signature, and nothing else gets by under its name") {
  const source from = source_of("bitbucket-dc");
  request ping{.headers = {{"X-Event-Key", "diagnostics:ping"}}, .body = R"({"test": true})"};
  CHECK(accepted(from, ping).ignored);
  ping.body = data_center_pull("pr:opened");
  CHECK(refused(from, ping) == refusal_code::bad_signature);
}

TEST_CASE("on Azure DevOps an update closes or pushes, and a trial merge does neither") {
  source from = source_of("azure-devops");
  from.name = "az";
  const auto read = [&](std::string_view type, const std::string& resource) {
    return accepted(from, "", azure_event(type, resource));
  };
  CHECK(summary(read("git.pullrequest.updated", azure_request("active"))) ==
        "replaceable az:acme/app#7 git.pullrequest.updated >b");
  std::string vote = azure_event("git.pullrequest.updated", azure_request("active"));
  CHECK(accepted(from, "",
                 vote.insert(1, R"x("message":{"text":"dev (contractor) approved pull request 7 (Tidy)"},)x"))
            .facts.role == item_role::plain);
  for (const char* status : {"completed", "abandoned"}) {
    CHECK(read("git.pullrequest.updated", azure_request(status)).facts.role == item_role::closing);
    CHECK(read("git.pullrequest.merged", azure_request(status)).facts.role == item_role::plain);
  }
  const delivery comment =
      read("ms.vss-code.git-pullrequest-comment-event",
           R"("comment":{"content":"apply"},"pullRequest":{)" + azure_request("active") + '}');
  CHECK(comment.key->value + ' ' + comment.facts.base + ' ' + comment.facts.delivery_id ==
        "az:acme/app#7 main e1");
  from.replaceable = {{"git.push"}};
  CHECK(summary(read("git.push",
                     azure_repository +
                         R"(,"refUpdates":[{"name":"refs/heads/x","oldObjectId":"a","newObjectId":"b"}])")) ==
        "replaceable az:acme/app@refs/heads/x git.push. a>b");
}

TEST_CASE("two organisations on Azure DevOps share no key, although their repositories have one name") {
  const test::temp_folder folder;
  const auto disk = store::open({folder.path(), 1U << 26U});
  repository_names names{store::view{*disk}};
  const auto key_with = [&](std::string_view id) {
    std::string event = azure_event("git.pullrequest.created", azure_request("active"));
    delivery made = accepted(source_of("azure-devops"), "", event.replace(event.find("4b"), 2, id));
    std::ignore = follow_repository(names, made);
    return made.key->value;
  };
  CHECK(key_with("4b") == "azure-devops:acme/app#7");
  CHECK(key_with("5c") == "azure-devops:acme/app~5c#7");
  CHECK(key_with("4b") == "azure-devops:acme/app#7");
}

TEST_CASE("on Azure DevOps only a new comment is a command, and the sample is no work") {
  source from = source_of("azure-devops");
  from.barriers = {"ms.vss-code.git-pullrequest-comment-event"};
  const auto comment = [&](std::string_view more) {
    const item_facts facts =
        accepted(
            from, "",
            azure_event(
                from.barriers[0],
                fmt::format(R"("comment":{{"publishedDate":"2023-11-14T22:13:20Z",{}}},"pullRequest":{{{}}})",
                            more, azure_request("active"))))
            .facts;
    return fmt::format("{} {}", name_of(facts.role), facts.action);
  };
  CHECK(comment(R"("lastContentUpdatedDate":"2023-11-14T22:13:20.003Z")") == "barrier created");
  CHECK(comment(R"("lastContentUpdatedDate":"2023-11-14T22:14:00Z")") == "plain edited");
  CHECK(comment(R"("isDeleted":true)") == "plain deleted");
  CHECK(accepted(from, "",
                 azure_event("git.push", R"("repository":{"url":"https://fabrikam.visualstudio.com/x"})"))
            .ignored);
}

TEST_CASE("Azure's password is checked whoever the user is, and is not stored") {
  const source from = source_of("azure-devops");
  const auto as = [](const std::string& credentials) {
    return request{.headers = {{"Authorization", "basic " + to_base64(credentials)}},
                   .body = azure_event("git.push", "")};
  };
  CHECK(unpack_body(*accepted(from, as("anyone:secret")).body.record).headers.empty());
  for (const char* wrong : {"secret", "secret:", "anyone:secre"})
    CHECK(refused(from, as(wrong)) == refusal_code::bad_signature);
}

TEST_CASE("a sender of the wrong kind is told which provider it looks like") {
  for (const provider& sender : providers())
    for (const provider& receiver : providers()) {
      CAPTURE(sender.name, receiver.name);
      source to = source_of(std::string{receiver.name});
      to.secrets = {"whsec_b3RoZXI="};
      const std::string said =
          receive(to, sent(source_of(std::string{sender.name}), "push", "{}"), false, noon).error().detail;
      CHECK(said.contains(fmt::format("of the provider {},", sender.name)) == (&sender != &receiver));
    }
}

TEST_CASE("GitLab's Test button makes no work of a merged request") {
  const auto role_in = [](std::string_view state) {
    return accepted(
               source_of("gitlab"), "",
               fmt::format(
                   R"({{"object_kind":"merge_request","project":{{"path_with_namespace":"a/b"}},)"
                   R"("object_attributes":{{"iid":7,"action":"open","state":"{}","last_commit":{{"id":"b"}}}}}})",
                   state))
        .facts.role;
  };
  CHECK(role_in("opened") == item_role::replaceable);
  CHECK(role_in("merged") == item_role::plain);
}

TEST_CASE("a Standard Webhook may be signed with ed25519") {
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"),
                                                           EVP_PKEY_free};
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  const auto octets = [](std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); };
  std::string public_key(32, '\0');
  std::string signature(64, '\0');
  std::string covered = "d1.1700000000.{}";
  std::size_t size = public_key.size();
  EVP_PKEY_get_raw_public_key(key.get(), octets(public_key), &size);
  EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get());
  size = signature.size();
  EVP_DigestSign(context.get(), octets(signature), &size, octets(covered), covered.size());

  const source from{.provider = "standard", .secrets = {"whpk_" + to_base64(public_key)}};
  request message{.headers = {{"webhook-id", "d1"},
                              {"webhook-timestamp", "1700000000"},
                              {"webhook-signature", "v1,AAAA v1a," + to_base64(signature)}},
                  .body = "{}"};
  CHECK(accepted(from, message).facts.delivery_id == "d1");
  CHECK(refused(from, message, noon + std::chrono::hours{1}) == refusal_code::bad_signature);
  message.body = "[]";
  CHECK(refused(from, message) == refusal_code::bad_signature);
}

TEST_CASE("a body that is signed afresh passes with the bot's secret alone, on every forge") {
  for (const provider& sender : providers()) {
    CAPTURE(sender.name);
    const source ours = source_of(std::string{sender.name});
    const auto format = GENERATE(body_format::json, body_format::form);
    const body stored = unpack_body(*accepted(ours, sent(ours, "push", "{}", format)).body.record);
    source bots = ours;
    bots.secrets = {"whsec_Ym90"};
    for (const header_list& headers :
         {signed_afresh(bots, stored, noon), forwarding_headers(bots, stored, noon, true)}) {
      const request forwarded{.headers = headers, .body = stored.bytes};
      CHECK(receive(bots, forwarded, false, noon).has_value());
      CHECK(refused(ours, forwarded) == refusal_code::bad_signature);
    }
  }
}

}  // namespace

}  // namespace headway::http
