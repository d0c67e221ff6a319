{# dbt calls this for the package's own nodes only. Marts get the schema that the root project would give them, and
   internal models get that schema with a suffix, whatever `+schema` or generate_schema_name the root project sets. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set root_macros = context.get(project_name, {}) if project_name != 'mta_duck' else {} -%}
    {%- set is_internal = node.resource_type == 'model' and node.fqn[1] not in ['marts', 'studies'] -%}
    {{ root_macros.get('generate_schema_name', dbt.generate_schema_name)(custom_schema_name, node) | trim }}
    {{- '_mta_work' if is_internal }}
{%- endmacro %}
