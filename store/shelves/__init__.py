"""Labels on photos, books across frames and passes, their flags, holdings and what people taught the grader."""
