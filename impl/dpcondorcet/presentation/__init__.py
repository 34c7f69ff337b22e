"""Text and plots for results."""
