// How a kernel finds its place in a table that is split over several buffers, as
// OpenCL may require. CUDA never splits a table.
//
// Items may be of any size. A kernel reads a row at a time, which is row_items
// consecutive items: 2 for Ethash's page, and 4 for ProgPoW's entry. The host splits
// a table only between rows.

typedef struct {
  GLOBAL const Quad *first, *second, *third, *fourth;
  bool split;  // If this is the constant false, the compiler drops the choice of buffer.
} Parts;

// The table in an entry point's INPUTS.
#define INPUT_PARTS {input, input1, input2, input3, true}

INLINE Parts one_buffer(GLOBAL const Quad *buffer) {
  Parts parts = {buffer, buffer, buffer, buffer, false};
  return parts;
}

// Whether a table of so many rows is known to be in one buffer. Choosing among four
// buffers costs Ethash 1.5% on an H100, so a kernel branches on this, and under OpenCL
// a card has the reads compiled both ways. A CPU has only the general way, because
// compiling is what takes time there.
INLINE bool in_one_buffer(CONSTANT Launch *launch, u32 rows, u32 row_items) {
#if ON_PROCESSOR
  return false;
#elif defined(__OPENCL_VERSION__)
  return rows <= launch->part_items / row_items;
#else
  return true;
#endif
}

// A row's buffer, and the row's index from the start of that buffer.
typedef struct {
  GLOBAL const Quad *part;
  u32 row;
} Place;

INLINE Place locate(CONSTANT Launch *launch, Parts parts, u32 row, u32 row_items) {
  GLOBAL const Quad *part = parts.first;
  if (parts.split) {
    u32 part_rows = launch->part_items / row_items;
    if (row >= part_rows) part = parts.second, row -= part_rows;
    if (row >= part_rows) part = parts.third, row -= part_rows;
    if (row >= part_rows) part = parts.fourth, row -= part_rows;
  }
  Place place = {part, row};
  return place;
}
