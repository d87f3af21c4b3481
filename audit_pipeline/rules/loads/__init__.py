"""SRC: whether the data arrived, whole and on time."""
