// The dot product of four signed bytes from cl_khr_integer_dot_product.
#define ADD_DOT_PRODUCT(a, b, sum) ((sum) + (uint)dot_4x8packed_ss_int(a, b))
