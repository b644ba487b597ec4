"""Documents and figures. `export` also takes these blocks, which go into a document as they are."""

from rocsym.publishing.blocks import Equation, Figure, Table

__all__ = ["Equation", "Figure", "Table"]
