"""Read tables, matrices and vectors, each by the ending of its file's name."""

from enet_path.cli.readers.layout import Columns
from enet_path.cli.readers.matrices import is_matrix, read_matrix
from enet_path.cli.readers.tables import Conventions, Table, read_vector

__all__ = ["Columns", "Conventions", "Table", "is_matrix", "read_matrix", "read_vector"]
