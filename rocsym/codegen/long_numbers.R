# Arithmetic at any precision, which base R lacks. A number is sum(d * base^(e - 0:n)), with digits d of either sign.
base <- 2^20
digits <- 10
known <- list(digits = 0)
tidy <- function(d, e) {
  while (max(abs(d)) > 0.55 * base) {
    carry <- round(d / base)
    d <- c(carry, 0) + c(0, d - carry * base)
    e <- e + 1
  }
  used <- which(d != 0)
  x <- if (length(used)) list(d = d[used[1]:min(max(used), used[1] + digits)], e = e - used[1] + 1)
       else list(d = 0, e = -Inf)
  oldClass(x) <- "long"
  x
}
long <- function(x) {
  if (is.list(x)) return(x)
  if (x == 0) return(tidy(0, 0))
  e <- floor(log2(abs(x)) / 20)
  leading <- round(x / 2^(10 * e) / 2^(10 * e) * base^(0:3))
  tidy(leading - base * c(0, leading[-4]), e)
}
mantissa <- function(x) sum(unclass(x)$d * base^(1 - seq_along(unclass(x)$d)))
place <- function(x) unclass(x)$e
shifted <- function(x, by) tidy(unclass(x)$d, place(x) + by)
short <- function(x) if (is.list(x)) mantissa(x) * 2^(10 * place(x)) * 2^(10 * place(x)) else x
finer <- function(more, x) {
  digits <<- digits + more
  force(x)
  digits <<- digits - more
  shifted(x, 0)
}
plus <- function(x, y, side) {
  if (y$e == -Inf || x$e > y$e + digits + 1) return(tidy(x$d, x$e))
  if (y$e > x$e + digits + 1) return(tidy(side * y$d, y$e))
  e <- max(x$e, y$e)
  i <- e - x$e + seq_along(x$d)
  j <- e - y$e + seq_along(y$d)
  d <- numeric(max(i, j))
  d[i] <- x$d
  d[j] <- d[j] + side * y$d
  tidy(d, e)
}
times <- function(x, y) {
  n <- length(y$d)
  tidy(c(array(c(x$d, numeric(n)), c(length(x$d) + n - 1, n)) %*% y$d), x$e + y$e)
}
over <- function(x, y) finer(2, {  # Newton's method for 1 / y
  stopifnot(place(y) > -1e12)
  inverse <- shifted(long(1 / mantissa(y)), -place(y))
  for (step in 1:ceiling(log2(digits / 2))) inverse <- inverse + inverse * (1 - y * inverse)
  x * inverse
})
Ops.long <- function(e1, e2) {
  if (missing(e2)) return(0 - e1)
  x <- unclass(long(e1))
  y <- unclass(long(e2))
  switch(.Generic, "+" = plus(x, y, 1), "-" = plus(x, y, -1), "*" = times(x, y), "/" = over(e1, long(e2)),
         get(.Generic)(unclass(plus(x, y, -1))$d[1], 0))
}
long_abs <- function(x) if (x < 0) -x else x

long_floor <- function(x) {
  whole <- if (place(x) < 0) long(0) else tidy(utils::head(unclass(x)$d, place(x) + 1), place(x))
  if (whole > x) whole - 1 else whole
}

# The sum over k of z^k times the rising factorials of `top`, over those of `bottom`.
long_series <- function(top, bottom, z) {
  term <- total <- below <- long(1)
  for (k in 0:4000) {
    term <- term * z
    for (a in top) term <- term * (a + k)
    for (b in bottom) {
      total <- total * (b + k)
      below <- below * (b + k)
    }
    total <- total + term
    if (place(term) < place(total) - digits) return(total / below)
  }
  stop("the series is too slow")
}

