// Faults and misuse, in every bundled solver, and Keel's promises as a guest.
#include "faults/problems.hpp"
#include "run/problem.hpp"

#include <keel/steering.hpp>

#include <algorithm>
#include <clocale>
#include <future>
#include <set>
#include <thread>

namespace test {
namespace {

using tools::Problem;
using tools::RunTask;
using Values = std::vector<double>;

/// One of `problems()`, given to a solver.
struct Posed {
  Posed(const Context& context, const RunTask& task) : solver(context, task.solver), problem(solver, task) {
    problem.give_to(solver);
    for (const keel_item* item : solver.items()) {
      if (item->role == KEEL_ROLE_OUTPUT && problem.outputs.empty()) problem.outputs = {item->name};
    }
  }

  const std::string& output() const { return problem.outputs[0]; }
  Values result() { return solver.run().read<double>(output()); }

  Solver solver;
  Problem problem;
};

std::vector<Values> all_results(const keel_context_config& chosen) {
  const Context context(chosen);
  std::vector<Values> results;
  for (const RunTask& task : problems()) results.push_back(Posed(context, task).result());
  return results;
}

/// Checks that a call succeeds, or fails with a message and with the context unharmed.
template <class Call>
void attempt(Call call) {
  std::string message = "none";
  const keel_status status = keel::status_of([&](const char* text) { message = text; }, call);
  INFO(message);
  CHECK((status <= KEEL_ERROR_SOLVER && message.size() > (status == KEEL_OK ? 0 : 20)));
}

/// Calls a function of the C API with each pointer NULL in turn.
struct NullSweep {
  /// `optional` lists the places, from 0, where NULL is allowed.
  template <class... Parameters>
  void operator()(const std::string& name, keel_status (*function)(Parameters...),
                  const std::set<size_t>& optional, std::type_identity_t<Parameters>... valid) {
    swept.insert(name);
    for (size_t place = 0; place < sizeof...(valid); ++place) {
      std::tuple arguments{valid...};
      size_t index = 0;
      bool spoilt = false;
      const auto spoil = [&]<class T>(T& argument) {
        if constexpr (std::is_pointer_v<T>) {
          if (index == place) argument = nullptr, spoilt = true;
        }
        ++index;
      };
      std::apply([&](auto&... each) { (spoil(each), ...); }, arguments);
      if (spoilt) judge(name, place, std::apply(function, arguments), optional.contains(place));
    }
  }

  static void judge(const std::string& name, size_t place, keel_status status, bool optional) {
    const std::string message = keel_last_error();
    INFO(name, ", argument ", place, ": ", message);
    CHECK(status == (optional ? KEEL_OK : KEEL_ERROR_ARGUMENT));
    CHECK((optional || message.ends_with("is NULL")));
  }

