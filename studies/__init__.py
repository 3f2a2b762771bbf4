"""The study in one step: train three systems, translate, score, and draft their campaign."""
