"""Scenes, which tell the page how to draw a game and how its moves are clicked."""

from typing import Any

from cgt import games
from cgt.games.negatives import Negative
from cgt.games.octal import DawsonsChess
from cgt.games.sums import Sum, has_moves_of_its_games
from cgt.model.kinds import rules_of
from cgt.play.referee import Referee
from cgt.protocol import Game, HeapGame, P, defines, has_rules_of
from cgt.protocol.kinds import has_independent_heaps
from cgt.views.web.scenes import graphs, heaps, tracks
from cgt.views.web.scenes.hackenbush import HackenbushScene
from cgt.views.web.scenes.pieces import PiecesScene
from cgt.views.web.scenes.scene import Scene, Style
from cgt.views.web.scenes.sums import NegativeScene, SumScene

Looks = dict[type[Game[Any]], tuple[type[Scene[Any]], Style]]

BLUE_AND_RED = ("blue", "red")
BUILT_IN: Looks = {
    games.Chomp: (Scene, Style("chocolate")),
    games.ConnectFour: (PiecesScene, Style("discs", ("red", "yellow"))),
    games.Cram: (Scene, Style("dominoes", BLUE_AND_RED)),
    DawsonsChess: (heaps.MiddleScene, Style("heaps")),
    games.Domineering: (Scene, Style("dominoes", BLUE_AND_RED)),
    games.DotsAndBoxes: (Scene, Style("boxes", BLUE_AND_RED)),
    games.Hackenbush: (HackenbushScene, Style("hackenbush", BLUE_AND_RED)),
    games.Kalah: (tracks.KalahScene, Style("pits")),
    games.Senet: (tracks.SenetScene, Style("senet")),
    games.TicTacToe: (PiecesScene, Style("letters", ("X", "O"))),
    games.ToadsAndFrogs: (PiecesScene, Style("toads", BLUE_AND_RED)),
}
ON_GRAPHS: Looks = {
    games.ArcKayles: (graphs.RemovalScene, Style("graph")),
    games.NodeKayles: (graphs.RemovalScene, Style("graph")),
    games.Col: (graphs.ColouringScene, Style("graph colouring", BLUE_AND_RED)),
    games.Snort: (graphs.ColouringScene, Style("graph colouring", BLUE_AND_RED)),
}


def scene_for(referee: Referee[P]) -> Scene[Any]:
    game: Game[Any] = referee.rules.game
    if isinstance(game, Sum) and has_moves_of_its_games(game) and not defines(game, "board"):
        return SumScene(referee, [scene_for(Referee(rules_of(each))) for each in game.games])  # type: ignore[arg-type]
    if isinstance(game, Negative) and _looks_like(game, Negative):
        return NegativeScene(referee, scene_for(Referee(rules_of(game.original))))
    graph = None if defines(game, "board") else graphs.graph_of(game)
    for original, (scene, style) in (BUILT_IN if graph is None else ON_GRAPHS).items():
        if _looks_like(game, original):
            return scene(referee, style)
    if isinstance(game, HeapGame) and has_independent_heaps(game) and not defines(game, "board"):
        return heaps.HeapScene(referee, Style("heaps"))  # type: ignore[arg-type]
    start: object = referee.rules.start()
    if graph is not None and isinstance(start, frozenset) and start == frozenset(graph):
        return graphs.GraphScene(referee, Style("graph"))
    return PiecesScene(referee, Style())


def _looks_like(game: Game[P], original: type) -> bool:
    """Return whether a game has a built-in game's rules, and is shown and written as that is."""
    looks = ("board", "name_move", "format")
    return has_rules_of(game, original) and all(
        getattr(type(game), method) is getattr(original, method) for method in looks
    )
