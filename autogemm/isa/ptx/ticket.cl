// Counts the work-groups that have finished with something, in memory that starts out as garbage.
// A count is valid only under TICKET_MARK, and the last to arrive takes the mark away again.

#define TICKET_MARK 0x7ff5c1a93e6dul  // The top of a signalling NaN, which no result can be.
#define TICKET_BITS 16

// Early, so that its latency is hidden.
ALWAYS_INLINE ulong PeekAtTicket(__global ulong* ticket) {
  ulong seen;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(seen) : "l"((ulong)ticket) : "memory");
  return seen;
}

// By one work-item, after a barrier. The last work-group sees what all the others wrote before.
ALWAYS_INLINE int ArrivesLast(__global ulong* ticket, const ulong seen, const int expected) {
  const ulong start = TICKET_MARK << TICKET_BITS;
  ulong before;
  if (seen >> TICKET_BITS != TICKET_MARK) {
    // If this fails, another work-group has started the count.
    asm volatile("atom.relaxed.gpu.global.cas.b64 %0, [%1], %2, %3;"
                 : "=l"(before)
                 : "l"((ulong)ticket), "l"(seen), "l"(start)
                 : "memory");
  }
  asm volatile("atom.acq_rel.gpu.global.add.u64 %0, [%1], 1;"
               : "=l"(before)
               : "l"((ulong)ticket)
               : "memory");
  const int is_last = before == start + (ulong)(expected - 1);
  if (is_last) *ticket = 0;
  return is_last;
}

// Past the L1 cache, which other work-groups' writes do not reach.
ALWAYS_INLINE uint4 LoadFromL2(const __global uint4* source) {
  uint x, y, z, w;
  asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "l"((ulong)source));
  return (uint4)(x, y, z, w);
}