  std::set<std::string> swept;
};

}  // namespace

TEST_CASE("every bundled solver conforms, whichever allocation fails" * doctest::test_suite("conformance")) {
  const Context context("cpu");
  // The check of devices has covered the rest on several.
  const bool several = devices().find(',') != std::string::npos;
  const Words checks =
      several ? Words{"--only", "leaks,failed-allocations", "--transport", "kernel"} : Words{};
  // On a GPU they spend most of their time waiting, so they go at once.
  const auto when = devices().find("cuda") != std::string::npos ? std::launch::async : std::launch::deferred;
  std::vector<std::future<std::string>> reports;
  for (const keel_solver_info& solver : context.solvers()) {
    CHECK_MESSAGE(std::ranges::count(problems(), solver.name, &RunTask::solver) > 0,
                  std::string(solver.name));
    for (const RunTask& task : problems()) {
      if (task.solver != solver.name) continue;
      const Words words = Words{"check-plugin", solver.path, "--solver", task.solver, "--devices",
                                devices(),      "-t",        "1",        "--seconds", "800"} +
                          checks + flags_of(task);
      reports.push_back(std::async(when, [words] { return Desk().keel(0, words); }));
    }
  }
  for (std::future<std::string>& report : reports) {
    expect_words(report.get(), {"passed      leaks", "passed      failed-allocations",
                                several ? "passed      plain-run" : "passed      devices"});
  }
}

TEST_CASE("every function refuses a null argument") {
  const Context context(config());
  Posed posed(context, problems()[0]);
  keel_solver* const solver = posed.solver.set_profiling(true).prepare().get();
  const keel::api::Steering steered(posed.solver);
  keel_steering* const steering = steered.get();
  Values values(144, 1);
  const Shape grid{12, 12};
  const Shape rows{4, 2};
  const Shape three{3};
  const keel_tensor field = keel::api::tensor_of(values.data(), grid);
  const keel_tensor series = keel::api::tensor_of(values.data(), rows);
  const keel_tensor signal = keel::api::tensor_of(values.data(), three);
  const Shape zeros{0, 0};
  const Shape ones{1, 1};
  keel::api::check(keel_steering_set_input(steering, "p_source_input", &signal, KEEL_NEXT_STEP));
  posed.solver.run().profile();

  // A call that fails leaves these alone.
  keel_context* no_context = nullptr;
  keel_solver* no_solver = nullptr;
  keel_steering* no_steering = nullptr;
  const keel_item* item = nullptr;
  const char* text = nullptr;
  int32_t count = -1;
  int64_t whole = -1;
  uint64_t large = 1;
  double real = -1;
  keel_dtype dtype{};
  Shape shape(KEEL_MAX_RANK, -1);
  auto device = keel::api::sized<keel_device_info>();
  auto offered = keel::api::sized<keel_solver_info>();
  auto state = keel::api::sized<keel_steering_state>();
  auto change = keel::api::sized<keel_change>();
  auto profile = keel::api::sized<keel_profile>();
  auto kernel = keel::api::sized<keel_kernel_profile>();
  int64_t step = 0;

  NullSweep sweep;
#define SWEEP(function, ...) sweep(#function, function, __VA_ARGS__)
  CHECK(keel_context_create(nullptr, nullptr) == KEEL_ERROR_ARGUMENT);
  CHECK(keel_context_wait_stream(nullptr, 0, nullptr) == KEEL_ERROR_ARGUMENT);
  SWEEP(keel_context_device_count, {}, context.get(), &count);
  SWEEP(keel_context_device_info, {}, context.get(), 0, &device);
  SWEEP(keel_context_solver_count, {}, context.get(), &count);
  SWEEP(keel_context_solver_info, {}, context.get(), 0, &offered);
  SWEEP(keel_solver_create, {}, context.get(), "fft", &no_solver);
  SWEEP(keel_solver_item_count, {}, solver, &count);
  SWEEP(keel_solver_item, {}, solver, 0, &item);
  SWEEP(keel_solver_set_order, {}, solver, KEEL_ORDER_C);
  SWEEP(keel_solver_set_int, {}, solver, "Nt", 9);
  SWEEP(keel_solver_set_real, {}, solver, "dx", 1);
  SWEEP(keel_solver_set_text, {}, solver, "pml", "outside");
  SWEEP(keel_solver_unset, {}, solver, "Nt");
  SWEEP(keel_solver_get_int, {}, solver, "Nt", &whole);
  SWEEP(keel_solver_get_real, {}, solver, "dx", &real);
  SWEEP(keel_solver_get_text, {}, solver, "pml", &text);
  SWEEP(keel_solver_set_input, {2}, solver, "p0_source_input", &field);
  SWEEP(keel_solver_request_output, {}, solver, "p_min");
  SWEEP(keel_solver_local_planes, {}, solver, &whole, &whole);
  SWEEP(keel_solver_estimate, {}, solver, 0, &large);
  SWEEP(keel_solver_check, {}, solver);
  SWEEP(keel_solver_prepare, {}, solver);
  SWEEP(
      keel_solver_set_progress, {1, 2}, solver, [](void*, int64_t, int64_t) { return 0; }, &step);
  SWEEP(keel_solver_advance, {}, solver, 1);
  SWEEP(keel_solver_run, {}, solver);
  SWEEP(keel_solver_steps, {1, 2}, solver, &step, &step);
  SWEEP(keel_solver_reset, {}, solver);
  SWEEP(keel_solver_output_shape, {}, solver, "p", &count, shape.data());
  SWEEP(keel_solver_output_type, {}, solver, "p", &dtype);
  SWEEP(keel_solver_read_output, {}, solver, "p", &series);
  SWEEP(keel_solver_read_rows, {}, solver, "p", 0, &series);
  SWEEP(
      keel_solver_stream_output, {2, 3, 4}, solver, "p", &series, [](void*, int64_t, int64_t) {}, &step);
  SWEEP(keel_solver_fingerprint, {}, solver, &large);
  SWEEP(
      keel_solver_save, {2}, solver, [](void*, const void*, size_t) { return 0; }, &step);
  CHECK(keel_solver_restore(solver, nullptr, nullptr) == KEEL_ERROR_ARGUMENT);
  CHECK(keel_solver_restore(
            nullptr, [](void*, void*, size_t) { return 1; }, nullptr) == KEEL_ERROR_ARGUMENT);
  SWEEP(keel_steering_create, {}, Solver(context, "fft").get(), &no_steering);
  SWEEP(keel_steering_pause, {}, steering);
  SWEEP(keel_steering_step, {}, steering, 1);
  SWEEP(keel_steering_resume, {}, steering);
  SWEEP(keel_steering_cancel, {}, steering);
  SWEEP(keel_steering_get_state, {}, steering, &state);
  SWEEP(keel_steering_set_real, {}, steering, "element_pressure", 1, 0);
  SWEEP(keel_steering_set_text, {}, steering, "element_pressure", "1", 0);
  SWEEP(keel_steering_set_input, {}, steering, "p_source_input", &signal, 0);
  SWEEP(keel_steering_get_change, {}, steering, 0, &change);
  SWEEP(keel_steering_output_shape, {}, steering, "p", &count, shape.data());
  SWEEP(keel_steering_snapshot, {2, 3, 5}, steering, "p", zeros.data(), ones.data(), &series, &step);
  SWEEP(keel_solver_set_profiling, {}, solver, 0);
  SWEEP(keel_solver_get_kernel_profile, {}, solver, 0, &kernel);
  SWEEP(keel_solver_get_profile, {}, solver, 0, &profile);
  keel_context_destroy(no_context);
  keel_solver_destroy(no_solver);
  keel_steering_destroy(no_steering);
  keel_set_last_error(nullptr);
  CHECK((no_solver == nullptr && no_steering == nullptr && item == nullptr && text == nullptr));
  CHECK((count == -1 && whole == -1 && large == 1 && real == -1 && dtype.bits == 0 && shape[0] == -1));
  CHECK((steered.state().queued == 0 && posed.solver.steps_left().begin == 4 &&
         posed.solver.integer("Nt") == 4));

  sweep.swept.insert({"keel_context_create", "keel_context_wait_stream", "keel_solver_restore"});
  const std::string header = file_text(KEEL_TEST_SOURCE "/capi/include/keel/keel.h");
  const std::string marker = "KEEL_EXPORT keel_status ";
  for (size_t at = 0; (at = header.find(marker, at)) != std::string::npos;) {
    at += marker.size();
    const std::string name = header.substr(at, header.find('(', at) - at);
    CHECK_MESSAGE(sweep.swept.contains(name), name);
  }
}

TEST_CASE("any input of any shape or type gives a status, before a run and during one") {
  const Context context(config());
  const std::vector<Shape> shapes{{}, {0}, {0, 3}, {2}, {3}, {2, 3}, {5, 2}, {3, 2, 2}, {1, 2, 1, 2, 1, 2}};
  const std::vector<int8_t> small{1, 0, 1, 2, 1, 3, 0, 1, 1, 2, 5, 1};
  const std::vector<uint64_t> vast(12, uint64_t{1} << 40);
  const Values halves(12, 0.5);
  for (const RunTask& task : problems()) {
    Posed posed(context, task);
    Solver& solver = posed.solver;
    const Values expected = posed.result();
    for (const keel_item* item : solver.items()) {
      if (item->role != KEEL_ROLE_INPUT) continue;
      for (const Shape& shape : shapes) {
        INFO(task.solver, ": ", std::string(item->name), " of shape ",
             fmt::format("({})", fmt::join(shape, ", ")));
        for (const keel_tensor& tensor :
             {keel::api::tensor_of(small.data(), shape), keel::api::tensor_of(vast.data(), shape),
              keel::api::tensor_of(halves.data(), shape)}) {
          // Such integers test the bounds of indices.
          if (tensor.data == vast.data() && item->type != KEEL_TYPE_INT) continue;
          if ((item->flags & KEEL_ITEM_LIVE) != 0) solver.prepare();
          if (keel_solver_set_input(solver.get(), item->name, &tensor) == KEEL_ERROR_ARGUMENT) {
            CHECK(posed.result() == expected);
          } else {
            attempt([&] { posed.result(); });
          }
          posed.problem.give_to(solver.unset(item->name));
        }
      }
    }
    CHECK_MESSAGE(posed.result() == expected, task.solver);
  }
}

TEST_CASE("calls in any order give statuses, and leave the problem as it was") {
  const Context context(config());
  std::minstd_rand random(8);
  for (const RunTask& task : problems()) {
    Posed posed(context, task);
    Solver& solver = posed.solver;
    const Values expected = posed.result();
    const auto items = solver.items();
    std::string saved;
    const auto any_name = [&] { return items[random() % items.size()]->name; };
    const auto read_any = [&] { solver.read<int32_t>(any_name()); };
    const std::vector<std::function<void()>> calls{
        [&] { solver.prepare(); },
        [&] { solver.advance(static_cast<int64_t>(random() % 5) - 1); },
        [&] { solver.run(); },
        [&] { solver.reset(); },
        [&] { solver.estimate(); },
        [&] { solver.local_planes(); },
        [&] { solver.fingerprint(); },
        [&] { solver.unset(any_name()); },
        [&] { solver.set(any_name(), "not a number"); },
        [&] { solver.text(any_name()); },
        [&] { solver.type(any_name()); },
        [&] { solver.set_profiling(random() % 2 == 0); },
        [&] { posed.problem.give_to(solver); },
        [&] { posed.problem.give_to(solver), solver.prepare(); },
        read_any,
        [&] { solver.on_progress([&](int64_t, int64_t) { return attempt(read_any), random() % 2 == 0; }); },
        [&] { solver.on_progress([&](int64_t, int64_t) { return solver.reset(), true; }); },
        [&] {
          std::ostringstream state;
          solver.save(state);
          saved = state.str();
        },
        [&] {
          std::istringstream state(saved.substr(0, saved.size() - random() % 2 * 100));
          solver.restore(state);
        }};
    for (int i = 0; i < 300; ++i) {
      const size_t call = random() % calls.size();
      INFO(task.solver, ": call ", i, " is of kind ", call);
      attempt(calls[call]);
    }
    posed.problem.give_to(solver.on_progress({}));
    solver.prepare();
    CHECK_MESSAGE(posed.result() == expected, task.solver);
  }
}

TEST_CASE("eight threads with their own contexts get the bits that one does") {
  std::array<std::vector<Values>, 8> results;
  std::array<std::string, 8> messages;
  {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < results.size(); ++i) {
      threads.emplace_back([&, i] {
        keel_solver_set_order(Solver(Context("cpu"), "fft").get(), static_cast<int32_t>(100 + i));
        keel::status_of([](const char*) {}, [&] { results[i] = all_results(config(0)); });
        messages[i] = keel_last_error();
      });
    }
  }
  const std::vector<Values> expected = all_results(config(0));
  for (size_t i = 0; i < results.size(); ++i) {
    CHECK_MESSAGE(results[i] == expected, messages[i]);
    expect_words(messages[i], {"order is " + std::to_string(100 + i)});
  }
}

