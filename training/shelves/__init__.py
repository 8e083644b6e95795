"""Makes the weights that find and grade labels."""

from pathlib import Path

MORE_LABELS = Path(__file__).with_name("more_labels.csv")  # model-labelled boxes on photos that labels.csv lacks
MORE_GRADES = Path(__file__).with_name("more_grades.csv")  # model-labelled ages on the photos that labels.csv lacks
