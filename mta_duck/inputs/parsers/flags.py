"""Parse boolean flags."""

from mta_duck.inputs.staging import StagedInput, get_text_column, is_null_token
from mta_duck.storage.quoting import quote_identifier, quote_literals

_TRUE_TOKENS = ("1", "true", "yes", "y", "t", "1.0", "1.00", "1,0", "1,00", "wahr", "vrai", "verdadero", "ja", "oui")
_FALSE_TOKENS = ("0", "false", "no", "n", "f", "0.0", "0.00", "0,0", "0,00", "falsch", "faux", "falso", "nein", "non")


def stage_flag(role: str, text: str) -> list[str]:
    token = f"lower(trim({text}))"
    flag = (
        f"case when {text} = '0' then false "  # fast path for the most frequent value
        f"when {token} in ({quote_literals(_TRUE_TOKENS)}) then true "
        f"when {token} in ({quote_literals(_FALSE_TOKENS)}) then false end"
    )
    return [
        f"{flag} as {quote_identifier(role)}",
        f"case when {quote_identifier(role)} is null then {text} end as {get_text_column(role)}",
    ]


def validate_flags(staged: StagedInput, role: str) -> None:
    suggested_role = "total_conversions" if role == "converted" else role
    problem = (
        "is not 0 or 1, true or false, yes or no. "
        f"Correct it, or name the right column with --column {suggested_role}=NAME."
    )
    staged.reject_rows(role, f"not {is_null_token(get_text_column(role))}", problem)
