"""Turns the results of use cases into Discord messages, buttons, forms and charts.

Services and rules give plain text. Only this package writes markdown and escapes users' text.
"""
