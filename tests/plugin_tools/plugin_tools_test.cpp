// `keel run`, `keel check-plugin` and the loader, on a plugin in plain C and its faulty variants.
#include "io/npy.hpp"
#include "plugin_tools/desk.hpp"
#include "run/commands.hpp"

#include <keel/steering.hpp>

#include <algorithm>
#include <numeric>

namespace test {
namespace {

using Values = std::vector<double>;

struct Bench : Desk {
  /// A copy of tests/plugins/faulty.c, which takes its fault from its name.
  std::string plugin(const std::string& fault, const std::string& kind = "cpu") const {
    return write(fault + "." + kind + ".so", file_text(KEEL_TEST_FAULTY));
  }

  template <class T>
  std::string npy(const std::string& name, const std::string& fields, const std::vector<T>& values) const {
    const std::string header = "{" + fields + "}\n";
    return write(name,
                 std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
                     std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
  }

  Values array(const std::string& name) const { return tools::NpyArray(path(name), true).values<double>(); }

  std::string run(int status, const Words& words) const {
    return keel(status, Words{"run", "--devices", devices()} + words);
  }

  /// What the probe plugin is given by `--set values=TEXT`.
  Values echo(const std::string& text) const {
    run(0, {"probe", "--plugin-path", KEEL_TEST_PLUGINS, "--set", "values=" + text, "--steps", "0", "--set",
            "steps=1", "--out", "gathered=echo.npy"});
    return array("echo.npy");
  }

  static Context context_with(const std::string& plugins, const char* list = "cpu") {
    keel_context_config chosen = config();
    chosen.devices = list;
    chosen.plugin_path = plugins.c_str();
    return Context(chosen);
  }
};

void expect_usable(const Context& context) {
  Solver solver(context, "domain_map");
  CHECK(solver.set("domain", "vicsek").set("level", 3).run().read("cell_count")[0] == 125);
}

}  // namespace

TEST_CASE_FIXTURE(Bench, "run takes a plugin by a relative path, and writes its outputs") {
  plugin("sound");
  std::vector<int16_t> start(1000);
  std::iota(start.begin(), start.end(), -8);
  npy("in put.npy", "'descr': '<i2', 'fortran_order': False, 'shape': (1000,)", start);
  for (const char* place : {".", "sound.cpu.so"}) {
    const Words words{"run",           "decay", "--devices", "cpu,cpu",
                      "--plugin-path", place,   "--set",     "start=in put.npy"};
    expect_words(keel(0, words + Words{"--set", "rate=1", "--set", "rate = 0.25", "--set", "steps=9",
                                       "--steps", "2", "--out", "values=x.npy"}),
                 {"2 of 9 steps", "float32 (1000)"});
    CHECK((array("x.npy")[0] == -0.5 && array("x.npy")[999] == 991.0 / 16));
    expect_words(keel(0, words + Words{"--steps", "010", "--out", "values"}),
                 {"10 steps", "values: -0.0078125 "});
  }
  expect_words(keel(0, {"run", "decay", "--plugin-path", ".", "--help"}),
               {"--steps", "--set rate=VALUE  [1/step; real; at least 0; at most 1; default 0.5; live]",
                "--out values="});
  expect_words(keel(0, {"run", "decay", "--plugin-path", "."}), {"6 steps", "on cpu", "add --out"});
  expect_words(keel(0, {"describe", "decay", "--plugin-path", "."}),
               {"default 0.5; live | A factor \\|r\\|. |"});
  expect_words(keel(0, {"plugins", "--plugin-path", "."}), {"Geometric decay.", "CPU only", "ultrasound"});
}

TEST_CASE_FIXTURE(Bench, "run reads lists, and arrays of every usual type and order") {
  CHECK(echo("0.01, +2,-3e2") == Values{0.01, 2, -300});
  CHECK(echo("1,2;3,4;5,6") == Values{1, 2, 3, 4, 5, 6});
  CHECK(tools::NpyArray(path("echo.npy")).view().shape_text() == "(3, 2)");
  const auto file = [&]<class T>(const std::string& type, const std::string& rest,
                                 const std::vector<T>& values) {
    return echo(npy("a.npy", "'descr': '" + type + "', 'fortran_order': " + rest, values));
  };
  CHECK(file(">i2", "True, 'shape': (3, 2)", std::vector<uint8_t>{0, 1, 0, 2, 1, 0, 255, 254, 0, 5, 0, 6}) ==
        Values{1, -2, 2, 5, 256, 6});
  CHECK(file(">f4", "False, 'shape': (3,)", std::vector<uint8_t>{63, 192, 0, 0, 193, 32, 0, 0, 0, 0, 0, 0}) ==
        Values{1.5, -10, 0});
  CHECK(file("<f2", "False, 'shape': (4,)", std::vector<uint16_t>{0x3c00, 0xc100, 1, 0x7bff}) ==
        Values{1, -2.5, 0x1p-24, 65504});
  CHECK(file("|b1", "False, 'shape': (3,)", std::vector<uint8_t>{1, 0, 1}) == Values{1, 0, 1});
  CHECK(file("<c16", "True, 'shape': (3, 2)", Values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}) ==
        Values{1, 2, 7, 8, 3, 4, 9, 10, 5, 6, 11, 12});
}

TEST_CASE_FIXTURE(Bench, "run writes each output in its own type, even an empty one") {
  const Words points{"neighbors", "--set", "positions=0,0;3,4;3,5", "--set"};
  expect_words(run(0, points + Words{"k=1", "--out", "ids=i.npy", "--out", "distances=d.npy"}),
               {"int32 (3, 1)", "float64 (3, 1)"});
  CHECK((array("i.npy") == Values{1, 2, 1} && array("d.npy") == Values{5, 1, 1}));
  run(0, points + Words{"radius=0.5", "--out", "ids=i.npy"});
  CHECK(array("i.npy").empty());
  expect_words(run(0, {"domain_map", "--set", "domain=sierpinski-triangle", "--set", "level=39", "--out",
                       "cell_count"}),
               {"cell_count: 4052555153018976267\n"});
}

TEST_CASE_FIXTURE(Bench, "a run that fails names the cause, and leaves earlier outputs whole") {
  write("x.npy", "earlier");
  write("b.csv", "1,2,3\n4,5,6\n7,8,9\n");
  npy("b.npy", "'descr': '<f8', 'fortran_order': False, 'shape': (3,)", Values{1, 2, 3});
  npy("vast.npy", "'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)", Values{1});
  const Words system{"sparse",
                     "--set",
                     "row_starts=0,2,5,7",
                     "--set",
                     "columns=0,1,0,1,2,1,2",
                     "--set",
                     "values=2,-1,-1,2,-1,-1,2",
                     "--set",
                     "rhs=b.npy",
                     "--out",
                     "x=x.npy"};
  const auto expect = [&](const Words& flags, const Words& words) {
    expect_words(run(1, system + flags), words);
    CHECK(read("x.npy") == "earlier");
  };
  expect({"--set", "method=jacobi", "--set", "max_iterations=2"}, {"converge"});
  expect({"--set", "tolerence=1"}, {"did you mean `tolerance`?"});
  expect({"--set", "tolerance"}, {"NAME=VALUE"});
  expect({"--set", "tolerance=0,5"}, {"`tolerance` is 0,5"});
  expect({"--set", "columns=0,1.5"}, {"`columns`", "whole numbers"});
  expect({"--set", "rhs=1,2;3"}, {"row 2 of input `rhs` has length 1; expected 2"});
  expect({"--set", "rhs=1 2 3"}, {"`rhs` is 1 2 3", "a list such as"});
  expect({"--set", "rhs=none.npy"}, {"none.npy", "No such file"});
  expect({"--set", "rhs=b.csv"}, {"b.csv", "not an NPY file"});
  expect({"--set", "rhs=vast.npy"}, {"vast.npy", "shorter"});
  expect({"--out", "histroy=h.npy"}, {"did you mean `history`?"});
  expect({"--out", "history=h.csv"}, {"NAME=FILE.npy"});
  expect({"--out", "history=./x.npy"}, {"two outputs"});
  expect({"--out", "history=b.npy"}, {"also an input"});
  expect({"--out", "history=none/h.npy"}, {"none/h.npy"});
  expect({"--plugin-path", "none"}, {"there is no none"});
  run(1, {"neighbors", "--set", "positions=0,0;3,4", "--set", "k=1", "--out", "ids=x.npy", "--out",
          "offsets=o.npy"});
  CHECK(read("x.npy") == "earlier");
  run(0, system);
  CHECK(relative_error(array("x.npy"), Values{2.5, 4, 3.5}) < 1e-9);
}

TEST_CASE_FIXTURE(Bench, "check-plugin passes a sound plugin, and says what it could not check") {
  plugin("sound");
  expect_words(keel(0, {"check-plugin", "sound.cpu.so"}),
               {"not checked CUDA module", "each of 2,", "14 passed, 0 failed, 1 not checked"});
  expect_words(keel(1, {"check-plugin", KEEL_TEST_PLUGINS "/probe.cpu.so", "--devices", "cpu"}),
               {"`values` is required", "--set", "not checked leaks", "no solver of"});
  expect_words(keel(1, {"check-plugin", "sound.cpu.so", "--set", "rat=1"}), {"did you mean `rate`?"});
  expect_words(keel(1, {"check-plugin", "sound.cpu.so", "--solver", "other"}), {"expected one of: decay"});
  expect_words(keel(1, {"check-plugin", "sound.cpu.so", "--devices", "gpu"}), {"`gpu` is unknown"});
}

TEST_CASE_FIXTURE(Bench, "check-plugin finds each fault") {
  npy("start.npy", "'descr': '<f8', 'fortran_order': False, 'shape': (1000,)", Values(1000, 3));
  plugin("unlike", "cuda");
  const auto expect = [&](const std::string& fault, const std::string& check, const std::string& reason,
                          const Words& flags = {}) {
    const bool later = std::ranges::count(tools::check_names(), check) > 0;
    const Words words{"check-plugin", plugin(fault), "--devices", "cpu", "--only", later ? check : "guest"};
    const std::string report = keel(1, words + flags);
    const size_t start = report.find("FAILED      " + check);
    REQUIRE_MESSAGE(start != std::string::npos, fault, ": ", report);
    expect_words(report.substr(start, report.find('\n', start) - start), {reason});
    expect_words(report, {" failed, ", "does not conform"});
  };
  expect("crashing_entry", "ABI", "loading it: it crashed");
  expect("later_abi", "ABI", "has plugin ABI 2");
  expect("unlike", "CUDA module", "differs from its CPU module in `rate`");
  expect("no_help", "schema", "`rate` has no help");
  expect("crash", "plain-run", "it crashed: Segmentation fault");
  expect("exit", "plain-run", "it exited with status 0");
  expect("hang", "plain-run", "it hung", {"--seconds", "1"});
  expect("missing_row", "plain-run", "the parts gave 999 of rows [0, 1000)");
  expect("no_lanes", "plain-run", "a wrong piece of output `values`");
  expect("first_rows", "life-cycle", "reading by rows");
  expect("kept_input", "life-cycle", "overwritten", {"--set", "start=start.npy", "--steps", "1"});
  expect("unwritten", "fresh-memory", "entry 1 of output `values` is 0, and in a plain run");
  expect("low_estimate", "estimate", "256 bytes, and prepare holds 8192");
  expect("no_reset", "reset", "after a reset");
  expect("one_step_a_call", "cancel", "after a cancel");
  expect("bad_update", "live-items", "entry 2 of output `values`");
  expect("no_restore", "saved-state", "restored");
  expect("one_device", "devices", "on cpu,cpu: output `values` differs by 0.5");
  expect("pool_leak", "leaks", "8192 bytes of pool memory");
  expect("overrun", "leaks", "outside a pool block");
  if (tools::heap_bytes() > 0) expect("heap_leak", "leaks", "malloc or new");
  expect("failure_leak", "failed-allocations", "allocation 2 of 2 fails once: 4096 bytes");
  expect("unchecked_allocation", "failed-allocations", "allocation 1 of 2 fails once: it crashed");
  expect("wrong_status", "failed-allocations", "expected KEEL_ERROR_MEMORY");
  expect("rounding", "guest", "floating-point mode");
}

TEST_CASE_FIXTURE(Bench, "a plugin that cannot be loaded is named with its fault, and the rest still work") {
  const auto expect = [&](const std::string& module, const std::string& fault) {
    const Context context = context_with(module);
    expect_error(KEEL_ERROR_UNAVAILABLE, {module, fault}, [&] { const Solver solver(context, "decay"); });
    expect_usable(context);
  };
  expect(plugin("later_abi"), "has plugin ABI 2, and this Keel has 1; use a newer Keel");
  expect(plugin("later_host"), "needs services that this Keel lacks");
  expect(plugin("null_entry"), "returned NULL");
  expect(plugin("throwing_entry"), "threw from keel_plugin_entry: throwing_entry");
  expect(plugin("no_advance"), "NULL for `advance`");
  expect(plugin("item_size"), "struct_size 0 in item 1");
  expect(plugin("null_unit"), "`rate` has a NULL string");
  expect(plugin("twice"), "`rate` is declared twice");
  expect(plugin("empty_range"), "`rate` has minimum 2 and maximum 1");
  expect(plugin("bad_default"), "the default of option `rate` is 0,5");
  expect(plugin("sound", "cuda"), "name the .cpu.so");
  expect(path("absent.cpu.so"), "no such file");
  expect("relative/folder", "not absolute");
  expect(write("text.cpu.so", "not a module"), "not a shared library");

  const std::string whole = file_text(KEEL_TEST_FAULTY);
  for (const size_t size : {100, 2000, 4097, 9000})
    expect(write("short.cpu.so", whole.substr(0, size)), "cut short");
  const auto renaming = [&](const std::string& from, const std::string& to) {
    return std::string(whole).replace(whole.find(from), from.size(), to);
  };
  expect(write("needy.cpu.so", renaming("libstdc++.so", "libabsent.so")), "libabsent.so");
  expect(write("other.cpu.so", renaming("keel_plugin_entry", "some_other_symbol")),
         "does not export keel_plugin_entry");

  // What follows the end of its shorter struct is not read.
  plugin("version_1");
  const Context context = context_with(path("later_abi.cpu.so") + ":" + path("version_1.cpu.so"));
  CHECK(Solver(context, "decay").run().read("values")[64] == 1);
}

TEST_CASE_FIXTURE(Bench, "a change that is refused but half made leaves no trace") {
  for (const char* fault : {"version_1", "lone_refusal"}) {
    Solver solver(context_with(plugin(fault), "cpu,cpu"), "decay");
    const Values ones(1000, 1);
    const Values twos(1000, 2);
    solver.lend("start", ones).prepare();
    expect_refusal({"too late"}, [&] { solver.lend("start", twos); });
    expect_error(KEEL_ERROR_STATE, {"not prepared"}, [&] { solver.reset(); });
    CHECK(solver.run().read<double>("values") == Values(1000, 1.0 / 64));
  }
}

TEST_CASE_FIXTURE(Bench, "the CPU's pool refuses more than is free, which the system would grant") {
  const Context context = context_with(plugin("greedy"));
  Solver solver(context, "decay");
  // It asks for as many MiB as it has steps.
  solver.set("steps", context.devices()[0].available_bytes / 10 * 11 >> 20).prepare();
  expect_error(KEEL_ERROR_MEMORY, {"cannot allocate", "left"}, [&] { solver.advance(1); });
  expect_error(KEEL_ERROR_STATE, {"reset or prepare"}, [&] { solver.advance(1); });
  expect_error(KEEL_ERROR_MEMORY, {"cannot allocate"}, [&] { solver.run(); });
  CHECK(solver.reset().read("values")[7] == 7);
}

TEST_CASE_FIXTURE(Bench, "a plugin that throws or breaks a rule, in any call, fails alone") {
  const auto use = [](const Context& context) {
    Solver solver(context, "decay");
    std::stringstream state;
    solver.prepare().advance(1).save(state);
    keel::api::Steering steering(solver.restore(state));
    steering.set("rate", 0.25);
    solver.run().read("values");
  };
  const auto expect = [&](const std::string& fault, const std::string& message) {
    for (const char* list : {"cpu", "cpu,cpu"}) {
      const Context context = context_with(path(fault + ".cpu.so"), list);
      const uint64_t idle = context.devices()[0].used_bytes;
      expect_error(message.empty() ? KEEL_OK : KEEL_ERROR_SOLVER, {message}, [&] { use(context); });
      CHECK(context.devices()[0].used_bytes == idle);
      expect_usable(context);
    }
  };
  for (const std::string call : {"estimate", "prepare", "advance", "task", "update", "reset", "shape", "read",
                                 "state_name", "restore"}) {
    plugin("throwing_" + call);
    expect("throwing_" + call, "throwing_" + call);
  }
  for (const auto& [fault, message] : {std::pair{"throwing_destroy", ""},
                                       {"odd_status", "status -1"},
                                       {"odd_rank", "100 axes"},
                                       {"too_many_steps", "took 2 steps"}}) {
    plugin(fault);
    expect(fault, message);
  }
}

}  // namespace test
