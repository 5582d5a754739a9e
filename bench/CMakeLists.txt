# clblas-bench
