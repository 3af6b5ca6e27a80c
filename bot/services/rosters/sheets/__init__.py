"""Rosters from spreadsheets: CSV files and workbooks."""
