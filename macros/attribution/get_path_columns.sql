{# The columns whose values identify a recorded path. Those that the settings leave constant are omitted. #}
{% macro get_path_columns(settings) %}
    {{ return(
        ['touch_codes'] + (['covariate_ids'] if settings.covariates else []) + (['stratum'] if settings.confounders else [])
    ) }}
{% endmacro %}
