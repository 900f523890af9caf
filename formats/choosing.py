"""Which column is which field."""

from collections.abc import Iterable, Sequence
from typing import Any

from llm_triage.core.coerce import CONVERTERS
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message, message_of
from llm_triage.core.values import is_missing, quoted
from llm_triage.formats.advice import choices, shell_word
from llm_triage.formats.gold_answers import other_outputs
from llm_triage.formats.lookup import ABSENT, column_named, follow
from llm_triage.formats.names import DOUBTFUL_OUTPUTS, could_be_output, field_of, listing, rank_of, simplified
from llm_triage.formats.rows import Columns, MappingError, Place, ReadOptions, note
from llm_triage.formats.spool import Spool

_PICTURE_COLUMNS = frozenset(map(simplified, ("image", "image_url", "image_path", "image_file", "画像")))


class Chooser:
    """Guesses by name, having seen the first rows, whatever the options leave open."""

    def __init__(self, options: ReadOptions, notes: list[Message]) -> None:
        self._options = options
        self._notes = notes
        self._unfit: dict[str, tuple[Place, str]] = {}  # Named like a field, but holding something else: where, what.
        self._partly_fit: set[str] = set()
        self._outranked: dict[str, str] = {}
        self._sample: Spool[Columns] = Spool()

    def study(self, place: Place, row: Columns) -> None:
        self._sample.append(row)
        for column, value in row.items():
            field, rank = field_of(column), rank_of(column)
            if not (field and (rank or (field == "context" and isinstance(value, list)))):
                continue
            if cause := _misfit(field, value):
                self._unfit.setdefault(column, (place, cause))
            elif not is_missing(value):
                self._partly_fit.add(column)

    def rank_rivals(self, shapes: Iterable[Sequence[str]]) -> None:
        """Takes the sets of columns that the first rows have, once all of those are studied."""
        for columns in shapes:
            for field, rivals in self._candidates(columns).items():
                if field != "generation" or rank_of(rivals[0]) == 0:
                    self._outranked.update(dict.fromkeys(rivals[1:], rivals[0]))

    def choose(self, columns: Sequence[str]) -> tuple[dict[str, str], list[tuple[str, str]]]:
        """Each field's column, and the columns that stand in for one where it is empty."""
        chosen = {}
        stand_ins = []
        mapped = self._options.mapping.values()
        for field, rivals in self._candidates(columns).items():
            if field == "generation" and simplified(rivals[0]) in DOUBTFUL_OUTPUTS:
                rivals += [column for column in columns if could_be_output(column) and column not in mapped]
            if field == "generation":
                self._check_answer(rivals, columns)
            best, *others = rivals
            if field == "generation" and others and (rank_of(best) or not rank_of(others[0])):
                raise MappingError(
                    Message("column.several_outputs", columns=listing(rivals)),
                    columns,
                )
            if best in self._outranked and field in ("generation", "id", "model_version"):
                continue  # Where other rows have both, this one is something else.
            chosen[field] = best
            if field in ("context", "reference"):
                stand_ins += [(field, column) for column in others]
            if field == "generation" and rank_of(best):
                others = [column for column in columns if could_be_output(column) and column not in mapped]
            if others:
                note(self._notes, Message("column.chosen", column=repr(best), field=field, others=listing(others)))
        self._point_out_unused(columns, chosen)
        return chosen, stand_ins

    def _has_reference(self, columns: Sequence[str]) -> bool:
        return "reference" in {*self._options.mapping, *self._options.fixed, *self._candidates(columns)}

    def _check_answer(self, rivals: Sequence[str], columns: Sequence[str]) -> None:
        """Refuses, or warns, where `answer` would be taken as the output but may be the right answer."""
        answer = next((column for column in rivals if simplified(column) in DOUBTFUL_OUTPUTS), None)
        if not answer or rank_of(rivals[0]) == 0 or "generation" in self._options.fixed:
            return
        if self._has_reference(columns):
            return
        unmapped = [column for column in columns if column not in self._options.mapping.values()]
        likely, possible = other_outputs(answer, unmapped, list(self._sample))
        likely = [column for column in rivals if column != answer] or likely
        if not (others := likely or possible):
            return
        fix = choices({"generation": others[0], "reference": answer})
        if likely:
            both: dict[str, Any] = {
                "columns": listing([answer, *others]),
                "answer": repr(answer),
                "other": repr(others[0]),
            }
            raise MappingError(Message("column.answer_or_output", **both, choices=fix), columns)
        note(self._notes, Message("doubt.gold_answer", answer=repr(answer), other=repr(others[0]), choices=fix))

    def _point_out_unused(self, columns: Sequence[str], chosen: dict[str, str]) -> None:
        """Warns of each column that has a field's name and yet stays in the metadata."""
        options = self._options
        used = {*chosen.values(), *(column_named(path, columns) for path in options.mapping.values())}
        settled = {*chosen, *options.mapping, *options.fixed}
        output = chosen.get("generation") or options.mapping.get("generation", "").partition(".")[0] or None
        for column in (column for column in columns if column not in used):
            field = field_of(column)
            if column in self._unfit and field not in settled:
                place, cause = self._unfit[column]
                about: dict[str, Any] = {"column": repr(column), "field": field, "place": place.message, "cause": cause}
                if column in self._partly_fit:
                    note(self._notes, Message("doubt.bad_cell", **about, word=shell_word(column)))
                else:
                    note(self._notes, Message("column.other_values", **about))
            elif simplified(column) in DOUBTFUL_OUTPUTS and output not in (None, column):
                if self._has_reference(columns):
                    continue
                fix = choices({"reference": column})
                note(self._notes, Message("doubt.unused_answer", answer=repr(column), choices=fix))
            elif column == "generator" and "model_version" not in settled:
                # AlpacaEval's name for the model. To take it unasked would change the keys of stored records.
                fix = choices({"model_version": column})
                note(self._notes, Message("column.may_be_version", column=repr(column), choices=fix))
            elif simplified(column) == simplified("response_format") and "expected_schema" not in settled:
                if any(follow(row.get(column), "json_schema.schema") is not ABSENT for row in self._sample):
                    fix = choices({"expected_schema": f"{column}.json_schema.schema"})
                    note(self._notes, Message("doubt.unused_schema", column=repr(column), choices=fix))
            elif simplified(column) in _PICTURE_COLUMNS and "prompt_id" not in settled:
                fix = choices({"prompt_id": column})
                note(self._notes, Message("doubt.unused_pictures", column=repr(column), choices=fix))

    def _candidates(self, columns: Sequence[str]) -> dict[str, list[str]]:
        taken = {column_named(path, columns) for path in self._options.mapping.values()}
        names = {simplified(column) for column in columns}
        found: dict[str, list[tuple[int, str]]] = {}
        for column in columns:
            field, rank = field_of(column), rank_of(column)
            name = simplified(column)
            if name == "input" and "instruction" in names:  # Alpaca
                field, rank = "context", 99
            elif name == "success" and "actualoutput" in names:  # DeepEval
                field, rank = "passed", 99
            elif name == "retrievalcontext":  # DeepEval's `context` is the ideal one, not what the model saw.
                rank = -2
            elif name == "additionalmetadata" and "actualoutput" in names:
                field, rank = "metadata", 99
            if not field or field in self._options.mapping or column in self._unfit:
                continue
            if column not in taken or (field in ("id", "prompt") and column == field and self._is_key(column)):
                found.setdefault(field, []).append((rank if column != field else -1, column))
        return {field: [column for _, column in sorted(ranked)] for field, ranked in found.items()}

    def _is_key(self, column: str) -> bool:
        """Pairing records by `id` or `prompt` does not stop those being the id and the prompt."""
        return [field for field, path in self._options.mapping.items() if path == column] == ["prompt_id"]


def _misfit(field: str, value: Any) -> str | None:
    """Why the value cannot be this field, if it cannot."""
    try:
        converted = CONVERTERS[field](value)
    except InputError as error:
        return message_of(error)
    if field == "context":  # Ollama's is a list of token numbers.
        fits = not (isinstance(value, list) and value and all(isinstance(item, int) for item in value))
    elif field == "expected_schema":
        fits = not isinstance(converted, str) or converted.lstrip().startswith("{")
    else:
        fits = field not in ("model_version", "task", "prompt_type") or not isinstance(value, dict | list)
    return None if fits else Message("column.wrong_kind", value=quoted(value))
