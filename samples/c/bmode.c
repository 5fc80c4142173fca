/* Scans a phantom with a cyst in it, with a 128-element array, and writes a B-mode picture.
 * It fires steered plane waves into one plan, and adds up their delay-and-sum images.
 *
 *     bmode [PICTURE.pgm [TRANSMITS]] */
#include "check.h"

#include <complex.h>
#include <math.h>

enum { DEPTH = 200, WIDTH = 264, ELEMENTS = 128, STEPS = 1440, STEPS_PER_CYCLE = 15, CYCLES = 3 };
static const double PI = 3.141592653589793;
static const double SPACING = 0.125e-3;
static const double PITCH = 0.25e-3;
static const double SPEED = 1540;
static const double FREQUENCY = 3e6;
/* In grid points. x is the depth, and the array lies along y at x = 0. */
static const double CYST_X = 110, CYST_Y = 132, CYST_RADIUS = 32;

static float density[WIDTH][DEPTH];
static float echoes[STEPS][ELEMENTS];
static float complex baseband[ELEMENTS][STEPS];
static float complex image[DEPTH][WIDTH];

/* Speckle comes from small changes in density. The cyst, and a layer of gel, have none. */
static void make_phantom(void) {
  uint32_t random = 1;
  for (int y = 0; y < WIDTH; ++y) {
    for (int x = 0; x < DEPTH; ++x) {
      random = random * 1664525 + 1013904223;
      const int inside = x > 16 && x < DEPTH - 1 && y > 0 && y < WIDTH - 1;
      const int scatters = inside && hypot(x - CYST_X, y - CYST_Y) > CYST_RADIUS;
      density[y][x] = (float)(1000 + (scatters ? 40 * (random / 4294967296.0 - 0.5) : 0));
    }
  }
}

/* Mixes each channel down, and averages over a cycle to leave its complex envelope. */
static void demodulate(void) {
  for (int e = 0; e < ELEMENTS; ++e) {
    for (int n = STEPS_PER_CYCLE / 2; n < STEPS - STEPS_PER_CYCLE / 2; ++n) {
      baseband[e][n] = 0;
      for (int m = n - STEPS_PER_CYCLE / 2; m <= n + STEPS_PER_CYCLE / 2; ++m) {
        baseband[e][n] += echoes[m][e] * cexpf((float)(-2 * PI * m / STEPS_PER_CYCLE) * I);
      }
    }
  }
}

static void add_to_image(double angle, const double (*positions)[2], const double* delays) {
  for (int x = 1; x < DEPTH; ++x) {
    for (int y = 0; y < WIDTH; ++y) {
      /* When the middle of the burst passes this point. */
      const double lit = delays[0] + CYCLES / FREQUENCY / 2 +
                         (x * SPACING * cos(angle) + (y * SPACING - positions[0][1]) * sin(angle)) / SPEED;
      for (int e = 0; e < ELEMENTS; ++e) {
        const double aside = (y * SPACING - positions[e][1]) / (x * SPACING);
        const double cycles = (lit + x * SPACING * hypot(1, aside) / SPEED) * FREQUENCY;
        const long step = lround(cycles * STEPS_PER_CYCLE);
        if (fabs(aside) > 0.6 || step >= STEPS) continue;
        image[x][y] += baseband[e][step] * (float)cos(aside / 0.6 * PI / 2) *
                       cexpf((float)(2 * PI * cycles) * I) / (float)x;
      }
    }
  }
}

/* The root mean square of the image on a disc. */
static double level(double centre_y) {
  double sum = 0;
  int count = 0;
  for (int x = 0; x < DEPTH; ++x) {
    for (int y = 0; y < WIDTH; ++y) {
      if (hypot(x - CYST_X, y - centre_y) > 0.7 * CYST_RADIUS) continue;
      sum += pow(cabsf(image[x][y]), 2);
      ++count;
    }
  }
  return sqrt(sum / count);
}

