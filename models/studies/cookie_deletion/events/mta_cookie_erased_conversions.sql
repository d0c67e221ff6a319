{{ config(materialized='view') }}

{{ with_erased_ids('conversions') }}