# 1 / (b0 + a1 / (b1 + a2 / (b2 + ...))), where part(k) is list(ak, bk).
long_fraction <- function(b0, part) {
  top <- list(long(0), long(1))
  bottom <- list(long(1), long(b0))
  gap <- long(1)
  for (k in 1:4000) {
    p <- part(k)
    top <- list(top[[2]], p[[2]] * top[[2]] + p[[1]] * top[[1]])
    bottom <- list(bottom[[2]], p[[2]] * bottom[[2]] + p[[1]] * bottom[[1]])
    gap <- gap * p[[1]]
    if (place(gap) < place(top[[2]]) + place(bottom[[1]]) - digits) return(top[[2]] / bottom[[2]])
  }
  stop("the fraction is too slow")
}

long_exp <- function(x) finer(4, {
  if (x < -1e15) x <- long(-1e15)  # nothing beside any other number; it has no logarithm, and divides nothing
  stopifnot(x < 1e13)
  halvings <- max(0, ceiling(log2(abs(short(x)))) + 16)
  y <- long_series(NULL, 1, long(2^-halvings) * x)
  for (step in seq_len(halvings)) y <- y * y
  y
})

long_log <- function(x) finer(2, {
  stopifnot(x > 0, place(long(x)) > -1e12)
  guess <- long(log(mantissa(long(x))) + place(long(x)) * log(base))
  rest <- x * long_exp(-guess) - 1
  guess + rest * long_series(1, 2, -rest)
})

long_sqrt <- function(x) if (x == 0) long(0) else finer(1, {
  x <- long(x)
  guess <- shifted(long(sqrt(mantissa(x) * base^(place(x) %% 2))), place(x) %/% 2)
  guess * long_series(-0.5, 1, 1 - x / (guess * guess))
})

long_power <- function(x, y) {
  n <- short(y)
  if (n != round(n) || y != n || abs(n) > 1e6) return(if (x == 0 && y > 0) long(0) else long_exp(y * long_log(x)))
  if (n <= 0) return(if (n == 0) long(1) else 1 / long_power(x, -n))
  half <- long_power(x, n %/% 2)
  if (n %% 2 == 0) half * half else half * half * x
}

long_wave <- function(x, odd) {  # the cosine, or the sine
  stopifnot(long_abs(x) < 2000)
  finer(3 + abs(short(x)) %/% 10, (if (odd) x else 1) * long_series(NULL, c(1, 0.5 + odd), x * x * -0.25))
}

long_atan <- function(x) finer(2, {
  guess <- long(atan(short(x)))
  sine <- long_wave(guess, 1)
  cosine <- long_wave(guess, 0)
  rest <- (x * cosine - sine) / (cosine + x * sine)
  guess + rest * long_series(0.5, 1.5, -(rest * rest))
})

# Of order n, and log |gamma(x)| for n = -1: Stirling's series (DLMF 5.11.1, 5.15.8) after a shift to large x.
long_polygamma <- function(n, x) finer(2, {
  n <- short(n)
  stopifnot(x > -5000)
  if (known$digits < digits) {  # ratios[[k]] is the Bernoulli number B(2k), over (2k)!
    ratios <- list(1 / long(12))
    for (k in 2:(2 * digits)) {
      total <- long(0)
      for (j in 1:(k - 1)) total <- total + ratios[[j]] * ratios[[k - j]]
      ratios[[k]] <- total / (-2 * k - 1)
    }
    known <<- list(digits = digits, ratios = ratios, log_root = long_log(8 * long_atan(1)) * 0.5)
  }
  x <- long(x)
  above <- long(0)
  below <- long(1)
  for (step in seq_len(max(0, 16 * digits + 4 * n - short(x)))) {
    part <- if (n <= 0) x else long_power(x, n + 1)
    if (n >= 0) above <- above * part + below
    below <- below * part
    x <- x + 1
  }
  factor <- long(1)
  for (k in seq_len(n + 1)) factor <- factor * k
  inverse <- 1 / x
  term <- factor * long_power(inverse, n + 2)
  total <- long(0)
  for (k in seq_along(known$ratios)) {
    total <- total + known$ratios[[k]] * term
    term <- term * inverse * inverse * ((2 * k + n) * (2 * k + n + 1))
  }
  if (n < 0) total + (x - 0.5) * long_log(x) - x + known$log_root - long_log(long_abs(below))
  else {
    leading <- if (n == 0) -long_log(x) else long_power(inverse, n) / n
    (-1)^(n + 1) * (total + factor / (n + 1) * (leading + long_power(inverse, n + 1) * 0.5 + above / below))
  }
})

