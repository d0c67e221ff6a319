{# The cosine and sine of each of the seven cycles in a local time, as columns named after `prefix`.
   A cycle has few values, so each is looked up in a list that DuckDB computes once. #}
{% macro encode_cyclic_time(local_time, prefix) -%}
    {%- set cycles = {
        'month': ('month', 1, 12), 'day_of_year': ('dayofyear', 1, 366), 'day_of_month': ('day', 1, 31),
        'weekday': ('isodow', 1, 7), 'hour': ('hour', 0, 24), 'minute': ('minute', 0, 60), 'second': ('second', 0, 60),
    } -%}
    {%- for name, (date_part, first_value, period) in cycles.items() %}
    {%- for function_name in ['cos', 'sin'] %}
    list_transform(range({{ period }}), lambda phase: cast({{ function_name }}(2 * pi() * phase / {{ period }}) as float))[
        {{ date_part }}({{ local_time }}) + {{ 1 - first_value }}
    ] as {{ prefix }}_{{ name }}_{{ function_name }}{{ ',' if not loop.last }}
    {%- endfor %}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{# `mta_cookie_pair_counts` aggregated by span and by `kind`, which is item or category. #}
{% macro select_click_counts(kind) -%}
    select
        span_id,
        {{ kind }}_code as code,
        any_value({{ kind }}_rank) as popularity_rank,
        count(*) as pair_count,
        cast(sum(clicks) as int) as clicks,
        min(first_click_id) as first_click_id,
        max(last_click_id) as last_click_id,
        sum(dwell_seconds) as dwell_seconds,
        max(max_dwell_us) as max_dwell_us,
        bool_or(has_purchase) as has_purchase
    from {{ ref('mta_duck', 'mta_cookie_pair_counts') }}
    group by span_id, {{ kind }}_code
{%- endmacro %}

{# An aggregate over select_click_counts(): the `count` codes with the most clicks. The earlier first click wins a tie. #}
{% macro collect_most_clicked(count) -%}
    min_by(code, first_click_id - clicks * {{ 2 ** 40 }}, {{ count }})
{%- endmacro %}

{# An entry of the sparse matrix of popular items or categories. #}
{% macro build_popular_entry(rank, clicks, seconds) -%}
    {'rank': {{ rank }}, 'clicks': {{ clicks }}, 'seconds': cast({{ seconds }} as float)}
{%- endmacro %}

{# The rows of a relation of spans, once for each intensity at which they are a fragment. #}
{% macro expand_intensities(spans) -%}
    select intensities.intensity, spans.* exclude (spans.intensity_bits)
    from {{ spans }} as spans
    inner join {{ ref_in_view('mta_cookie_intensities') }} as intensities
        on spans.intensity_bits & intensities.intensity_bit > 0
{%- endmacro %}
