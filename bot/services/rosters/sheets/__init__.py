"""Reads characters from spreadsheets: CSV files and workbooks."""
