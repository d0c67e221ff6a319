"""Simulated click logs with a known counterfactual truth."""
