"""Findings, rules, reports and options, and the arithmetic of scores."""
