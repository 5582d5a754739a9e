// cp.async: copies from global to local memory that pass through no register.

// Writes zeros and reads nothing unless `exists`. Only 16 bytes can skip the L1 cache.
#define COPY_ASYNC_AS(form, bytes, address, source, exists)                                \
  asm volatile("{ .reg .pred absent; setp.eq.s32 absent, %2, 0; cp.async." form            \
               ".shared.global.L2::128B [%0], [%1], " #bytes ", absent; }" ::"r"(address), \
               "l"((ulong)(source)), "r"(exists)                                           \
               : "memory")
#define COPY_ASYNC_4(address, source, exists) COPY_ASYNC_AS("ca", 4, address, source, exists)
#define COPY_ASYNC_8(address, source, exists) COPY_ASYNC_AS("ca", 8, address, source, exists)
#define COPY_ASYNC_16(address, source, exists) COPY_ASYNC_AS("cg", 16, address, source, exists)

// Reads up to 16 `bytes`, and fills the rest of the vector at the __local `target` with zeros.
#define COPY_FIRST_BYTES_ASYNC(target, source, bytes)                                         \
  asm volatile(                                                                               \
      "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"((uint)(size_t)(target)), \
      "l"((ulong)(source)), "r"(bytes)                                                        \
      : "memory")

// A barrier for the work-group that warps may reach in different places, which OpenCL's forbids.
#define MEET_FROM_ANY_BRANCH() asm volatile("barrier.sync 0;" ::: "memory")

#define HAS_ASYNC_COPIES (ARCHITECTURE >= 80)
#if HAS_ASYNC_COPIES
#define COMMIT_COPIES() asm volatile("cp.async.commit_group;" ::: "memory")
#define WAIT_FOR_COPIES(pending) asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")
#else
#define COMMIT_COPIES()
#define WAIT_FOR_COPIES(pending)
#endif
