"""Where each vendor keeps its data, and which names are its own. A vendor has a module or a folder."""
