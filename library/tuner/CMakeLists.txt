# clblas-tune, and the reader of shape lists that it shares with clblas-bench.

clgemm_add_layer(clgemm_shape_list
  SOURCES shapes/cells.cpp shapes/shape_list.cpp DEPENDS clgemm_model clgemm_platform)
