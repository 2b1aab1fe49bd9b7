#include "tools/headway/server/open_queue.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "http/api/routes.hpp"
#include "http/base/pause.hpp"
#include "http/engine/forgetting.hpp"
#include "http/engine/handover_forms.hpp"
#include "http/inspect/routes.hpp"
#include "http/webhooks/receive.hpp"
#include "store/base/log.hpp"
#include "store/upgrade.hpp"
#include "tools/headway/cli/command.hpp"

namespace headway::server {
namespace {

/// They mostly wait for the store, so their number does not follow the cores.
constexpr std::size_t helper_threads = 4;
/// How long a forge can be kept waiting: Gitea gives up after that.
constexpr duration longest_bridge = std::chrono::seconds{5};

http::server_facts facts_in(const config::settings& settings, const server_context& given) {
  http::server_facts facts{HEADWAY_VERSION, given.webhook_port, settings.open, settings.sources};
  for (const http::source& each : settings.sources)
    for (const config::secret_origin& origin : settings.secret_origins)
      if (origin.setting == "sources." + each.name + ".secret")
        facts.secret_places.try_emplace(each.name, origin.place);
  for (const config::lane_settings& lane : settings.lanes)
    if (const std::string name = lane.own_worker(); !name.empty()) facts.workers[lane.policy.name] = name;
  return facts;
}

}  // namespace

std::vector<http::route> all_routes(const config::settings& settings, const server_context& given,
                                    http::route nodes, http::forge_watch* forges) {
  http::server_facts facts = facts_in(settings, given);
  if (forges) facts.writers_refused = forges->refusals_about_writers(settings.sources);
  std::vector<std::string> sources(settings.sources.size());
  std::ranges::transform(settings.sources, sources.begin(), &http::source::name);
  std::vector<http::route> routes{std::move(nodes)};
  http::add_enqueue_routes(routes);
  http::add_work_routes(routes);
  http::add_item_routes(routes);
  http::add_lane_routes(routes);
  http::add_group_routes(routes);
  http::add_import_routes(routes);
  http::add_bulk_routes(routes);
  http::add_lineage_routes(routes, std::move(sources), given.counted);
  http::add_actor_routes(routes);
  http::add_metrics_routes(routes, given.counted);
  http::add_server_routes(routes, std::move(facts), given.counted);
  return routes;
}

open_queue::open_queue(server_context given, std::shared_ptr<store::backend> store, http::route nodes,
                       std::function<void(const std::string&)> on_failure)
    : given_{std::move(given)},
      nodes_{std::move(nodes)},
      forges_{given_.context.get_executor()},
      threads_{threads_per_role()},
      queue_{threads_.system(), store, first_options(*store, std::move(on_failure))},
      helpers_{helper_threads},
      api_{queue_, helpers_.get_executor(), given_.settings.get()->shaping},
      front_{front_for(*given_.settings.get())},
      chores_{given_.context.get_executor()} {
  for (const lane_policy* lane : queue_.lanes()) given_.counted->add_lane(*lane);
  scheduler::let_go();
}

open_queue::front open_queue::front_for(const config::settings& settings) {
  return {{api_, settings.sources, settings.open, *given_.counted},
          {api_, {settings.tokens, settings.open}, all_routes(settings, given_, nodes_, &forges_)}};
}

engine_settings open_queue::engine_settings_for(const config::settings& settings) {
  return {settings.policies(), settings.max_body, forges_.lookups(settings.sources),
          http::forms_for(settings.shaping), std::bind_front(http::read_again, settings.sources)};
}

engine_options open_queue::first_options(store::backend& store,
                                         std::function<void(const std::string&)> on_failure) {
  store::prepare(store);
  given_.counted->history.resume(store::view{store}, wall_time(),
                                 given_.port_outlives_us ? longest_bridge : duration{});
  given_.counted->webhooks_ignored.resume(store::view{store});
  engine_options options{engine_settings_for(*given_.settings.get())};
  for (const lane_policy& lane : options.lanes) given_.counted->add_lane(lane);
  options.watcher = given_.counted;
  options.on_failure = std::move(on_failure);
  return options;
}

result<http::handler> open_queue::admit(http::port entry, const http::request& head) const {
  std::shared_ptr<const front> current = front_.get();
  result<http::handler> admitted =
      entry == http::port::hooks ? current->inbox.admit(head) : current->router.admit(head);
  if (!admitted) return admitted;
  return [current = std::move(current), respond = std::move(*admitted)](http::request message) {
    return respond(std::move(message));
  };
}

http::task<http::response> open_queue::respond_with_full_access(http::request message) const {
  const std::shared_ptr<const front> current = front_.get();
  co_return co_await current->router.respond_with_full_access(std::move(message));
}

embedded_workers::crew open_queue::crew_for(const config::settings& settings) {
  const auto page = std::make_shared<worker::page_access>(
      worker::page_access{.queue = api_, .console_url = settings.console_url});
  for (const http::source& each : settings.sources)
    page->sources[each.name] = {each, forges_.writer_of(each)};
  return workers_->prepare(settings, page);
}

void open_queue::start(http::handler api) {
  const auto settings = given_.settings.get();
  workers_.emplace(given_.context, std::move(api), api_.outages());
  workers_->employ(crew_for(*settings));
  forges_.start(api_, settings->sources);
  chores_.start(std::bind_front(&open_queue::keep_chronicle, this));
  chores_.start(std::bind_front(http::keep_forgetting, std::cref(api_)));
}

void open_queue::reconfigure(const config::settings& next) {
  embedded_workers::crew crew = crew_for(next);
  const auto taken = std::make_shared<std::promise<result<void>>>();
  queue_.reconfigure(engine_settings_for(next),
                     reply<void>{[taken](result<void> said) { taken->set_value(std::move(said)); }});
  if (const result<void> said = taken->get_future().get(); !said) throw cli::failure{said.error().detail};

  for (const lane_policy* lane : queue_.lanes()) given_.counted->add_lane(*lane);
  api_.set_shaping(next.shaping);
  front_.set(front_for(next));
  workers_->employ(std::move(crew));
  forges_.start(api_, next.sources);
}

http::task<> open_queue::keep_chronicle(std::stop_token stop) {
  for (bool last = false; !last; co_await pause_until(from_now(http::chronicle::save_interval), stop)) {
    last = stop.stop_requested();
    store::transaction notes = given_.counted->history.take_unsaved(wall_time(), last);
    std::ranges::move(given_.counted->webhooks_ignored.take_unsaved(wall_time()), std::back_inserter(notes));
    if (notes.empty()) continue;
    if (const result<void> saved = co_await api_.save(std::move(notes)); !saved)
      spdlog::debug("cannot store the charts and what was ignored: {}", saved.error().detail);
  }
}

http::task<> open_queue::wind_down() {
  if (workers_) co_await workers_->stop(given_.insisting);
  api_.end_waits();
  co_await forges_.stop();
  co_await chores_.stop();
}

unsigned threads_per_role() {
  return std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U);
}

}  // namespace headway::server
