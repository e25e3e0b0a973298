"""A labeling session: its pools, rounds, undo and exports."""
