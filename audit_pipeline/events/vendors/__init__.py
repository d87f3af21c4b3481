"""Finds the days and tables of each kind of export, and resolves its layout for the staging query."""
