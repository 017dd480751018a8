"""The parts of `read_table`: a reader a format gives a grid of cells, which is then typed."""
