// The driver's compiler targets sm_90, which lacks wgmma and tensormap. This hides an instruction
// from it in a comment, which RevealSm90a in sm90a.cpp opens in the finished PTX.
#define SM_90A(instruction) "/*@ " instruction " @*/"

// Has RevealSm90a keep the kernel's registers few enough for so many work-groups at once.
#define ASK_FOR_RESIDENT_GROUPS(count) asm volatile("/*# .minnctapersm %0 #*/" ::"n"(count))

// Moves registers between warpgroups. All four warps of one must ask, and raising waits until
// another has lowered.
#define LOWER_REGISTER_LIMIT(count) \
  asm volatile(SM_90A("setmaxnreg.dec.sync.aligned.u32 %0;")::"n"(count))
#define RAISE_REGISTER_LIMIT(count) \
  asm volatile(SM_90A("setmaxnreg.inc.sync.aligned.u32 %0;")::"n"(count))
