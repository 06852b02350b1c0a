"""The views. A new one is a file in this folder, and an entry in `VIEWS`."""

from collections.abc import Mapping
from typing import Any

from ...arrays import Array
from ...model.contexts import Contexts
from ...model.sense_model import Lexicon
from ...model.view import CountedView, DenseView, View
from ...settings import Settings
from ..occurrences import Occurrences
from .encoder import EncoderView, TeacherView
from .endings import EndingsView
from .local import LocalView
from .near import NearView
from .neighbours import NeighboursView
from .vectors import VectorsView
from .window import WindowView

# A saved model has its dense views' weights in this order.
VIEWS: list[View[Any]] = [
    WindowView(),
    NearView(),
    LocalView(),
    EndingsView(),
    VectorsView(),
    NeighboursView(),
    EncoderView(),
    TeacherView(),
]


def views_of(settings: Settings, lexicon: Lexicon, *, training: bool = False) -> list[View[Any]]:
    """Return the views that are on, at tagging or in `training`."""
    return [view for view in _turned_on(settings, training) if view.is_available(lexicon)]


def view_revisions(settings: Settings) -> dict[str, str]:
    """Return the revision of each pretrained view that is on. Raises if one cannot be loaded."""
    revisions = {view.name: view.revision(settings) for view in VIEWS if view.weight(settings)}
    return {name: revision for name, revision in revisions.items() if revision}


def costly_views(settings: Settings, *, training: bool = False) -> list[DenseView]:
    return [v for v in _turned_on(settings, training) if isinstance(v, DenseView) and v.is_costly]


def wordnet_view(settings: Settings) -> EncoderView:
    """Return the view that reads a wordnet."""
    return EncoderView() if settings.encoder else TeacherView()


def build_contexts(occurrences: Occurrences, ready: Mapping[DenseView, Array]) -> Contexts:
    """Return the matrix of each view that is on. `ready` has those that were made earlier."""
    contexts, around = Contexts(occurrences.forms, {}, {}), occurrences.surroundings
    for view in views_of(around.settings, around.lexicon, training=occurrences.training):
        if isinstance(view, CountedView):
            contexts.counted[view] = view.matrix(occurrences)
        elif isinstance(view, DenseView):
            contexts.dense[view] = ready[view] if view in ready else view.matrix(occurrences)
    return contexts


def _turned_on(settings: Settings, training: bool) -> list[View[Any]]:
    return [view for view in VIEWS if view.weight(settings) and (training or view.at_tagging)]
