"""Routing evals: does Claude pick the right skill?"""
