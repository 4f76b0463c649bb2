template:
  bootstrap: 5

reference:
  - title: Log numbers
    desc: Write the metrics of a training as it runs, or from a table afterwards.
    contents:
      - log_event
      - metric_logger
      - log_history
      - get_global_step

  - title: Log images, text and other values
    desc: Pass a summary to `log_event()`. Graphs, embeddings and layouts have their own functions.
    contents:
      - summary_scalar
      - summary_histogram
      - summary_image
      - summary_video
      - summary_audio
      - summary_text
      - summary_pr_curve
      - summary_mesh
      - summary_tensor
      - log_graph
      - log_embedding
      - log_layout

  - title: Choose where to log
    contents:
      - get_default_logdir
      - new_logdir
      - resume_logdir
      - close_logdir

  - title: Log from torch, luz, mlr3torch, xgboost and LightGBM
    contents:
      - luz_callback_tensorboard
      - mlr3torch_callback_tensorboard
      - xgb_callback_tensorboard
      - watch_model
      - diagnose_logdir

  - title: Tune hyperparameters
    desc: Record each trial with its settings, and find the best.
    contents:
      - local_trial
      - tune_metrics_tensorboard
      - mlr3_callback_tensorboard
      - with_trial
      - describe_trial
      - compare_trials
      - log_file
      - list_files
      - restore_trial
      - annotate_trials
      - log_result
      - log_hparams
      - log_hparams_config
      - read_trials
      - summarise_trials

  - title: Look at a log
    contents:
      - view_logdir
      - tail_logdir
      - launch_tensorboard
      - plot.tfevents_scalars
      - plot.tfevents_histograms
      - plot.tfevents_trial_summary

  - title: Read a log into R
    desc: These functions also read the logs of PyTorch, Keras and other writers.
    contents:
      - list_runs
      - read_scalars
      - summarise_runs
      - read_histograms
      - read_text
      - collect_events
      - value
      - check_logdir

  - title: Share a log
    contents:
      - html_report
      - copy_logdir
      - export_media

  - title: Extend the package
    desc: Log objects of your own classes, or values for another TensorBoard plugin.
    contents:
      - as_event
      - summary_metadata
