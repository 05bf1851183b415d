const TUNING_SETTINGS: ReadonlySet<string> = new Set([
  ...["join_algorithm", "group_by_two_level_threshold", "group_by_two_level_threshold_bytes"],
  ...["max_bytes_before_external_group_by", "max_bytes_ratio_before_external_group_by"],
  ...["max_bytes_before_external_sort", "max_bytes_ratio_before_external_sort"],
  ...["max_insert_threads", "max_parsing_threads", "max_download_threads", "max_final_threads"],
  ...["max_insert_block_size", "min_insert_block_size_rows", "min_insert_block_size_bytes"],
  ...["optimize_read_in_order", "optimize_aggregation_in_order", "optimize_distinct_in_order"],
  ...["optimize_move_to_prewhere", "optimize_trivial_count_query", "query_plan_join_swap_table"],
  ...["compile_expressions", "compile_aggregate_expressions", "compile_sort_description"],
  ...["use_query_cache", "use_query_condition_cache", "use_cache_for_count_from_files", "use_uncompressed_cache"],
  ...["input_format_parallel_parsing", "output_format_parallel_formatting", "log_queries", "log_comment"],
  ...["allow_experimental_correlated_subqueries", "allow_experimental_window_functions"],
]);

/** Whether a setting of ClickHouse's says only how to get an answer, and so may be taken and have no effect. */
export function isTuningSetting(name: string): boolean {
  return TUNING_SETTINGS.has(name);
}
