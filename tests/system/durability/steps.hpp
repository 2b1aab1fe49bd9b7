// What the tests of this folder often do.
#pragma once

#include <random>
#include <string>
#include <string_view>

#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {

using Catch::Matchers::Contains;

inline constexpr int crashes_per_store = 10;

/// How many times over to run the seeded tests: `HEADWAY_EFFORT`, or 1.
[[nodiscard]] int effort();

/// A JSON string that does not compress.
[[nodiscard]] std::string noise(std::size_t size, std::mt19937& luck);

/// To the lane `webhooks`. Without a key the item stands alone.
reply enqueue(const server& to, std::string_view payload = "{}", std::string_view key = {});
reply publish(const server& to, int number, int revision, int run_id = 1);
reply claim(const server& from, std::string_view lane = "webhooks", int max_items = 1);
reply finish(const server& at, const reply& claimed, std::string_view outcome = "completed");

/// Runs a command on the server's store, whether the server is running or not.
run_result on_store(const server& of, std::vector<std::string> arguments, run_options options = {});

[[nodiscard]] std::filesystem::path data_file(const server& of);

void require_sound(const server& of);

}  // namespace headway::test
