"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("graph", "g", "graph", "The graph of its group", footer=4),
    KeyAction("graph_level", "G", "groups", "The graph of groups, or of one group", footer=1),
    KeyAction("graph_enter", "enter", "open", "Open the group, or fold the section", footer=2),
    KeyAction("graph_fold_all", "z", "sections", "Fold or unfold every section", footer=6),
    KeyAction("graph_upstream", "left", "upstream", "Follow an edge upstream", palette=False),
    KeyAction("graph_downstream", "right", "downstream", "Follow an edge downstream", palette=False),
    KeyAction("graph_find", "slash", "find", "Find by name", footer=5),
    KeyAction("graph_in_grid", "o", "in grid", "Show it in the grid", footer=9),
)
