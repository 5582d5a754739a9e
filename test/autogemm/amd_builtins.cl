// Stands in for ROCm's device library, so that no call to a built-in function adds registers.
#define get_local_id(d) ((size_t)__builtin_amdgcn_workitem_id_x())
#define get_group_id(d) ((size_t)__builtin_amdgcn_workgroup_id_x())
#define get_global_id(d) (get_group_id(0) * __builtin_amdgcn_workgroup_size_x() + get_local_id(0))
#define get_global_size(d) ((size_t)__builtin_amdgcn_grid_size_x())
#define get_num_groups(d) (get_global_size(0) / __builtin_amdgcn_workgroup_size_x())
#define barrier(flags)                                     \
  do {                                                     \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); \
  } while (0)
#define min(x, y) __builtin_elementwise_min(x, y)
#define max(x, y) __builtin_elementwise_max(x, y)
