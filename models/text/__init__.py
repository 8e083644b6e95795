"""Reading text: three engines that score characters, and one decoder that turns the scores into words."""
