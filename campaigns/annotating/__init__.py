"""The annotator's side: one page, and the few requests that its script makes."""
