"""Debiasing methods, their catalogue, and recipes that chain them."""
