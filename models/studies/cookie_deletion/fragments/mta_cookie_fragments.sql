{{ config(materialized='view') }}

{{ expand_intensities(ref_in_view('mta_cookie_span_features')) }}
