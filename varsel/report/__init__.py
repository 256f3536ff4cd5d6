"""Views of a result: terminal, HTML, plots and frames. Nothing here computes a statistic."""
