// The holes for a variant and a period's program. Each is a comment that starts
// with "splice", which splice.go replaces: in the PTX for CUDA, where the compiler
// has turned its operands into the names of registers, and in this text for OpenCL.

#if CAPABILITY >= 60

INLINE u32 register_count(void) {
  u32 count;
  asm("/* splice registers %0 */" : "=r"(count));
  return count;
}

// Whether the variant is ProgPowZ's kind: see shortSeed in ../variant.go.
INLINE bool has_short_seed(void) {
  u32 flag;
  asm("/* splice short_seed %0 */" : "=r"(flag));
  return flag;
}

#define EIGHT(m) "+r"((m)[0]), "+r"((m)[1]), "+r"((m)[2]), "+r"((m)[3]), "+r"((m)[4]), "+r"((m)[5]), "+r"((m)[6]), "+r"((m)[7])
#define REGISTERS(m) EIGHT(m), EIGHT(m + 8), EIGHT(m + 16), EIGHT(m + 24)

INLINE u32 shared_address(SHARED const u32 *word) {
#ifdef __OPENCL_VERSION__
  return (size_t)word;
#else
  return (u64)(__attribute__((address_space(3))) const u32 *)word;
#endif
}

// All of the program but its last four steps, which are merge_entry. Table points
// at the first word of the thread's copy.
INLINE void run_program(u32 m[MAX_REGISTERS], SHARED const u32 *table) {
  asm volatile(
      "/* splice program %0 %1 %2 %3 %4 %5 %6 %7 %8 %9 %10 %11 %12 %13 %14 %15 %16 %17 %18 %19 %20 %21 %22 %23 %24 %25 %26 %27 %28 %29 %30 %31 %32 */"
      : REGISTERS(m) : "r"(shared_address(table)) : "memory");
}

INLINE void merge_entry(u32 m[MAX_REGISTERS], Quad entry) {
  u32 g[4];
  unpack(g, entry);
  asm volatile(
      "/* splice entry %0 %1 %2 %3 %4 %5 %6 %7 %8 %9 %10 %11 %12 %13 %14 %15 %16 %17 %18 %19 %20 %21 %22 %23 %24 %25 %26 %27 %28 %29 %30 %31 %32 %33 %34 %35 */"
      : REGISTERS(m) : "r"(g[0]), "r"(g[1]), "r"(g[2]), "r"(g[3]));
}

#else

INLINE u32 register_count(void) { return /* splice c_registers */; }
INLINE bool has_short_seed(void) { return /* splice c_short_seed */; }

INLINE void run_program(u32 m[MAX_REGISTERS], SHARED const u32 *table) {
  /* splice c_program */
}

INLINE void merge_entry(u32 m[MAX_REGISTERS], Quad entry) {
  u32 g[4];
  unpack(g, entry);
  /* splice c_entry */
}

#endif
