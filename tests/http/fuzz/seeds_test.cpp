// The seeds hold every input with which the fuzzer has found a fault.
#include <fstream>
#include <string>

#include <catch2/catch.hpp>

#include "tests/http/fuzz/targets.hpp"
#include "tests/support/paths.hpp"

namespace headway::fuzz {
namespace {

/// Resolves `\xNN` and `\\`.
std::string seed_bytes(std::string line) {
  for (std::size_t at = line.find('\\'); at != std::string::npos; at = line.find('\\', at + 1))
    if (line.at(at + 1) == 'x')
      line.replace(at, 4, 1, static_cast<char>(std::stoi(line.substr(at + 2, 2), nullptr, 16)));
    else
      line.erase(at, 1);
  return line;
}

TEST_CASE("no parser breaks a promise on a seed, or on a seed cut short") {
  const auto [name, target] =
      GENERATE(table<std::string, void (*)(std::string_view)>({{"address", address},
                                                               {"command", command},
                                                               {"form", form},
                                                               {"legacy_key", legacy_key},
                                                               {"marker", marker},
                                                               {"payload", payload},
                                                               {"records", records},
                                                               {"rules", rules},
                                                               {"times", times}}));
  std::ifstream seeds{headway::test::in_source("tests/http/fuzz/seeds/" + name + ".txt")};
  REQUIRE(seeds.is_open());
  for (std::string line; std::getline(seeds, line);) {
    CAPTURE(name, line);
    for (std::string input = seed_bytes(line); !input.empty(); input.pop_back()) CHECK_NOTHROW(target(input));
  }
}

}  // namespace
}  // namespace headway::fuzz
