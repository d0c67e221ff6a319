{# A row's channel. To change it, define the macro default__mta_channel in your own project. It can read
   default_channel, and in lower case source, medium, campaign, referrer, landing_page and click_id. #}
{% macro mta_channel() %}{{ return(adapter.dispatch('mta_channel', 'mta_duck')()) }}{% endmacro %}
{% macro default__mta_channel() -%}
    default_channel
{%- endmacro %}

{# The channel of the first rule of the file `channel_rules` that matches, or else the macro's. An internal
   referral stays internal, unless the rule tests its source, referrer or default_channel. #}
{% macro apply_channel_rules(rules) -%}
    {%- if rules -%}
    case
        {%- for rule in rules %}
        when {% for field, pattern in rule.patterns.items() -%}
            {{ ' and ' if not loop.first }}{{ matches_pattern('coalesce(' ~ normalize_name(field) ~ ", '')", pattern) }}
            {%- endfor %}
            {%- if not rule.patterns | select('in', ['source', 'referrer', 'default_channel']) | list %}
            and default_channel is distinct from '(internal)'
            {%- endif %}
            then {{ quote_literal(rule.channel) }}
        {%- endfor %}
        else {{ mta_channel() }}
    end
    {%- else -%}
    {{ mta_channel() }}
    {%- endif -%}
{%- endmacro %}
