{{ config(materialized='view') }}

{{ select_with_erased_ids('events') }}
