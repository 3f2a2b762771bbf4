"""What can be tried with models and sets, apart from training and translating."""
