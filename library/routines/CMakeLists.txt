# The BLAS routines beside GEMM, as sequences of products and of three small kernels.
clgemm_add_layer(clgemm_routines
  SOURCES
    arguments.cpp blocks.cpp examples.cpp level1.cpp level2.cpp level3.cpp preparation.cpp
    run.cpp sequence.cpp view.cpp
  DEPENDS clgemm_runtime)
