"""The law of a sum of independent log likelihood ratios, in floats (`spectrum`) and to many digits (`dyadic`).

Both work on the measure g that √(f₀f₁) gives a log ratio. It convolves over independent markers, and the controls'
and the cases' laws are g times exp(-x/2) and exp(x/2).
"""
