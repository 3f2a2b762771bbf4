"""The paper in one step: train its three systems, translate, score, and draft its campaign."""
