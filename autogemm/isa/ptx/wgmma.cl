// Products that four warps issue together and that run asynchronously, on boxes as the TMA leaves
// them. EmitWgmma in matrix_instructions.cpp writes the functions that start them.

#include "formats/formats.cl"
#include "isa/ptx/sm90a.cl"

// Groups of 8 rows of a box are 1024 bytes apart. An outer-major operand continues in further boxes
// of `box_bytes`. Bit 62 says that rows are swizzled over 128 bytes.
ALWAYS_INLINE ulong DescribeOperand(const uint address, const uint box_bytes) {
  return (ulong)(address / 16 + (box_bytes / 16 << 16)) | (ulong)(1024 / 16) << 32 | 1ul << 62;
}

#define BEGIN_PRODUCTS() asm volatile(SM_90A("wgmma.fence.sync.aligned;")::: "memory")
#define COMMIT_PRODUCTS() asm volatile(SM_90A("wgmma.commit_group.sync.aligned;")::: "memory")
#define WAIT_FOR_PRODUCTS(pending) \
  asm volatile(SM_90A("wgmma.wait_group.sync.aligned %0;")::"n"(pending) : "memory")

#include "generated"
