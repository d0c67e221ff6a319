{# The vars that enable models. dbt reads them while it parses, before there is a run configuration. #}

{% macro has_events() %}{{ return(not var('mta_paths', none)) }}{% endmacro %}

{% macro has_causal() %}{{ return(has_events() and 'causal' in (var('mta_methods', none) or [])) }}{% endmacro %}

{# The root project without an input runs the demo, which has a lift test. #}
{% macro has_experiments() %}
    {% set is_demo = project_name == 'mta_duck' and not var('mta_events', var('mta_paths', none)) %}
    {{ return(true if var('mta_experiments', is_demo) else false) }}
{% endmacro %}

{% macro has_default_method(name) %}{{ return(name in (var('mta_methods', none) or [name])) }}{% endmacro %}

{# Experiments are evaluated through the consensus, even if it is not shown. #}
{% macro has_consensus() %}{{ return(has_default_method('consensus') or has_experiments()) }}{% endmacro %}

{% macro has_hawkes() %}{{ return(has_events() and (has_default_method('hawkes') or has_consensus())) }}{% endmacro %}

{# A Python model cannot have a conditional ref, so there is one with experiments and one without. #}
{% macro get_consensus_model() %}
    {{ return('mta_calibrated_consensus' if has_experiments() else 'mta_plain_consensus') }}
{% endmacro %}

{# Whether the command has validated the settings and the inputs already. #}
{% macro is_prepared() %}{{ return(var('mta_run_config', none) is not none) }}{% endmacro %}
