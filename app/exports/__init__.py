"""Taking a search away: as tables, lists, archives, folders, sidecars or a concept file."""
