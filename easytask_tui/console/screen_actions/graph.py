"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (
    Action("graph", "g", "graph", "The graph of its group", footer=4),
    Action("graph_level", "G", "groups", "The graph of groups, or of one group", footer=1),
    Action("graph_enter", "enter", "open", "Open the group, or fold the section", footer=2),
    Action("graph_fold_all", "z", "sections", "Fold or unfold every section", footer=6),
    Action("graph_upstream", "left", "upstream", "Follow an edge upstream", palette=False),
    Action("graph_downstream", "right", "downstream", "Follow an edge downstream", palette=False),
    Action("graph_find", "slash", "find", "Find by name", footer=5),
    Action("graph_in_grid", "o", "in grid", "Show it in the grid", footer=9),
)
