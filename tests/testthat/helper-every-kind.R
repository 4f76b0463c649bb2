# The inputs of log_every_kind(). Frozen fixtures hold them too, so add to them but change none.
every_kind <- list(
  pixels = array(seq(0, 255, length.out = 4 * 37 * 3) %/% 1 / 255, c(4, 37, 3)),
  frames = array(0:71 / 255, c(2, 3, 4, 3)),
  sound = c(0, 0.5, -0.5, 0.25),
  tensor = array(1:24, 2:4),
  vertices = rbind(c(0, 0, 0), c(1, 0, 0), c(0, 1, 0))
)

# Writes one of everything to the default logdir.
log_every_kind <- function(inputs = every_kind) {
  log_event(
    step = 3e9, .wall_time = 1700000000.5,
    loss = 0.5, lr = summary_scalar(0.25, metadata = summary_metadata("scalars", "Rate", "Slow")),
    train = list(loss = NaN), note = "caf\u00e9", table = data.frame(a = 1),
    histogram = summary_histogram(c(0, 1, 1), buckets = 2),
    image = summary_image(inputs$pixels), video = summary_video(inputs$frames),
    audio = summary_audio(inputs$sound, sample_rate = 8000), tensor = summary_tensor(inputs$tensor),
    pr = summary_pr_curve(c(0, 1, 1), c(0.2, 0.4, 0.9), num_thresholds = 3),
    mesh = summary_mesh(inputs$vertices, faces = rbind(1:3))
  )
  log_layout(Losses = list(both = chart_lines("loss")))
  log_graph(data.frame(name = c("x", "y"), op = c("Input", "Relu"), inputs = c("", "x")))
  log_embedding(inputs$vertices, labels = c("a", "b", "c"))
  with_logdir(file.path(get_default_logdir(), "tuning"), {
    log_hparams_config(hparams_hparam("lr", c(0.1, 0.2)), hparams_metric("error"))
    with_trial(get_default_logdir(), list(lr = 0.1), name = "a", {
      log_history(data.frame(step = 1:3, error = 3:1))
      resume_logdir(3)
      log_event(error = 0.5)
    })
  })
}
