"""SRC and VOL: whether the data arrived, whole and on time."""
