"""Parse numbers: decimal points and commas, thousands separators, currency symbols and accounting negatives."""

from collections.abc import Mapping
from dataclasses import dataclass

from mta_duck.inputs.schema import Kind
from mta_duck.inputs.staging import Cell, StagedInput, get_text_column, is_null_token
from mta_duck.storage.quoting import quote_identifier, quote_literal

_CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CNY|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED|ILS"
)
_CURRENCY = rf"(?:US|CA|AU|NZ|HK|MX|[ACRS])?\p{{Sc}}|{_CURRENCY_CODES}|kr\.?|zł|Kč"
_SPACE = r"[\s\x{a0}\x{202f}\x{2009}]"
_SPACE_OR_APOSTROPHE = _SPACE + "|['\N{RIGHT SINGLE QUOTATION MARK}]"
_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")  # null tokens in reports
_EXPONENT = r"([eE][+-]?\d+)?"
_SPACE_GROUPED = r"\d+|[1-9]\d{0,2}( \d{3})+"
# By decimal separator. Two-digit groups are those of the Indian numbering system.
_NUMBER_PATTERNS = {
    ".": rf"-?({_SPACE_GROUPED}|[1-9]\d{{0,2}}(,\d{{2,3}})*,\d{{3}})?(\.\d*)?{_EXPONENT}",
    ",": rf"-?({_SPACE_GROUPED}|[1-9]\d{{0,2}}(\.\d{{3}})+)?(,\d*)?{_EXPONENT}",
}
_OTHER_SEPARATOR = {".": ",", ",": "."}


def is_valid_number(number: str, kind: Kind) -> str:
    # Above 1e100, sums of squares could overflow.
    return f"{number} between {0 if kind == 'count' else -1e100} and 1e100"


def stage_number(role: str, text: str, kind: Kind, was_numeric: bool) -> list[str]:
    """Parse what casts to double. Text with a point is also kept, since 1.234 may mean 1234."""
    number = f"try_cast({text} as double)"
    is_parsed = f"coalesce({is_valid_number(number, kind)}, false)"
    has_point = "false" if was_numeric else f"contains({text}, '.')"
    return [
        f"case when {is_parsed} then {number} end as {quote_identifier(role)}",
        f"case when {has_point} or not {is_parsed} then {text} end as {get_text_column(role)}",
    ]


def resolve_numbers(staged: StagedInput, kinds: Mapping[str, Kind]) -> None:
    """Parse the formatted numbers of all roles in `kinds`. One column may determine another's decimal separator."""
    columns = [_NumberColumn(staged, role, kind) for role, kind in kinds.items()]
    formatted_columns = [column for column in columns if column.validate_formatted_values()]
    for column in columns:
        separator = column.infer_separator([other for other in columns if other is not column])
        if column in formatted_columns or separator == ",":
            resolved = f"case when {column.text} is null then {column.value} end"
            parsed = f"{column.parse_text(separator)}, {column.parse_text(_OTHER_SEPARATOR[separator])}"
            staged.expressions[column.role] = f"coalesce({resolved}, {parsed}, {column.value})"


def stage_integer(role: str, text: str) -> list[str]:
    number = rf"case when regexp_full_match({text}, '\s*-?\d+(\.0*)?\s*') then try_cast({text} as bigint) end"
    return [
        f"{number} as {quote_identifier(role)}",
        f"case when {quote_identifier(role)} is null then {text} end as {get_text_column(role)}",
    ]


def validate_integers(staged: StagedInput, role: str) -> None:
    problem = "is not an integer. Correct it, or leave the cell empty."
    staged.reject_rows(role, f"not {is_null_token(get_text_column(role))}", problem)


