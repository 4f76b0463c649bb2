is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.object(x) && is.finite(x)

# What C can read as numbers: not factors or dates, nor an object that only claims to be numeric.
is_numbers <- function(x) is.atomic(x) && (is.numeric(x) || is.logical(x))

is_plain_number <- function(x) is_numbers(x) && length(x) == 1 && !is.object(x)

is_plain_list <- function(x) is.list(x) && !is.object(x)

is_named_list <- function(x) is.list(x) && (length(x) == 0 || !is.null(names(x)))

# NULL or one NA: the two ways in which an argument says "none".
is_absent <- function(x) is.null(x) || (is.atomic(x) && length(x) == 1 && is.na(x))

has_full_names <- function(x) {
  names <- if (is.atomic(x)) names(x)
  length(names) > 0 && !anyNA(names) && all(nzchar(names))
}

is_tensor <- function(x) inherits(x, "torch_tensor")

# Whether all the numbers are finite, and stay so in 32 bits.
fits_float32 <- function(x) isTRUE(max(-min(x, 0), x) < 3.4e38)
