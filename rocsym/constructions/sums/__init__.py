"""Sums of independent readings: `laws` has the calls, `forms` the closed sums, and `convolution` the rest."""
