// The exchange services, on however many devices the back end lists, against the same sums on one array.
#include "support/backend.hpp"

#include <keel/partition.hpp>

#include <random>

namespace test {
namespace {

using keel::Index;

std::vector<double> random_values(Index count) {
  std::mt19937 engine(count);
  std::vector<double> values(count);
  for (double& value : values)
    value = std::ldexp(static_cast<double>(engine()) - 2e9, static_cast<int>(engine() % 40));
  return values;
}

/// Runs the probe on equal shares, so that the test knows who holds what.
struct EqualShares {
  static std::string evenly() {
    std::string list;
    for (const char letter : devices() + ",") list += letter == ',' ? "*1," : std::string(1, letter);
    return list.substr(0, list.size() - 1);
  }

  static Context open() {
    const std::string list = evenly();
    keel_context_config even = config();
    even.devices = list.c_str();
    return Context(even);
  }

  std::vector<double> run(const std::string& operation, const std::vector<double>& values, Index rows) {
    solver.set("operation", operation)
        .lend("values", values, {rows, std::ssize(values) / rows})
        .request("gathered")
        .prepare()
        .run();
    CHECK(solver.read<double>("gathered") == solver.read<double>("values"));
    return solver.read<double>("values");
  }

  keel::Partition divide(Index rows) const {
    return {rows, std::vector<double>(context.devices().size(), 1)};
  }

  Context context = open();
  Solver solver{context, "probe"};
};

}  // namespace

TEST_CASE_FIXTURE(EqualShares, "halos arrive, from beyond a neighbour too") {
  constexpr int steps = 3;
  // The widest rows take several pieces to stage; with two rows, some parts hold none.
  for (const auto& [rows, width, reach] :
       {std::array<Index, 3>{13, 5, 1}, {7, 3, 5}, {2, 1, 1}, {5, 700001, 1}}) {
    for (const std::string operation : {"halo", "ring"}) {
      const std::vector<double> values = random_values(rows * width);
      std::vector<double> expected = values;
      for (int step = 0; step < steps; ++step) {
        const std::vector<double> former = expected;
        const Index count = std::ssize(former);
        const auto at = [&](Index i) {
          return operation == "ring" || (i >= 0 && i < count) ? former[(i + count) % count] : 0;
        };
        for (Index i = 0; i < count; ++i) expected[i] = at(i - reach * width) + at(i + reach * width);
      }
      solver.set("reach", reach).set("steps", steps);
      CHECK((run(operation, values, rows) == expected));
    }
  }
}

TEST_CASE_FIXTURE(EqualShares, "all-reduce combines in the order of the parts, and broadcast copies") {
  constexpr Index rows = 9;
  constexpr Index width = 5000;
  const std::vector<double> values = random_values(rows * width);
  const keel::Partition owners = divide(rows);
  for (const std::string operation : {"sum", "maximum", "broadcast"}) {
    std::vector<double> expected = values;
    for (Index i = 0; i < width; ++i) {
      double result = values[i];
      for (int part = 1; part < owners.parts(); ++part) {
        const double next = values[owners[part].begin * width + i];
        result = operation == "sum" ? result + next : operation == "maximum" ? std::max(result, next) : next;
      }
      for (int part = 0; part < owners.parts(); ++part) expected[owners[part].begin * width + i] = result;
    }
    CHECK((run(operation, values, rows) == expected));
  }
}

TEST_CASE_FIXTURE(EqualShares, "all-to-all takes uneven counts") {
  constexpr Index rows = 11;
  const std::vector<double> values = random_values(rows * 3);
  const keel::Partition owners = divide(rows);
  std::vector<double> expected;
  for (int part = owners.parts() - 1; part >= 0; --part) {
    expected.insert(expected.end(), values.begin() + owners[part].begin * 3,
                    values.begin() + owners[part].end * 3);
  }
  CHECK(run("reverse", values, rows) == expected);
}

TEST_CASE_FIXTURE(EqualShares,
                  "a send that does not match its receive is an error, and the context survives it") {
  const std::vector<double> values = random_values(16);
  expect_error(KEEL_ERROR_SOLVER, {"sent 1 x 8 bytes", "expected 1 x 16"},
               [&] { run("mismatch", values, 8); });
  CHECK(run("halo", values, 8)[2] == values[0] + values[4]);
}

TEST_CASE("a partition covers its axis in order, follows the shares, and leaves no part empty") {
  std::mt19937 engine(5);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> shares(1 + engine() % 8);
    for (double& share : shares) share = std::exp2(static_cast<double>(engine() % 8));
    const auto length = static_cast<Index>(engine() % 300);
    const Index unit = engine() % 2 == 0 ? 1 : 16;
    const keel::Partition partition(length, shares, unit);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    bool holds = partition[0].begin == 0 && partition.length() == length;
    for (int part = 0; part < partition.parts(); ++part) {
      const keel::Interval own = partition[part];
      holds &= own.size() >= (length >= unit * partition.parts() ? 1 : 0) &&
               (own.begin % unit == 0 || own.begin == length);
      holds &=
          std::abs(static_cast<double>(own.size()) - static_cast<double>(length) * shares[part] / total) <=
          static_cast<double>(unit * (partition.parts() + 1));
      holds &=
          own.size() == 0 || (partition.owner(own.begin) == part && partition.owner(own.end - 1) == part);
    }
    REQUIRE(holds);
  }
}

}  // namespace test
