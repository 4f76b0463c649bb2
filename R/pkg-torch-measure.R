# Measuring many tensors at once. Each call from R to torch costs about 0.1 ms, and each value that
# is read makes R wait for the device. So the loops are TorchScript, and read their results once.

measures_source <- "
def real(x: Tensor):
    x = x.detach().to_dense()
    if x.is_mps:
        x = x.cpu()  # which has 64-bit numbers
    if x.is_complex():
        x = x.abs()
    return x if x.is_floating_point() else x.to(torch.float64)

def joined(values: List[Tensor]):
    return torch.stack([value.to(values[0].device) for value in values])

def read(values: List[Tensor]):
    numbers: List[float] = joined(values).cpu().to(torch.float64).tolist()
    return numbers

def numbers(xs: List[Tensor]):
    return read([real(x).reshape(()) for x in xs])

# The elements in 64 bits: in 32, the squares of a large gradient overflow. They take the place of
# those of `wide`, because fresh memory for each tensor would cost more than the arithmetic.
def widened(x: Tensor, wide: Tensor):
    x = real(x)
    wide = wide.to(x.device).resize_(x.numel())
    wide.view_as(x).copy_(x)
    return wide

def norms(xs: List[Tensor]):
    wide = torch.empty(0, dtype=torch.float64)
    values: List[Tensor] = []
    for x in xs:
        wide = widened(x, wide)
        values.append(wide.dot(wide).sqrt())
    return read(values)

def update_ratios(weights: List[Tensor], old_copies: List[Tensor]):
    sizes = norms(old_copies)
    changes = norms([old_copies[i].sub_(weights[i].detach()) for i in range(len(weights))])
    ratios: List[float] = []
    for change, size in zip(changes, sizes):
        ratios.append(0.0 if change == 0 else -1.0 if size == 0 else change / size)
    return ratios

def non_finite_counts(xs: List[Tensor]):
    return read([real(x).isfinite().logical_not().sum() for x in xs])

# A gradient that is not defined has no elements.
def has_gradients(parameters: List[Tensor]):
    return [p.requires_grad and p.grad.numel() > 0 for p in parameters]

def are_trainable(parameters: List[Tensor]):
    return [p.requires_grad for p in parameters]

def zero_fractions(xs: List[Tensor]):
    return read([(real(x) == 0).to(torch.float64).mean() for x in xs])

# How often each was written to, or -1 if it is no longer its parameter's gradient.
def versions(parameters: List[Tensor], xs: List[Tensor]):
    counts: List[int] = []
    for p, x in zip(parameters, xs):
        is_dense = p.grad.numel() > 0 and not p.grad.is_sparse and not x.is_sparse
        counts.append(x._version() if is_dense and p.grad.is_set_to(x) else -1)
    return counts

def carryover(xs: List[Tensor], old_copies: List[Tensor]):
    products = [(real(xs[i]).to(torch.float64) * real(old_copies[i])).sum() for i in range(len(xs))]
    size = sum([norm * norm for norm in norms(old_copies)])
    return sum(read(products)) / size if size > 0 else 0.0

def gradients(parameters: List[Tensor]):
    return [p.grad for p in parameters]

def is_dense_float32(x: Tensor):
    return x.dtype == torch.float32 and x.layout == torch.strided and x.is_cpu

# Every element is a factor in it. Memory serves these four streams faster than the one of a sum.
def sum_of_products(xs: List[Tensor]):
    sums = torch.zeros(4, dtype=torch.float32)
    for x in xs:
        rows = x.view(4, -1)
        sums.addmv_(rows, rows[0])
    return float(sums.sum())

# A sum is the quickest test, but finite numbers can overflow it: then count. On the CPU, reading is
# free, and the sums reuse their memory. With a new tensor for each, glibc gives the memory of the
# gradients back to the system more often, which costs as much as this whole function.
def all_finite(xs: List[Tensor], parameters: List[Tensor]):
    tensors: List[Tensor] = []
    large: List[Tensor] = []
    unread: List[Tensor] = []
    part = torch.empty((), dtype=torch.float32)
    total = 0.0
    for x in xs + [p.grad for p in parameters]:
        if x.numel() == 0:
            continue
        tensors.append(x)
        if x.requires_grad or not is_dense_float32(x):
            unread.append(x.detach().sum().abs())
        elif x.numel() >= 4096 and x.numel() % 4 == 0 and x.is_contiguous():
            large.append(x)
        else:
            total += float(torch.sum(x, None, out=part))
    if len(large) > 0:
        total += sum_of_products(large)
    if len(unread) > 0:
        total += float(joined(unread).sum())
    return abs(total) < float('inf') or sum(non_finite_counts(tensors)) == 0

def copies(xs: List[Tensor]):
    return [x.detach().clone() for x in xs]

