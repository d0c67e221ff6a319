{{ config(materialized='view', enabled=not is_prepared()) }}
{%- set request = {
    'settings': {},
    'files': {},
    'relations': {},
    'command_line_vars': invocation_args_dict.get('vars', {}) | list,
    'project_directory': invocation_args_dict.get('project_dir', '.'),
    'destination': [target.get('path'), this.database, this.schema] | join('/'),
    'is_root_project': project_name == 'mta_duck',
} %}

{%- for name in get_default_settings() if var('mta_' ~ name, none) is not none %}
    {%- do request.settings.update({name: var('mta_' ~ name)}) %}
{%- endfor %}

{#- An input var is a rendered source() or ref(), a file path, or the name of a model or seed of the root project. #}
{%- for name in ['events', 'paths', 'conversions', 'users', 'spend', 'experiments'] if var('mta_' ~ name, none) %}
    {%- set value = var('mta_' ~ name) | string %}
    {%- if value[0] in '"`(' %}
        {%- do request.relations.update({name: [value, value]}) %}
    {%- elif '.' in value or '/' in value %}
        {%- do request.files.update({name: value}) %}
    {%- else %}
        {%- do request.relations.update({name: [ref(project_name, value) | string, value]}) %}
    {%- endif %}
{%- endfor %}

{#- YAML, because tojson() cannot serialize the date that `mta_start_date: 2026-03-01` is. #}
select {{ quote_literal(toyaml(request)) }} as request
where {{ 'false' if invocation_args_dict.get('empty') else 'true' }}
