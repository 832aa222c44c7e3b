"""The methods as scikit-learn estimators: parameters and checks, no algorithms."""