# At most 1,000 elements of each, evenly spread. An odd stride seldom keeps to one column.
def samples(xs: List[Tensor]):
    return [x.detach().to_dense().flatten()[::(x.numel() // 1000 + 1) | 1].clone() for x in xs]

def elements(xs: List[Tensor]):
    return torch.cat([real(x).flatten().cpu() for x in xs])

def flat_fractions(x: Tensor, low: float, high: float):
    is_flat = (x <= low) | (x >= high)
    units = is_flat.all(0)
    if x.dim() >= 4:
        units = units.flatten(1).all(1)
    return [units.to(torch.float64).mean(), is_flat.sum().to(torch.float64) / x.numel()]

def output_statistics(outputs: List[Tensor], lows: List[float], highs: List[float]):
    wide = torch.empty(0, dtype=torch.float64)
    values: List[Tensor] = []
    for output, low, high in zip(outputs, lows, highs):
        wide = widened(output, wide)
        flat = flat_fractions(torch.atleast_1d(wide.view_as(output)), low, high)
        mean = wide.mean()
        values += [mean, wide.sub_(mean).square_().mean().sqrt()] + flat
    return read(values)

def is_plain_float32(x: Tensor):
    if not is_dense_float32(x):
        return False
    count = x.numel()  # TorchScript reads `0 < count <= most` as `(0 < count) <= most`
    return x.is_contiguous() and x.storage_offset() == 0 and count > 0 and count <= 16777216

def are_plain_float32(xs: List[Tensor]):
    return [is_plain_float32(x) for x in xs]

def is_grad_enabled():
    return torch.is_grad_enabled()
"

# The text that is compiled, here and by .ci/torchscript. Only torch's Python side gives these
# constants their names: the compiler knows the numbers.
measures_script <- function() {
  constants <- c(torch.float32 = "6", torch.float64 = "7", torch.strided = "0")
  script <- measures_source
  for (name in names(constants)) {
    script <- gsub(name, constants[[name]], script, fixed = TRUE)
  }
  script
}

# The compiled function of this name.
measure <- function(name) {
  if (is.null(the$measures)) {
    the$measures <- list(unit = torch::jit_compile(measures_script()))
  }
  if (is.null(the$measures[[name]])) {
    the$measures[[name]] <- do.call(`$`, list(the$measures$unit, name))
  }
  the$measures[[name]]
}

# One result for each tensor, with its name. torch would take a list with names for a dictionary.
measure_each <- function(name, tensors, ..., none = double()) {
  if (length(tensors) == 0) none else named(measure(name)(unname(tensors), ...), names(tensors))
}

tensor_items <- function(tensors) measure_each("numbers", tensors)

tensor_norms <- function(tensors) measure_each("norms", tensors)

# The norm of each weight's change over that of its copy from before. This overwrites the copies.
# A weight that leaves zero has no ratio: the script gives -1, and it is left out.
update_ratios <- function(weights, copies) {
  ratios <- measure_each("update_ratios", weights, unname(copies))
  ratios[!ratios %in% -1]
}

non_finite_counts <- function(tensors) measure_each("non_finite_counts", tensors)

# They hold on to no graph, and no later change to the originals reaches them.
copy_tensors <- function(tensors) measure_each("copies", tensors, none = list())

sample_tensors <- function(tensors) measure_each("samples", tensors, none = list())

# The elements of all the tensors as one, in torch's order.
join_tensors <- function(tensors) measure("elements")(unname(tensors))

# Without those of parameters that are frozen, or that the loss did not depend on.
gradients_of <- function(parameters) {
  measure_each("gradients", parameters[have_gradients(parameters)], none = list())
}

have_gradients <- function(parameters) measure_each("has_gradients", parameters, none = logical())

are_trainable <- function(parameters) measure_each("are_trainable", parameters, none = logical())

zero_fractions <- function(tensors) measure_each("zero_fractions", tensors)

# Returns a function that tells later how much of the parameters' present gradients is still in
# them: about 1 if all. torch counts the writes to a tensor, and it takes two to zero a gradient and
# add the next. So the answer is 0 unless each is the same tensor, and has had exactly one write.
trace_gradients <- function(parameters) {
  parameters <- parameters[have_gradients(parameters)]
  gradients <- gradients_of(parameters)
  versions <- measure_each("versions", parameters, gradients)
  copies <- copy_tensors(gradients)
  function() {
    writes <- measure_each("versions", parameters, gradients) - versions
    is_added_to <- length(writes) > 0 && all(writes == 1 & versions >= 0)
    if (is_added_to) measure("carryover")(gradients, copies) else 0
  }
}

# Of the tensors, and of the gradients of the parameters. Both are lists without names.
all_finite <- function(tensors, parameters = list()) {
  length(tensors) + length(parameters) == 0 || measure("all_finite")(tensors, parameters)
}

# A matrix with a column for each output. Its rows are the mean, the standard deviation, the
# fraction of units that are at most `lows` or at least `highs` for the whole batch, and the
# fraction of all elements that are. The batch is the first dimension. A unit is a channel from four
# dimensions on, and otherwise one element.
output_statistics <- function(outputs, lows, highs) {
  matrix(measure("output_statistics")(unname(outputs), lows, highs), nrow = 4)
}

# Whether each tensor's storage starts with its elements, as few enough float32 values to copy.
are_plain_float32 <- function(tensors) {
  none <- logical(length(tensors))
  catch_failure(measure_each("are_plain_float32", tensors, none = none), function(error) none)
}

is_grad_enabled <- function() measure("is_grad_enabled")()
