// A stand-in for NVML, with two cards: a desktop one on bus 0x0a, and one on
// bus 0x41 that can read little. With OLD defined, it lacks the later calls.
// THROTTLED is the desktop card's mask of throttle reasons.
#include <stdio.h>

enum { OK, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, NOT_FOUND = 6, NO_DRIVER = 9, VERSION_MISMATCH = 25 };

typedef unsigned long long u64;
typedef struct { int sparse; } card;

static card desktop = {0}, sparse = {1};
static int started;

int nvmlInit_v2(void) {
#ifdef NO_MODULE
  return NO_DRIVER;
#endif
  started = 1;
  return OK;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, card **found) {
  unsigned domain, bus, device;
  if (!started) return UNINITIALIZED;
  if (sscanf(address, "%x:%x:%x", &domain, &bus, &device) != 3) return INVALID_ARGUMENT;
  *found = bus == 0x0a ? &desktop : bus == 0x41 ? &sparse : NULL;
  return *found ? OK : NOT_FOUND;
}

int nvmlDeviceGetTemperature(card *c, int sensor, unsigned *celsius) {
  *celsius = c->sparse ? 40 : 61;
  return sensor == 0 ? OK : INVALID_ARGUMENT;
}

int nvmlDeviceGetPowerUsage(card *c, unsigned *milliwatts) {
  *milliwatts = 250500;
  return c->sparse ? NOT_SUPPORTED : OK;
}

int nvmlDeviceGetPowerManagementLimit(card *c, unsigned *milliwatts) {
  *milliwatts = 260000;
  return c->sparse ? NOT_SUPPORTED : OK;
}

int nvmlDeviceGetFanSpeed(card *c, unsigned *percent) {
  *percent = c->sparse ? 0 : 55;
  return OK;
}

int nvmlDeviceGetClockInfo(card *c, int domain, unsigned *megahertz) {
  static const unsigned graphics_sm_memory_video[] = {1980, 1975, 2619, 1755};
  *megahertz = graphics_sm_memory_video[domain];
  return c->sparse ? NOT_SUPPORTED : OK;
}

struct memory { u64 total, free, used; };

int nvmlDeviceGetMemoryInfo(card *c, struct memory *memory) {
  *memory = (struct memory){80ull << 30, 73ull << 30, 7ull << 30};
  return c->sparse ? NOT_SUPPORTED : OK;
}

#ifndef OLD

struct memory_v2 { unsigned version; u64 total, reserved, free, used; };

int nvmlDeviceGetMemoryInfo_v2(card *c, struct memory_v2 *memory) {
  if (memory->version != (sizeof *memory | 2 << 24)) return VERSION_MISMATCH;
  *memory = (struct memory_v2){memory->version, 80ull << 30, 1ull << 30, 73ull << 30, 6ull << 30};
  return c->sparse ? NOT_SUPPORTED : OK;
}

int nvmlDeviceGetTotalEnergyConsumption(card *c, u64 *millijoules) {
  *millijoules = 9000000000000;
  return c->sparse ? NOT_SUPPORTED : OK;
}

#ifndef THROTTLED
#define THROTTLED 0x4
#endif

int nvmlDeviceGetCurrentClocksThrottleReasons(card *c, u64 *reasons) {
  *reasons = THROTTLED;
  return c->sparse ? NOT_SUPPORTED : OK;
}

struct field {
  unsigned id, scope;
  long long timestamp, latency;
  int type, result;
  union { double d; unsigned ui; u64 ull; } value;
};

int nvmlDeviceGetFieldValues(card *c, int count, struct field *field) {
  if (count != 1 || field->id != 82 || field->scope != 0) return INVALID_ARGUMENT;
  *field = (struct field){82, 0, -1, -1, .type = 1, .result = c->sparse ? NOT_SUPPORTED : OK, .value.ull = -1};
  field->value.ui = 74; // the union's other half is left as rubbish
  return OK;
}

#endif