TEST_CASE("10,000 contexts and solvers leave memory flat") {
  const Context lasting(config(0));
  const Values values{1, 2, 3, 4, 5, 6};
  const auto cycle = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const Context context(config(0));
      Solver solver(context, "probe");
      const keel::api::Steering steering(solver);
      solver.lend("values", values).run().read("values");
      if (i % 20 == 0) Posed(lasting, problems()[i / 20 % problems().size()]).result();
    }
    return std::pair(tools::heap_bytes(), lasting.devices()[0]);
  };
  const auto [early_heap, early] = cycle(1000);
  const auto [late_heap, late] = cycle(9000);
  // The least block that malloc gives is 32 bytes, so one lost in each cycle would be 288,000.
  CHECK(late_heap < early_heap + 100'000);
  CHECK(late.used_bytes == early.used_bytes);
  // Others may be using the device too.
  if (late.device.type == KEEL_DEVICE_CUDA) WARN(late.available_bytes >= early.available_bytes);
}

TEST_CASE_FIXTURE(Desk, "a host's locale with a decimal comma changes nothing") {
  const std::vector<Values> expected = all_results(config());
  write("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  // It warns of the other categories, and writes them all the same.
  tools::run_program({"localedef", "--force", "--inputfile", path("source"), path("comma")}, path("log"));
  setenv("LOCPATH", path("").c_str(), 1);
  const std::locale comma(std::locale::classic(), "comma", std::locale::numeric);
  const std::unique_ptr<const std::locale, void (*)(const std::locale*)> restore(
      &std::locale::classic(), [](const std::locale* classic) { std::locale::global(*classic); });
  std::locale::global(comma);
  REQUIRE((std::to_string(0.5) == "0,500000" && (std::ostringstream() << 1234).str() == "1.234"));

  keel_context_config uncached = config();
  uncached.cache_dir = "";
  CHECK(all_results(uncached) == expected);
  Posed posed(Context(config()), problems()[0]);
  expect_refusal({"`dx` is -1234.5;"}, [&] { posed.solver.set("dx", "-1234.5"); });
  expect_refusal({"`dx` is 0,5"}, [&] { posed.solver.set("dx", "0,5"); });
  keel::api::Steering steering(posed.solver.set("p_source_input", 1).prepare());
  steering.set("p_source_input", 1234.5);
  posed.result();
  CHECK(std::string(steering.log().at(0).text) == "1234.5");
  CHECK(std::string(std::setlocale(LC_NUMERIC, nullptr)) == "comma");
}

TEST_CASE_FIXTURE(Desk, "a host may unload Keel, load it again, and exit with live handles") {
  const Words words{"env", "ASAN_OPTIONS=detect_leaks=0", KEEL_TEST_GUEST, KEEL_TEST_LIBRARY, devices()};
  CHECK(tools::run_program(words, path("log")) == 0);
  CHECK(read("log") == "");
}

TEST_CASE_FIXTURE(Desk, "on a full disk, every command keeps its earlier output") {
  std::string points = random_rows(400, 2);
  std::ranges::replace(points, ';', '\n');
  write("points.csv", points);
  std::string matrix = "%%MatrixMarket matrix coordinate real general\n400 400 400\n";
  for (int i = 1; i <= 400; ++i) matrix += fmt::format("{0} {0} {0}\n", i);
  write("a.mtx", matrix);
  std::string mesh = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n200\n";
  for (int i = 0; i < 200; ++i) mesh += fmt::format("{} {} {} 0\n", i + 1, i / 2, i % 2);
  mesh += "$EndNodes\n$Elements\n199\n199 1 2 2 1 1 2\n";
  for (int i = 1; i < 199; ++i) mesh += fmt::format("{0} 2 2 1 1 {0} {1} {2}\n", i, i + 1, i + 2);
  write("a.msh", mesh + "$EndElements\n");
  write("job.json",
        R"({"Nx": 30, "Ny": 30, "dx": 1e-4, "Nt": 3, "c0": 1500, "rho0": 1000, "p_source_index": [70],
                        "p_source_input": [1], "outputs": ["p_final"]})");

  const auto expect = [&](const std::string& file, const Words& words) {
    INFO(words[0], " to ", file);
    write(file, "earlier");
    const Words device = words[0] == "view" ? Words{} : Words{"--devices", devices()};
    expect_words(keel(1, words + device, "ulimit -f 1; exec >/dev/null;"), {"cannot write", file});
    CHECK(read(file) == "earlier");
  };
  for (const char* file : {"n.csv", "n.npz", "n.h5"})
    expect(file, {"neighbors", "points.csv", "--knn", "3", "-o", file});
  for (const char* file : {"f.npy", "f.png"})
    expect(file, {"fractal", "vicsek", "--level", "5", "--steps", "1", "-o", file});
  expect("p.csv", {"pairs", "points.csv", "--bins", "300", "--max", "1", "-o", "p.csv"});
  expect("x.mtx", {"solve", "a.mtx", "-o", "x.mtx"});
  expect("u.vtu", {"fem", "a.msh", "--dirichlet", "2=1", "--source", "1", "-o", "u.vtu"});
  expect("u.h5", {"ultrasound", "job.json", "-o", "u.h5"});
  expect("v.png", {"view", "points.csv", "-o", "v.png"});
  // The first file fits, and must wait for the second.
  write("total.npy", "earlier");
  expect("state.npy", {"run", "diffusion", "--set", "domain=vicsek", "--set", "level=5", "--steps", "1",
                       "--out", "total=total.npy", "--out", "state=state.npy"});
  CHECK(read("total.npy") == "earlier");
}

}  // namespace test

/// glibc's newlocale leaks its copy of LOCPATH.
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:argz_add_sep";
}
