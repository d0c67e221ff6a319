models:
  - name: mta_variants
    description: >-
      One row per requested direct variant, with its number of draws. A variant that would change no path has the
      computed_variant recorded.
  - name: mta_draw_partitions
    description: >-
      One row per computed variant, draw and partition. A draw's paths are those of its partitions. Paths that a variant
      does not change are in partitions that the variants share, and are counted once.
  - name: mta_imputed_paths
    description: >-
      One row per imputed draw, path and completion of its unknown touches. Rows without a partition hold the imputers'
      statistics and diagnostics.
  - name: mta_variant_paths
    description: One row per partition, recorded path and completion. Every path that any variant uses, as channel ids.