@dataclass(frozen=True, eq=False)
class _NumberColumn:
    staged: StagedInput
    role: str
    kind: Kind

    @property
    def value(self) -> str:
        return quote_identifier(self.role)

    @property
    def text(self) -> str:
        return get_text_column(self.role)

    @property
    def normalized_text(self) -> str:
        """The text without its currency, with a leading minus if negative, and with spaces for apostrophes."""
        text = f"regexp_replace({self.text}, {quote_literal(f'{_SPACE}*({_CURRENCY}){_SPACE}*')}, '')"
        text = f"trim(regexp_replace({text}, {quote_literal(_SPACE_OR_APOSTROPHE)}, ' ', 'g'))"
        text = f"ltrim(replace({text}, '\N{MINUS SIGN}', '-'), '+')"
        return rf"regexp_replace({text}, '^\((.+)\)$|^(.*\d)-$', '-\1\2')"

    def parse_text(self, separator: str) -> str:
        """Return SQL for the value with the decimal `separator`, which is null if the text does not match."""
        digits = f"regexp_extract({self.normalized_text}, {quote_literal(f'^{_NUMBER_PATTERNS[separator]}$')})"
        return f"try_cast(translate({digits}, '{separator}{_OTHER_SEPARATOR[separator]} ', '.') as double)"

    def validate_formatted_values(self) -> bool:
        """Reject invalid numbers and mixed currencies. Return whether the staging pass left any value unparsed."""
        staged, text = self.staged, self.text
        is_null = is_null_token(self.normalized_text, *_DASHES)
        is_unparsed = f"{self.value} is null and {text} is not null and not {is_null}"
        if not staged.find_first_cell(text, is_unparsed):
            return False
        number = f"coalesce({self.parse_text('.')}, {self.parse_text(',')})"
        is_invalid = f"{is_unparsed} and not coalesce({is_valid_number(number, self.kind)}, false)"
        if cell := staged.find_first_cell(text, is_invalid):
            is_negative = self.kind == "count" and staged.find_first_cell(
                text, f"{text} = {quote_literal(cell.text)} and {number} < 0"
            )
            problem = "is negative, which a count cannot be." if is_negative else "is not a number."
            raise staged.build_cell_error(self.role, cell, f"{problem} Correct it, or leave the cell empty.")
        currency = f"regexp_extract({text}, {quote_literal(_CURRENCY)})"
        if first := staged.find_first_cell(currency, f"{is_unparsed} and {currency} <> ''"):
            problem = f"is in another currency than the {first.text} above it. Convert the column to one currency."
            is_other_currency = f"{is_unparsed} and {currency} not in ('', {quote_literal(first.text)})"
            staged.reject_rows(self.role, is_other_currency, problem)
        return True

    def infer_separator(self, other_columns: list[_NumberColumn]) -> str:
        """Return the decimal separator for ambiguous values such as 1,234 and 1.234."""
        staged, text = self.staged, self.text
        may_be_ambiguous = f"({self.value} is null or rtrim({text}) like '%.___')"
        is_ambiguous = f"{may_be_ambiguous} and {self.parse_text('.')} <> {self.parse_text(',')}"
        ambiguous_cell = staged.find_first_cell(text, is_ambiguous)
        if not ambiguous_cell:
            return "."
        configured, examples = staged.context.settings.decimal_separator, self.find_unambiguous_cells()
        if configured and examples and configured not in examples:
            problem = (
                f"does not have the decimal separator {configured!r}. Correct it, or the setting decimal_separator."
            )
            raise staged.build_cell_error(self.role, next(iter(examples.values())), problem)
        separators: set[str] = {configured} if configured else set(examples)
        if not separators:
            separators = {separator for column in other_columns for separator in column.find_unambiguous_cells()}
        # In a comma-delimited file with no comma in the column, 1.234 is a serialized float.
        is_comma_delimited = ambiguous_cell.table.source.delimiter == ","
        if not separators and is_comma_delimited and not staged.find_first_cell(text, f"contains({text}, ',')"):
            return "."
        if len(separators) != 1:
            raise staged.build_cell_error(
                self.role,
                ambiguous_cell,
                "could have a decimal separator or a thousands separator. "
                "Specify the decimal separator: --set decimal_separator=. or --set decimal_separator=,",
            )
        return separators.pop()

    def find_unambiguous_cells(self) -> dict[str, Cell]:
        """Return, for each decimal separator, the first cell that parses only with it."""
        with_point, with_comma = self.parse_text("."), self.parse_text(",")
        conditions = {
            ".": f"{with_point} is not null and {with_comma} is null",
            ",": f"{self.value} is null and {with_comma} is not null and {with_point} is null",
        }
        return {
            separator: cell
            for separator, condition in conditions.items()
            if (cell := self.staged.find_first_cell(self.text, condition))
        }
