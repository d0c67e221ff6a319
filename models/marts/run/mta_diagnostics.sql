{%- set run = get_run_config() %}
{%- set checks = get_data_checks(run.settings) | rejectattr('input', 'eq', 'paths' if has_events() else 'events') | list %}

with data_checks as (
    {%- for check in checks %}
    select
        '{{ check.name }}' as check_name,
        '{{ check.severity }}' as severity,
        cast({{ check.get('count', check.name) }} as double) as count,
        cast({{ check.get('example', 'null') }} as string) as example,
        {{ quote_literal(check.advice) }} as advice
    from {{ ref('mta_duck', 'mta_data_counts') }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

diagnostics as (
    select * from data_checks where count > 0
    union all
    select name, severity, value, term, advice from {{ ref('mta_duck', 'mta_fit_records') }} where record = 'diagnostic'
    {%- if has_experiments() %}
    union all
    select name, severity, value, term, advice from {{ ref('mta_duck', get_consensus_model()) }} where record = 'diagnostic'
    {%- endif %}
    {{- union_source_checks(run) }}
    {%- for diagnostic in run.diagnostics %}
    union all
    select
        {{ quote_literal(diagnostic.check) }},
        {{ quote_literal(diagnostic.severity) }},
        {{ 'null' if diagnostic.count is none else diagnostic.count }},
        {{ 'null' if diagnostic.example is none else quote_literal(diagnostic.example) }},
        {{ quote_literal(diagnostic.advice) }}
    {%- endfor %}
)

select * from diagnostics
order by severity desc, check_name asc, example asc
