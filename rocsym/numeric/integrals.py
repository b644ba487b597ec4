from rocsym.errors import PrecisionError
from rocsym.numeric.graph import Operation
INTEGRAL=Operation("integral")
Hints=None
def integral(*a): raise PrecisionError("integrals are not evaluated yet")
