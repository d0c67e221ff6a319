{# The events with one plain column per role, whatever their format. #}
{% macro get_event_relation(events, settings) -%}
    {%- if events and events.format == 'ga4' -%} ({{ select_ga4_events(events, settings) }})
    {%- elif events and events.format == 'snowplow' -%} ({{ select_snowplow_events(events, settings) }})
    {%- else -%} {{ get_input_relation(events) }}
    {%- endif -%}
{%- endmacro %}

{# A field of an export as text, from the first of its field paths that is not empty. A field path goes through structs,
   and may end with a key to look up in an array of parameters. A field that the export lacks is null. #}
{% macro read_export_field(events, name) -%}
    {%- set texts = [] -%}
    {%- for field_path in events.fields.get(name, []) -%}
        {%- set parts = [] -%}
        {%- for part in field_path.path %}{% do parts.append(quote_identifier(part)) %}{% endfor -%}
        {%- set value = parts | join('.') -%}
        {%- do texts.append(
            read_parameter(value, field_path.key, field_path.slots) if field_path.key else nullify_empty(value)
        ) -%}
    {%- endfor -%}
    coalesce({{ (texts + ['cast(null as string)']) | join(', ') }})
{%- endmacro %}

{% macro nullify_empty(value) %}nullif(cast({{ value }} as string), ''){% endmacro %}

{# Event names in an export are machine-written, so only their case is ignored. #}
{% macro has_event_name(event_name, names) -%}
    lower({{ event_name }}) in ({{ quote_literals(names | map('trim') | map('lower')) | join(', ') }})
{%- endmacro %}

{# GA4 stores a parameter's value in one of several `slots`, according to its type. #}
{% macro read_parameter(parameters, key, slots) -%}
    {%- set texts = [] -%}
    {%- for slot in slots %}{% do texts.append(nullify_empty('entry.value.' ~ slot)) %}{% endfor -%}
    {%- set entries = filter_array(parameters, 'entry', 'entry.key = ' ~ quote_literal(key)) -%}
    {{ get_element(transform_array(entries, 'entry', 'coalesce(' ~ texts | join(', ') ~ ')'), 1) }}
{%- endmacro %}

{# In a select list: every field of an export, as export_<name>. Those in `typed_fields` keep their stored type. #}
{% macro select_export_fields(events, typed_fields) -%}
    {%- for name, field_paths in events.fields.items() %}
        {%- set is_plain_column = field_paths | length == 1 and field_paths[0].path | length == 1 and not field_paths[0].key %}
        {{ quote_identifier(field_paths[0].path[0]) if name in typed_fields and is_plain_column else read_export_field(events, name) }}
            as {{ quote_identifier('export_' ~ name) }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{# In a select list: the fields that need no transformation, which are `roles` and all covariates and confounders. #}
{% macro select_unchanged_fields(events, roles) -%}
    {%- for name in roles + events.extras.values() | reject('in', events.columns) | list %}
    export_{{ name }} as {{ quote_identifier(name) }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
