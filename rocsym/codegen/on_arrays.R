at_each <- function(work, wanted, groups) {
  # Values and their errors, point by point. The work gets each group as a vector.
  size <- max(1, lengths(c(list(wanted), unlist(groups, recursive = FALSE))))
  found <- vapply(seq_len(size), function(i) {
    at <- function(column) as.double(column[(i - 1) %% length(column) + 1])
    if (!isTRUE(at(wanted) == 1)) return(c(NaN, NaN))
    tryCatch(do.call(work, lapply(groups, function(group) vapply(group, at, 0))), error = function(e) c(NaN, Inf))
  }, c(0, 0))
  list(found[1, ], found[2, ])
}

integral_of <- function(wanted, integrand, rounding, peaks, mass, args) {
  # Over the whole line, cut around each peak. The density that weighs the integrand must come to its mass.
  at_each(function(peaks, mass, args) {
    peaks <- matrix(peaks, ncol = 2)
    cuts <- peaks[, 1] + outer(abs(peaks[, 2]), c(-60, -20, -6, -2, 0, 2, 6, 20, 60))
    cuts <- sort(unique(cuts[is.finite(cuts)]))
    if (length(cuts) < 2) cuts <- c(cuts, 0)[1] + c(-20, -2, 0, 2, 20)
    span <- diff(range(cuts))
    part <- function(which, u) {
      found <- lapply(do.call(rounding, c(list(u), args)), rep_len, length(u))
      is_lost <- !is.finite(found[[1]] + found[[3]])
      charge <- if (mass > 0) 1e3 * ifelse(is.finite(found[[2]]), found[[2]], 0) else 1e200 * (u > cuts[1] & u < max(cuts))
      found[[3]][found[[1]] == 0] <- 0
      ifelse(is_lost, if (which == 3) charge else 0, found[[which]])
    }
    total <- function(which, ...) {
      piece <- function(origin, scale, top) {
        found <- integrate(function(v) part(which, origin + scale * v) * abs(scale), 0, top, ..., stop.on.error = FALSE)
        c(found$value, found$abs.error)
      }
      rowSums(mapply(piece, c(cuts[1], cuts), c(-span, diff(cuts), span), c(Inf, rep(1, length(cuts) - 1), Inf)))
    }
    value <- total(1, rel.tol = 1e-12, abs.tol = 1e-13 * abs(total(1, subdivisions = 1)[1]) + 1e-305)
    has_mass <- mass == 0 || abs(total(2, rel.tol = 1e-12, abs.tol = 1e-15)[1] - mass) <= 1e-10 * mass + 1e-14
    c(value[1], if (has_mass) value[2] + total(3, subdivisions = 1)[1] else Inf)
  }, wanted, list(peaks, list(mass), args))
}

root_of <- function(wanted, f, rounding, args) {
  # Where a rising function reaches 0; or -Inf or Inf, if it plainly keeps one sign. The search is in asinh(u).
  at_each(function(args) {
    height <- function(w) max(min(do.call(f, c(list(sinh(w)), args)), 1e300), -1e300)
    sure_sign <- function(u) {
      found <- do.call(rounding, c(list(u), args))
      if (is.infinite(found[[1]]) || isTRUE(abs(found[[1]]) > found[[2]])) sign(found[[1]]) else 0
    }
    side <- if (height(0) > 0) -1 else 1
    near <- 0
    for (far in side * c(1, 2, 3, 5, 8, 16, 32, 64, 128, 256, 700)) {
      if (side * height(far) >= 0) {
        root <- sinh(uniroot(height, sort(c(near, far)), tol = 1e-300, maxiter = 2000)$root)
        for (reach in (if (root == 0) 1e-17 else 1e-14 * abs(root)) * 8^(0:23)) {
          if (sure_sign(root - reach) < 0 && sure_sign(root + reach) > 0) return(c(root, reach))
        }
        return(c(root, Inf))
      }
      near <- far
    }
    c(side * Inf, if (sure_sign(sinh(far)) == -side) 0 else Inf)
  }, wanted, list(args))
}

series_of <- function(wanted, terms, rests, span, args) {
  # In ever longer blocks of terms on both sides of the centre, until the bounds on the rest are negligible.
  at_each(function(span, args) {
    start <- min(max(round(span[3]), span[1], na.rm = TRUE), span[2])
    found <- c(0, 0)
    for (side in if (span[1] <= span[2]) c(1, -1)) {
      end <- span[1 + (side > 0)]
      first <- start - (side < 0)
      rest <- 0
      for (count in 2^(5:15)) {
        if (side * (first - end) > 0) break
        index <- first + side * (seq_len(min(count, abs(end - first) + 1)) - 1)
        block <- lapply(do.call(terms, c(list(index), args)), rep_len, length(index))
        found <- found + c(sum(block[[1]]), sum(block[[2]] + 1e-15 * abs(block[[1]])))
        first <- index[length(index)] + side
        rest <- if (first - side == end) 0 else do.call(rests, c(list(first - side), args))[[1 + (side > 0)]]
        if (isTRUE(rest <= 1e-14 * abs(found[1]) + 1e-305)) break
      }
      found[2] <- found[2] + rest
    }
    found
  }, wanted, list(span, args))
}

on_lines <- function(table, x, doubt) {
  # A function that is a line from each knot on, at an x that is known to within `doubt`.
  place <- function(x) pmax(findInterval(x, table[[1]], left.open = table[[4]] == "left"), 1)
  at <- function(x, i = place(x)) table[[2]][i] + ifelse(table[[3]][i] == 0, 0, table[[3]][i] * (x - table[[1]][i]))
  slope <- table[[3]][place(x)]
  list(at(x), 4e-16 * ifelse(slope == 0, 0, abs(slope * x)) + abs(at(x + doubt) - at(x - doubt)))
}