static int write_picture(const char* path, double brightest) {
  FILE* file = fopen(path, "wb");
  if (file == NULL) return 0;
  fprintf(file, "P5 %d %d 255\n", WIDTH, DEPTH);
  for (int x = 0; x < DEPTH; ++x) {
    for (int y = 0; y < WIDTH; ++y) {
      const double decibels = 20 * log10(cabsf(image[x][y]) / brightest);
      fputc((int)(255 * fmin(1, fmax(0, 1 + decibels / 45))), file);
    }
  }
  return fclose(file) == 0;
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "bmode.pgm";
  const int transmits = argc > 2 ? atoi(argv[2]) : 9;
  make_phantom();

  const double centre[] = {0, (WIDTH - 1) * SPACING / 2};
  double direction[] = {1, 0};
  double positions[ELEMENTS][2];
  double delays[ELEMENTS];
  const int64_t grid[] = {WIDTH, DEPTH}, channels[] = {STEPS, ELEMENTS}, vectors[] = {ELEMENTS, 2};
  const keel_tensor map = keel_tensor_of(density, KEEL_FLOAT32, 2, grid);
  const keel_tensor place = keel_tensor_of(centre, KEEL_FLOAT64, 1, vectors + 1);
  const keel_tensor steering = keel_tensor_of(direction, KEEL_FLOAT64, 1, vectors + 1);
  const keel_tensor channel_data = keel_tensor_of(echoes, KEEL_FLOAT32, 2, channels);
  const keel_tensor position_table = keel_tensor_of(positions, KEEL_FLOAT64, 2, vectors);
  const keel_tensor delay_table = keel_tensor_of(delays, KEEL_FLOAT64, 1, vectors);

  keel_context* context;
  keel_solver* solver;
  check(keel_context_create(NULL, &context));
  check(keel_solver_create(context, "ultrasound", &solver));
  check(keel_solver_set_int(solver, "Nx", DEPTH));
  check(keel_solver_set_int(solver, "Ny", WIDTH));
  check(keel_solver_set_int(solver, "Nt", STEPS));
  check(keel_solver_set_real(solver, "dx", SPACING));
  check(keel_solver_set_real(solver, "dt", 1 / (FREQUENCY * STEPS_PER_CYCLE)));
  check(keel_solver_set_real(solver, "c0", SPEED));
  check(keel_solver_set_input(solver, "rho0", &map));
  check(keel_solver_set_text(solver, "array", "linear"));
  check(keel_solver_set_int(solver, "array_elements", ELEMENTS));
  check(keel_solver_set_real(solver, "array_pitch", PITCH));
  check(keel_solver_set_input(solver, "element_position", &place));
  check(keel_solver_set_real(solver, "frequency", FREQUENCY));
  check(keel_solver_set_int(solver, "cycles", CYCLES));
  check(keel_solver_set_real(solver, "element_pressure", 1e5));
  check(keel_solver_set_input(solver, "steering", &steering));
  check(keel_solver_request_output(solver, "p_elements"));
  check(keel_solver_prepare(solver));
  check(keel_solver_read_output(solver, "element_positions", &position_table));
  check(keel_solver_stream_output(solver, "p_elements", &channel_data, NULL, NULL));

  for (int transmit = 0; transmit < transmits; ++transmit) {
    const double angle = (transmit - (transmits - 1) / 2.0) * 0.04;
    direction[0] = cos(angle);
    direction[1] = sin(angle);
    check(keel_solver_set_input(solver, "steering", &steering));
    check(keel_solver_reset(solver));
    check(keel_solver_run(solver));
    check(keel_solver_read_output(solver, "element_delays", &delay_table));
    demodulate();
    add_to_image(angle, (const double(*)[2])positions, delays);
  }
  keel_solver_destroy(solver);
  keel_context_destroy(context);

  const double speckle = level(CYST_Y - 2 * CYST_RADIUS);
  if (!write_picture(path, 3 * speckle)) {
    perror(path);
    return 1;
  }
  printf("Wrote %s; the cyst is %.0f dB darker than the tissue\n", path, 20 * log10(speckle / level(CYST_Y)));
  return 0;
}
