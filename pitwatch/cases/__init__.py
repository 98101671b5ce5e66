"""Labelled cases: rounds whose truth a person has checked, by which any later version can be scored."""
