"""Turns syntax trees into Python code, and supports that code as it runs."""