# A tail of the gamma law: a series (DLMF 8.7.1), or far out a continued fraction (DLMF 8.9.2).
long_pgamma <- function(a, x, upper) if (x == 0) long(upper) else {
  is_far <- x > a + 5 * digits
  finer(3 + digits %/% 2 * upper * !is_far, {
    a <- long(a)
    front <- long_exp(a * long_log(x) - x - long_polygamma(-1, a))
    tail <- if (is_far) front * long_fraction(x - a + 1, function(k) list(k * (a - k), x - a + (2 * k + 1)))
            else front / a * long_series(NULL, list(a + 1), x)
    if (is_far == upper) tail else 1 - tail
  })
}

long_pnorm <- function(x) if (x < 0) long_pgamma(0.5, x * x * 0.5, 1) * 0.5 else 0.5 + long_pgamma(0.5, x * x * 0.5, 0) * 0.5

# The lower tail of the beta law, by a continued fraction (DLMF 8.17.22).
long_pbeta <- function(a, b, x) if (x == 0) long(0) else finer(2, {
  a <- long(a)
  if (x * (a + b + 2) > a + 1.01) 1 - long_pbeta(b, a, 1 - x)
  else {
    log_beta <- long_polygamma(-1, a) + long_polygamma(-1, b) - long_polygamma(-1, a + b)
    long_exp(a * long_log(x) + b * long_log(1 - x) - log_beta) * long_fraction(a, function(k) {
      m <- k %/% 2
      list(x * (if (k %% 2 == 0) m * (long(b) - m) else -(a + m) * (a + b + m)), a + k)
    })
  }
})

# Bessel's I: its series (DLMF 10.25.2), or far out Hankel's expansion (DLMF 10.40.1).
long_besseli <- function(n, x) finer(2, {
  n <- long(n)
  stopifnot(n > -1)
  if (x > 10 * digits + n * n)
    long_exp(x) / long_sqrt(8 * long_atan(1) * x) * long_series(list(0.5 + n, 0.5 - n), 1, 0.5 / x)
  else long_power(x * 0.5, n) / long_exp(long_polygamma(-1, n + 1)) * long_series(NULL, list(1, n + 1), x * x * 0.25)
})

# The x at which tail(x) is p, by the secant method from a double.
long_invert <- function(tail, p, guess) {
  x <- list(long(guess) * (1 + 1e-12) + 1e-30 * (guess == 0), long(guess))
  gaps <- list(tail(x[[1]]) - p, tail(x[[2]]) - p)
  for (step in 1:20) {
    if (place(gaps[[2]]) < place(long(p)) - digits + 2) return(x[[2]])
    x <- list(x[[2]], x[[2]] - gaps[[2]] * (x[[2]] - x[[1]]) / (gaps[[2]] - gaps[[1]]))
    gaps <- list(gaps[[2]], tail(x[[2]]) - p)
  }
  stop("the quantile was not found")
}

# The double that `steps` gives at a precision that its own error bound accepts, or NaN.
long_value <- function(steps, point) {
  for (count in c(10, 20, 60, 180, 400)) {
    digits <<- count
    found <- tryCatch({
      both <- do.call(steps, c(list(shifted(long(1), 2 - count)), lapply(point, long)))
      if (!is.list(both[[1]]) && is.infinite(both[[1]])) return(both[[1]])
      both <- lapply(both, long)
      if (both[[2]] < 1e-17 * long_abs(both[[1]])) short(both[[1]])
      else if (both[[2]] + long_abs(both[[1]]) < long(1e-300) * 1e-20) 0
    }, error = function(problem) if (count >= 60 || grepl("too slow", conditionMessage(problem))) NaN)
    if (!is.null(found)) return(found)
  }
  NaN
}
