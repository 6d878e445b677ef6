package functions

import "strings"

// Missing are Spark's own functions that the catalogue lacks.
var Missing = strings.Fields(`
	aes_encrypt bitmap_construct_agg bitmap_or_agg count_min_sketch from_csv histogram_numeric
	hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg input_file_block_length input_file_block_start input_file_name
	java_method monotonically_increasing_id reflect schema_of_csv sentences session_window spark_partition_id to_csv version window window_time
	xpath xpath_boolean xpath_double xpath_float xpath_int xpath_long xpath_number xpath_short xpath_string`)
