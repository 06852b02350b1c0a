"""A step: one thing that a person did on the review page. It is undone and redone as a whole."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from ..errors import WsdError

MAX_TEXT = 2000  # characters of a name or a definition
Text = Annotated[str, Field(max_length=MAX_TEXT)]
LINE_ACTIONS = ("label", "reject", "clear", "star", "unstar")


class StepLine(BaseModel):
    id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]  # see `line_id`
    sense: Text = ""  # the id of the sense that it is given

    @property
    def context(self) -> int:
        return int(self.id[:16], 16)

    @property
    def form(self) -> int:
        return int(self.id[16:], 16)


class Step(BaseModel):
    key: Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]  # no other step has it
    word: Text
    turn: Annotated[int, Field(ge=0, lt=2**31)] = 0  # rises with each undo and redo; odd is undone
    # None in a step that only undoes or redoes one that the workbench has
    action: (
        Literal["label", "reject", "clear", "star", "unstar"]
        | Literal["add", "rename", "merge", "split", "define"]
        | None
    ) = None
    sense: Text = ""  # an id
    value: Text = ""  # a name, a definition, the id to merge into, or why lines are rejected
    lines: list[StepLine] = []
    asked: bool = False  # whether its line was a question


def line_id(context: int, form: int) -> str:
    """Return the name of a line on the page: the hashes of its context and its form."""
    return f"{context:016x}{form:016x}"


def read_step(values: Any) -> Step:
    try:
        return Step.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(["step", *map(str, fault["loc"])])
        raise WsdError(f"{place}: {fault['msg']}.") from None
