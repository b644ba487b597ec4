"""Numbers for formulas: every digit right, or an error that says why not."""

from rocsym.numeric.digits import MAX_DIGITS as MAX_DIGITS
from rocsym.numeric.digits import Value as Value
from rocsym.numeric.digits import approximate as approximate
from rocsym.numeric.digits import enclose as enclose
from rocsym.numeric.digits import evalf_hook as evalf_hook
from rocsym.numeric.digits import evaluate as evaluate
from rocsym.numeric.digits import nearest_float as nearest_float
from rocsym.numeric.digits import numeric_sign as numeric_sign
from rocsym.numeric.points import Point as Point
from rocsym.numeric.signs import sign_pattern as sign_pattern
