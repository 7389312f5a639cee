"""From a question to its answer: the interface of solvers, the plan, and `Solution`.

    entry                   `cgt.solve`: turns a user's arguments into a job
    plan, selection         which solvers are tried for a job, and in what order
    runner                  follows that plan
    solver, solution        what every solver is, and what it returns
    cache                   solves on demand what a solution does not hold
    moves, census, line     a solution's moves, its counts and lists, and a whole game
    report, graph           a solution as `cgt solve` gives it, and as a networkx graph
    catalogue               finds games and solvers by name
    saved/                  answers a job from a saved table

Nothing here imports a solver. They are all found by name, as a plugin's is.
"""
