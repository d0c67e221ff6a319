{# The validated settings and inputs of the run, as mta_duck/config/run_config.py defines them.
   While dbt parses, before the first run and under --empty, it has the default settings and no input. #}
{% macro get_run_config() %}
    {% set relation = ref('mta_duck', 'mta_run_config') %}
    {% set text = var('mta_run_config', {}).get('json') if execute %}
    {% if execute and not text and load_relation(relation) %}
        {% set text = run_query('select max(run_config) from ' ~ relation).rows[0][0] %}
    {% endif %}
    {{ return(fromjson(text) if text else {
        'settings': get_default_settings(),
        'inputs': {},
        'methods': {'position': ['last_touch'], 'journey': [], 'cohort': [], 'mixture': [], 'members': []},
        'hawkes_limits': {'history_length': 1, 'user_visits': 1, 'stratum_budget': 1, 'window_days': []},
        'diagnostics': [],
        'max_path_length': 1,
        'format_version': 0,
        'versions': {},
    }) }}
{% endmacro %}
