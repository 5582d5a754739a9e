// Barriers in local memory, named by their shared addresses, that count arrivals and bytes.

#include "isa/ptx/warp.cl"

#define MBARRIER_BYTES 8

ALWAYS_INLINE void InitBarrier(const uint address, const uint arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
}

ALWAYS_INLINE void Arrive(const uint address) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
}

ALWAYS_INLINE void ArriveExpecting(const uint address, const uint bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
               : "memory");
}

// Until the phase of this parity is over. On a new barrier, parity 1 counts as over.
ALWAYS_INLINE void WaitForPhase(const uint address, const uint parity) {
  asm volatile(
      "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
      " @!over bra again; }" ::"r"(address),
      "r"(parity)
      : "memory");
}
